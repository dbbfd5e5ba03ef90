package main

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/show/answer"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/organism/kernel"
)

// printTurn writes a turn's six steps, with the skills that it ran and what it recalled.
func printTurn(w io.Writer, t *kernel.Turn, style render.Style) error {
	s := render.NewScreen(style)
	for _, step := range t.Trace {
		s.Line(step.Step, step.Detail, "", nil)
		if step.Step == "SPEAK" && t.Strategy != "IDLE" {
			printSkills(s, t.Execution)
			printAnswers(s, t)
		}
	}
	s.Line("", fmt.Sprintf("recorded up to seq %d in %.1f ms", t.CogState.Seq, t.LatencyMS), render.Dim, nil)
	return s.Flush(w)
}

// shownLines is how many of the last lines of a skill's output are printed.
const shownLines = 10

// printSkills adds the skills in their order, how many really ran, and what those printed.
func printSkills(s *render.Screen, e kernel.Execution) {
	if len(e.Skills) == 0 {
		s.Line("", "no skill fits, so 0 ran", render.Dim, nil)
		return
	}
	var chain strings.Builder
	for i, run := range e.Skills {
		if i > 0 && run.Group == e.Skills[i-1].Group {
			chain.WriteString(", ")
		} else if i > 0 {
			chain.WriteString(" → ")
		}
		chain.WriteString(run.Name)
		if run.Status != "ok" && run.Status != "no handler" {
			chain.WriteString(" (" + run.Status + ")")
		}
	}
	s.Paragraph("", chain.String(), nil)
	s.Line("", fmt.Sprintf("%d of %s ran", e.Ran, render.Count(len(e.Skills), "skill")), render.Dim, nil)
	for _, run := range e.Skills {
		lines := slices.Collect(strings.Lines(run.Output))
		for _, line := range lines[max(len(lines)-shownLines, 0):] {
			s.Line("", run.Name+" | "+strings.TrimRight(line, "\r\n"), "", nil)
		}
		if run.Error != "" {
			s.Paragraph("", run.Name+" failed: "+run.Error, nil)
		}
	}
}

func printAnswers(s *render.Screen, t *kernel.Turn) {
	if t.Strategy == "RECALL" && len(t.Recalled) == 0 {
		s.Line("", "found nothing that answers this", render.Yellow, nil)
	}
	for _, r := range t.Recalled {
		s.Paragraph("", "recalled: "+r.Input, &render.Citation{Seq: r.Seq})
	}
}

// printKernelStatus writes an agent's state, and its recent narrative.
func printKernelStatus(w io.Writer, status *kernel.Status, style render.Style) error {
	s := render.NewScreen(style)
	s.Line("agent", status.Agent, "", nil)
	s.Line("skills", fmt.Sprintf("%d loaded, %d pure, %d missing", status.Skills.Loaded, status.Skills.Pure, status.Skills.Missing), "", nil)
	if status.CogState.Seq == 0 {
		s.Line("cog_state", "no turn has been taken", render.Dim, nil)
	} else {
		s.Line("cog_state", answer.CogLine(status.CogState), "", &render.Citation{Seq: status.CogState.Seq})
	}
	s.Line("memory", render.Count(int(status.Memory.Total), "block"), "", nil)
	label := "narrative"
	for _, n := range status.Narrative {
		s.Line(label, fmt.Sprintf("#%d %s, %s, recall %.2f", n.Iteration, n.Intent, n.Strategy, n.RecallStrength), "", &render.Citation{Seq: n.Seq})
		label = ""
	}
	return s.Flush(w)
}

// printBlocks writes blocks of memory as they come.
func printBlocks(w io.Writer, blocks iter.Seq2[kernel.Block, error], format render.Format, style render.Style) error {
	columns := []string{"seq", "iteration", "type", "skill", "intent", "content_hash", "strategy", "weight", "decay_factor", "reference_count", "input"}
	_, err := render.Rows(w, columns, func(yield func([]any, error) bool) {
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
