package witness

import (
	"strconv"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
)

func TestAnErasureAccusesNoSkill(t *testing.T) {
	for _, c := range []struct {
		name               string
		trail              []string
		text, erase        string
		before, afterwards string
	}{
		{"a script's call", []string{"bash verify.sh"}, "Run verify.sh. TODO", "min(seq) FROM events WHERE kind = 'tool.call'", "A placeholders", "B placeholders"},
		{"a check's call", []string{"pytest"}, "Verified. It always works. TODO", "min(seq) FROM events WHERE kind = 'tool.call'", "A placeholders", "B placeholders"},
		{"a check's result", []string{"pytest"}, "Verified. It always works. TODO", "min(seq) FROM events WHERE kind = 'tool.result'", "A placeholders", "B placeholders"},
		{"a look for the skill", []string{"!ls skills/ship"}, "Go.", "min(seq) FROM events WHERE kind = 'tool.call'", "B", "B"},
		{"the save", nil, "Go.", "min(seq) FROM events WHERE kind = 'tool.call'", "B", "B"},
		{"a call before the failure", []string{"ls", "!./ship"}, "Go.", "min(seq) FROM events WHERE kind = 'tool.call'", "D unresolved-failure", "D unresolved-failure"},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t).run(c.trail...)
			path := b.save(ship, c.text)
			b.run("!./later").want(b.grade(Request{Skill: path}), c.before)
			seq, err := strconv.ParseUint(storetest.Rows(t, b.db, "SELECT "+c.erase), 10, 64)
			if err == nil {
				_, err = b.db.Erase(t.Context(), ledger.Erasure{Seqs: []uint64{seq}, Reason: "a leak"})
			}
			if err != nil {
				t.Fatal(err)
			}
			b.want(b.grade(Request{Skill: path}), c.afterwards)
		})
	}
}
