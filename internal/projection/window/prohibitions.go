package window

import (
	"slices"

	"github.com/ansdb/ansdb/internal/judge/gist"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// Prohibitions returns what the prompts in a session's context forbid, the newest first. They are
// at risk in a compaction whose summary has yet to be seen. Their citations have only a seq.
func Prohibitions(r *trail.Reader, session trail.Info) (found []knew.Instruction, err error) {
	state, err := trail.StateOf[*prompts](r, promptsFold, session)
	if err != nil {
		return nil, err
	}
	listed := map[string]bool{}
	for _, it := range slices.Backward(state.live) {
		body, err := r.Body(it.Seq)
		if err != nil {
			return nil, err
		}
		for _, sentence := range gist.Instructions(body.Get("text").Text()) {
			if sentence.Prohibits && !listed[sentence.Key] {
				listed[sentence.Key] = true
				found = append(found, knew.Instruction{Text: sentence.Text, Citation: knew.Citation{Seq: it.Seq}})
			}
		}
	}
	return found, nil
}
