package streams_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/storetest"
)

const story = `
	1  finch/37f8       message {"text":"x"}
	2  finch/37f8/sub-a message {"text":"x"}
	3  finch/37f8/sub-b message {"text":"x"}
	4  finch/ab         message {"text":"x"}
	4  finch/abc        message {"text":"x"}
	6  wren/abd         message {"text":"x"}
	7  finch/           signal  {"name":"x"}
	8  lark/            signal  {"name":"x"}
	9  finch/copied     other   {}
	9  finch/copied     session {}
	10 /                note    {}
	11 finch/37f8       wake    {"as_of":"2025-03-04T09:01:00Z"}
	12 kite/woken       wake    {}`

func TestChoose(t *testing.T) {
	view := storetest.View(t, storetest.Story(t, story))
	at := func(minute int) streams.Moment { return streams.Moment{At: storetest.Minute(minute)} }
	for _, c := range []struct {
		name                 string
		moment               streams.Moment
		agent, session, want string
	}{
		{"a session wins over its subagents", at(99), "", "37", "finch/37f8"},
		{"a prefix for each part", at(99), "", "3/sub-b", "finch/37f8/sub-b"},
		{"an exact name wins over a longer one", at(99), "", "ab", "finch/ab"},
		{"the agent narrows a prefix", at(99), "wren", "a", "wren/abd"},
		{"the last active", at(6), "", "", "wren/abd"},
		{"of two at one time, the later recorded", at(6), "finch", "", "finch/abc"},
		{"an event with no session stands for the agent's last", at(7), "", "", "finch/abc"},
		{"an agent that has no session", at(8), "", "", "lark/"},
		{"bookkeeping is no activity", at(10), "", "", "lark/"},
		{"nor is a wake about an old session", at(11), "finch", "", "finch/abc"},
		{"unless a session has nothing else", at(12), "kite", "", "kite/woken"},
		{"before any", at(0), "finch", "", "finch/"},
		{"an event's own session", streams.Moment{Seq: 4}, "", "", "finch/ab"},
		{"the last of its agent, if it has none", streams.Moment{Seq: 7}, "", "", "finch/abc"},
		{"another agent's, at that event", streams.Moment{Seq: 7}, "wren", "", "wren/abd"},
	} {
		_, s, err := c.moment.Choose(view, c.agent, c.session)
		storetest.Check(t, err)
		storetest.Equal(t, c.name, s.Agent()+"/"+s.Session(), c.want)
	}
	for _, c := range []struct {
		seq                  uint64
		agent, session, want string
		notFound             bool
	}{
		{0, "", "a", "could be finch ab, finch abc, wren abd", false},
		{0, "", "37/sub", "ambiguous", false},
		{0, "wren", "37", `no session starts with "37"`, true},
		{0, "fnch", "", "(did you mean finch?): the store has finch, wren, lark, kite", true},
		{14, "", "", "there is no event 14: the last is 13", true},
	} {
		_, _, err := streams.Moment{Seq: c.seq}.Choose(view, c.agent, c.session)
		storetest.WantError(t, err, c.want)
		storetest.Equal(t, c.want+" is ErrNotFound", errors.Is(err, streams.ErrNotFound), c.notFound)
	}

	earlier, err := streams.Open(view, 4, storetest.Minute(99))
	storetest.Check(t, err)
	s, err := earlier.Choose("", "a")
	storetest.Check(t, err)
	storetest.Equal(t, "a prefix that only later sessions share", s.Session(), "ab")
}

func TestPickIncludesBothEnds(t *testing.T) {
	view := storetest.View(t, storetest.Story(t, "1 a/s note {}\n2 a/s note {}\n3 a/s note {}\n4 a/s note {}\n5 a/s note {}"))
	all, s, err := streams.Moment{}.Choose(view, "", "")
	storetest.Check(t, err)
	picked := streams.Pick(all, s, storetest.Minute(2), storetest.Minute(4), func(step *trail.Step) (uint64, bool, error) { return step.Seq, step.Seq != 3, nil })
	storetest.Equal(t, "the seqs", storetest.Collect(t, picked), []uint64{2, 4})
}

func TestATableReadsOnlyTheStreamsThatCanMatch(t *testing.T) {
	db := storetest.Story(t, story)
	for condition, want := range map[string]int{"session IN ('ab', 'abd')": 2, "agent = 'wren'": 1, "time > '2025-03-05'": 0, "session = 'a'": 0} {
		storetest.Contains(t, storetest.Rows(t, db, "EXPLAIN ANALYZE SELECT text FROM messages WHERE "+condition), fmt.Sprintf("read %d, kept %[1]d", want))
	}
	names, err := streams.SessionNames(storetest.View(t, db))
	storetest.Check(t, err)
	storetest.Equal(t, "the sessions", names, []string{"", "37f8", "37f8/sub-a", "37f8/sub-b", "ab", "abc", "abd", "copied", "woken"})
}
