package cognition_test

import (
	"fmt"
	"testing"

	"github.com/ansdb/ansdb/internal/projection/cognition"
	"github.com/ansdb/ansdb/internal/storetest"
)

// A state dated before the one that it follows counts only from that one's time: here seq 3, from minute 5.
func TestTheLastStateInSeqOrderCounts(t *testing.T) {
	db := storetest.Story(t, `
		1 a/ cog_state {"iteration":1,"active_intent":"store"}
		5 a/ cog_state {"iteration":2}
		3 a/ cog_state {"iteration":3,"accumulated_weight":0.5}
		2 ab/ cog_state {"iteration":9}`)
	r, err := cognition.Open(storetest.View(t, db))
	storetest.Check(t, err)
	for _, c := range []struct {
		seq    uint64
		minute int
		want   int64
	}{{4, 0, 0}, {4, 1, 1}, {4, 4, 1}, {4, 5, 3}, {2, 5, 2}, {0, 5, 0}} {
		state, err := r.State("a", c.seq, storetest.Minute(c.minute))
		storetest.Check(t, err)
		storetest.Equal(t, fmt.Sprintf("the iteration at %+v", c), state.Iteration, c.want)
	}
	storetest.Want(t, db, "SELECT agent, iteration, active_intent, accumulated_weight, seq FROM cog_state", "a|3|NULL|0.5|3", "ab|9|NULL|0|4")
	storetest.Want(t, db, "SELECT seq FROM cog_state FOR VALID_TIME BETWEEN '2025-03-04 09:02' AND '2025-03-04 09:05' WHERE agent = 'a'", "1", "2", "3")
	storetest.Want(t, db, "SELECT seq FROM cog_state FOR VALID_TIME FROM '2025-03-04 09:01' TO '2025-03-04 09:05' WHERE agent = 'a'", "1")
}

func TestListsBeginAtTheAgentsLastReset(t *testing.T) {
	r, err := cognition.Open(storetest.View(t, storetest.Story(t, `
		0 a/ turn {"strategy":"SPEAK","input":"the harbour is old"}
		0 a/ memory {}
		0 a/ kernel.reset {}
		0 a/ turn {"strategy":"SPEAK","input":"The Harbour is new"}
		0 a/ turn {"strategy":"SPEAK","input":"lighthouse"}
		0 a/ turn {"strategy":"RECALL","input":"harbour?","recalled":[4]}
		0 a/ turn {"strategy":"RECALL","input":"all?","recalled":[4,5]}
		0 a/ narrative {}
		0 b/ turn {"strategy":"SPEAK","input":"harbour"}
		0 b/ kernel.reset {}`)))
	storetest.Check(t, err)
	storetest.Equal(t, "the inputs", storetest.Collect(t, r.Seqs("a", cognition.Inputs, false)), []uint64{4, 5})
	storetest.Equal(t, "the newest first", storetest.Collect(t, r.Seqs("a", cognition.Inputs, true)), []uint64{5, 4})
	storetest.Equal(t, "the blocks", storetest.Collect(t, r.Seqs("a", cognition.Blocks, false)), nil)
	storetest.Equal(t, "the narratives", storetest.Collect(t, r.Seqs("a", cognition.Narratives, false)), []uint64{8})
	storetest.Equal(t, "the inputs with a word", storetest.Collect(t, r.WithTerm("a", cognition.Terms("harbour")[0])), []uint64{4})
	for seq, want := range map[uint64]int{1: 0, 4: 2, 5: 1} {
		got, err := r.References(seq)
		storetest.Check(t, err)
		storetest.Equal(t, fmt.Sprint("the references to ", seq), got, want)
	}
}
