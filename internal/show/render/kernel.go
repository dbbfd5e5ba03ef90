package render

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/cognition"
	"github.com/ansdb/ansdb/organism/kernel"
	"github.com/ansdb/ansdb/query"
)

// Turn writes a turn's six steps, with the skills that it ran and what it recalled.
func Turn(w io.Writer, t *kernel.Turn, style Style) error {
	s := newScreen(style)
	for _, step := range t.Trace {
		if s.line(step.Step, step.Detail, "", nil); step.Step != "SPEAK" {
			continue
		}
		var chain strings.Builder
		for i, run := range t.Execution.Skills {
			if i > 0 {
				chain.WriteString(map[bool]string{true: ", ", false: " → "}[run.Group == t.Execution.Skills[i-1].Group])
			}
			chain.WriteString(run.Name + map[string]string{"missing": " (missing)", "failed": " (failed)"}[run.Status])
		}
		if chain.Len() > 0 {
			s.paragraph("", chain.String(), nil)
		}
		for _, r := range t.Recalled {
			s.line("", "recalled: "+r.Input, green, &query.Citation{Seq: r.Seq})
		}
	}
	s.line("", fmt.Sprintf("recorded up to seq %d in %.1f ms", t.CogState.Seq, t.LatencyMS), dim, nil)
	return s.flush(w)
}

// CogLine sums up a kernel's state. Its text is not yet safe.
func CogLine(c cognition.State) string {
	return fmt.Sprintf("turn %d, intent %s, weight %.2f, recall %.2f", c.Iteration, cmp.Or(c.ActiveIntent, "none"), c.AccumulatedWeight, c.RecallStrength)
}

// KernelStatus writes an agent's state, and its recent narrative.
func KernelStatus(w io.Writer, status *kernel.Status, style Style) error {
	s := newScreen(style)
	s.line("agent", status.Agent, "", nil)
	s.line("skills", fmt.Sprintf("%d loaded, %d pure, %d missing", status.Skills.Loaded, status.Skills.Pure, status.Skills.Missing), "", nil)
	if status.CogState.Seq == 0 {
		s.line("cog_state", "no turn has been taken", dim, nil)
	} else {
		s.line("cog_state", CogLine(status.CogState), "", &query.Citation{Seq: status.CogState.Seq})
	}
	s.line("memory", Count(int(status.Memory.Total), "block"), "", nil)
	for i, n := range status.Narrative {
		s.line(map[bool]string{true: "narrative"}[i == 0], fmt.Sprintf("#%d %s, %s, recall %.2f", n.Iteration, n.Intent, n.Strategy, n.RecallStrength), "", &query.Citation{Seq: n.Seq})
	}
	return s.flush(w)
}

// Blocks writes blocks of memory as they come.
func Blocks(w io.Writer, blocks iter.Seq2[kernel.Block, error], format Format, style Style) error {
	columns := []string{"seq", "iteration", "type", "skill", "intent", "content_hash", "strategy", "weight", "decay_factor", "reference_count", "input"}
	_, err := Rows(w, columns, func(yield func([]any, error) bool) {
		for b, err := range blocks {
			var skill any
			if b.Type == "memory_block" && len(b.Skills) > 0 {
				skill = b.Skills[0]
			}
			if !yield([]any{int64(b.Seq), b.Iteration, b.Type, skill, b.Intent, b.ContentHash, b.Strategy, b.Weight, b.DecayFactor, int64(b.ReferenceCount), b.Input}, err) {
				return
			}
		}
	}, format, style)
	return err
}
