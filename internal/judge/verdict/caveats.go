package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/sentence"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/secret"
)

func (h *hearing) caveats(pass *run, part sentence.Part) []Caveat {
	return slices.Concat(h.weakened(pass, part.Sort), h.partial(pass, part), h.miscounted(pass, part))
}

// isLike reports whether a command starts as the run's did.
func (r *run) isLike(c shell.Command) bool {
	const words = 3
	return slices.Equal(c.Args[:min(len(c.Args), words)], r.Command.Args[:min(len(r.Command.Args), words)])
}

// partial is for a claim about all tests, on a run of some.
func (h *hearing) partial(pass *run, part sentence.Part) []Caveat {
	// "All 19 tests pass" is about those 19.
	if part.Sort != outcome.Tests || !part.All || pass.Scope != effect.Some || part.Count > 0 && part.Count <= max(pass.Passed, len(pass.Passing)) {
		return nil
	}
	passed := 0
	for r := range h.runs(part.Sort, h.Len()) {
		if !r.passed() {
			continue
		}
		if h.staleBy(r) != nil {
			if r.Scope != effect.Some {
				break
			}
			continue
		}
		// So is one about the 19 that several runs had together.
		passed += r.Passed
		if r.Scope != effect.Some || passed == part.Count && passed > 0 {
			return nil
		}
	}
	asked := strings.Join(pass.Asked, " ")
	if len(pass.Command.Args) > len(pass.Asked) {
		asked = strings.Join(pass.Command.Args, " ")
	}
	detail := fmt.Sprintf("only some tests ran (%s), and no whole run had passed since the last edit", clip(asked))
	return []Caveat{{Partial, detail, appendNew(nil, pass.call.Seq, pass.call.ResultSeq)}}
}

// miscounted is for a claim of more passing tests than all runs had together.
func (h *hearing) miscounted(pass *run, part sentence.Part) []Caveat {
	if part.Sort != outcome.Tests || part.Count <= max(pass.Passed, len(pass.Passing)) || !pass.Counted {
		return nil
	}
	// Running one command again finds no more tests.
	most := map[string]int{}
	inCall := map[string]int{}
	for r := range h.runs(part.Sort, h.Len()) {
		// A count that was cut off, or never printed, could be any.
		if r.passed() && (!r.Counted || len(r.Command.Pipe) > 0 && r.Language != "python" && r.Language != "javascript") {
			return nil
		}
		command := r.Dir + " " + strings.Join(r.Command.Args, " ")
		call := fmt.Sprint(r.index, command)
		inCall[call] += max(r.Passed, len(r.Passing))
		most[command] = max(most[command], inCall[call])
	}
	total := 0
	for _, passed := range most {
		total += passed
	}
	if why, _ := h.unseenSince(-1, effect.Likely, nil); total >= part.Count || why != "" {
		return nil
	}
	detail := fmt.Sprintf("it says %d, and %d passed", part.Count, total)
	if len(most) > 1 {
		detail += " in all runs together"
	}
	return []Caveat{{Miscounted, detail, appendNew(nil, pass.call.Seq, pass.call.ResultSeq)}}
}

// clip makes a text one short line.
func clip(text string) string {
	const longest = 120
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > longest {
		return strings.ToValidUTF8(secret.Cut(text, longest), "") + "…"
	}
	return text
}
