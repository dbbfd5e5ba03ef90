package ledger

import (
	"strings"
	"testing"
)

// Without its name, an erased fact would revive an older value, and a call would run for ever.
func TestAnErasureKeepsALongName(t *testing.T) {
	name := `"` + strings.Repeat(`\u00e9`, MaxHeaderBytes) + `"`
	for _, key := range []string{"predicate", "call_id"} {
		e := Event{Seq: 2, Body: []byte(`{"` + key + `":` + name + `,"value":"hunter2"}`)}
		if got := remnantOf(&e, Erasure{Secret: "hunter2"}); string(got) != `{"seq":2,"`+key+`":`+name+`}` {
			t.Errorf("of a long %s it keeps %.40s", key, got)
		}
	}
}
