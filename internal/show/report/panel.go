package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/sense/agenda"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/show/answer"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/projections/facts"
)

// maxItems is how many of a list the panel shows, before it says how many more there are.
const maxItems = 6

// The tones of a line, which are classes in the style sheet.
const (
	good  = "good"
	warn  = "warn"
	bad   = "bad"
	quiet = "quiet"
	code  = "code"
)

var tones = map[string]string{
	"ok": good, "failed": bad,
	"supported": good, "stale": warn, "unsupported": bad, "contradicted": bad,
	physiology.Clear: good, physiology.Watch: warn, physiology.Ache: bad, physiology.Block: bad,
	physiology.Slow: warn, physiology.Handoff: bad,
	agenda.Overdue: bad, agenda.Stalled: warn,
	"A": good, "C": warn, "D": bad,
}

// line is one statement of the panel, with the event that it rests on.
type line struct {
	text, tone string
	seq        uint64
	source     string
	// time is in milliseconds, or 0 if the line's age is not to be shown.
	time int64
}

func cited(text, tone string, c knew.Citation) line {
	return line{text: start(text, maxLine), tone: tone, seq: c.Seq, source: c.Source}
}

func dated(text, tone string, c knew.Citation) line {
	l := cited(text, tone, c)
	l.time = c.Time.UnixMilli()
	return l
}

// parts lays out an answer, with the labels of "ansdb knew". The long lists come late, to keep the rest in view.
var parts = []struct {
	label string
	lines func(*knew.Answer) []line
}{
	{"instruction", func(k *knew.Answer) []line {
		return one(k.Instruction, func(i *knew.Instruction) line { return cited(strings.TrimSpace(i.Text), "", i.Citation) })
	}},
	{"last check", func(k *knew.Answer) []line {
		if k.LastCheck == nil {
			return []line{{text: "none: no tests, build, type check or lint is on record", tone: quiet}}
		}
		return checkLines(k.LastCheck)
	}},
	{"before that", func(k *knew.Answer) []line { return checkLines(k.LastFinishedCheck) }},
	{"edited since", func(k *knew.Answer) []line {
		return editLines(k.Files, k.Files.EditedSinceCheck, code+" "+warn)
	}},
	{"claimed", claimLines},
	{"pain", painLines},
	{"fatigue", func(k *knew.Answer) []line {
		return one(k.Fatigue, func(f *physiology.Fatigue) line {
			return line{text: diagnosis.FatigueLine(*f), seq: cmp.Or(f.Evidence...)}
		})
	}},
	{"mode", func(k *knew.Answer) []line {
		if k.Mode == "" {
			return nil
		}
		return []line{{text: diagnosis.ModeLine(k.Mode, k.Reasons), tone: tones[k.Mode]}}
	}},
	{"believed", factLines},
	{"edited", func(k *knew.Answer) []line {
		return editLines(k.Files, k.Files.Edited[len(k.Files.EditedSinceCheck):], code)
	}},
	{"read", func(k *knew.Answer) []line { return readLines(k.Files, k.Files.Read, code) }},
	{"compacted", func(k *knew.Answer) []line {
		return one(k.LastCompaction, func(c *knew.Compaction) line { return dated(cmp.Or(c.Trigger, "yes"), "", c.Citation) })
	}},
	{"lost", lostLines},
	{"lost reads", func(k *knew.Answer) []line {
		if k.Lost == nil {
			return nil
		}
		return readLines(k.Files, k.Lost.Files, code+" "+warn)
	}},
	{"cog_state", func(k *knew.Answer) []line {
		if k.CogState == nil {
			return nil
		}
		return []line{cited(answer.CogLine(*k.CogState), "", knew.Citation{Seq: k.CogState.Seq})}
	}},
	{"woken", func(k *knew.Answer) []line {
		return one(k.LastWake, func(w *knew.Wake) line { return dated("by "+cmp.Or(w.Trigger, "no trigger"), "", w.Citation) })
	}},
	{"tasks", taskLines},
	{"skills", func(k *knew.Answer) []line {
		return some(len(k.Grades), "skill", func(i int) line {
			g := k.Grades[i]
			return cited(g.Name+": "+g.Grade+" ("+witness.Standing(g)+")", tones[g.Grade], knew.Citation{Seq: g.Seq})
		})
	}},
}

func claimLines(k *knew.Answer) (lines []line) {
	for _, c := range k.Claims[:min(len(k.Claims), maxItems)] {
		lines = append(lines, cited(c.Verdict+": "+c.Text, tones[c.Verdict], knew.Citation{Seq: c.Seq}))
		for _, caveat := range c.Caveats {
			lines = append(lines, cited(caveat.Name+": "+caveat.Detail, warn, knew.Citation{Seq: caveat.Evidence[0]}))
		}
	}
	return lines
}

func one[T any](item *T, describe func(*T) line) []line {
	if item == nil {
		return nil
	}
	return []line{describe(item)}
}

// some describes the first of n items, and counts the rest.
func some(n int, noun string, describe func(i int) line) (lines []line) {
	for i := range min(n, maxItems) {
		lines = append(lines, describe(i))
	}
	if n > maxItems {
		lines = append(lines, line{text: "and " + render.Count(n-maxItems, "more "+noun), tone: quiet})
	}
	return lines
}

func checkLines(c *knew.Check) []line {
	if c == nil {
		return nil
	}
	verdict := c.Outcome
	if c.Summary != "" {
		verdict += ": " + strings.Join(strings.Fields(c.Summary), " ")
	}
	return []line{dated(verdict, cmp.Or(tones[c.Outcome], warn), *cmp.Or(c.Result, &c.Citation)), cited("$ "+start(c.Command, maxLine), code, c.Citation)}
}

func editLines(f knew.Files, paths []string, tone string) []line {
	return some(len(paths), "file", func(i int) line { return cited(answer.Path(f.Folder, paths[i]), tone, f.LastEdit[paths[i]]) })
}

func readLines(f knew.Files, paths []string, tone string) []line {
	return some(len(paths), "file", func(i int) line {
		lines := f.Lines[paths[i]]
		return cited(answer.Path(f.Folder, paths[i])+answer.Ranges(lines.Whole, lines.Ranges), tone, f.LastRead[paths[i]])
	})
}

func lostLines(k *knew.Answer) (lines []line) {
	lost := k.Lost
	if lost == nil {
		return nil
	}
	if !lost.Compared {
		lines = append(lines, line{text: answer.NotCompared, tone: quiet})
	}
	lines = append(lines, some(len(lost.Instructions), "instruction", func(i int) line {
		return cited(lost.Instructions[i].Text, warn, lost.Instructions[i].Citation)
	})...)
	for i := range lost.Failures {
		lines = append(lines, checkLines(&lost.Failures[i])...)
	}
	return lines
}

// factLines shows those that were set last.
func factLines(k *knew.Answer) []line {
	latest := make([]*facts.Fact, 0, maxItems+1)
	for i := range k.Facts {
		if f := &k.Facts[i]; len(latest) < maxItems || f.Seq > latest[maxItems-1].Seq {
			at, _ := slices.BinarySearchFunc(latest, f, func(a, b *facts.Fact) int { return cmp.Compare(b.Seq, a.Seq) })
			latest = slices.Insert(latest, at, f)
			latest = latest[:min(len(latest), maxItems)]
		}
	}
	return some(len(k.Facts), "fact", func(i int) line {
		f := latest[i]
		return cited(strings.TrimSpace(f.Subject+" "+f.Predicate)+" = "+string(f.Value[:min(len(f.Value), maxLine)]), "", knew.Citation{Seq: f.Seq})
	})
}

func painLines(k *knew.Answer) []line {
	if k.Pain == nil {
		return nil
	} else if len(k.Pain.Lesions) == 0 {
		return []line{{text: k.Pain.Severity, tone: good}}
	}
	return some(len(k.Pain.Lesions), "lesion", func(i int) line {
		l := k.Pain.Lesions[i]
		return cited(l.Severity+": "+diagnosis.LesionLine(l), tones[l.Severity], knew.Citation{Seq: l.Evidence[len(l.Evidence)-1]})
	})
}

func taskLines(k *knew.Answer) (lines []line) {
	for _, list := range agenda.Lists(k.Tasks, k.At) {
		lines = append(lines, some(len(list.Items), "task", func(i int) line {
			item := list.Items[i]
			return cited(item.When(k.At.Location())+": "+item.Title, tones[list.Name], knew.Citation{Seq: item.Seq})
		})...)
	}
	return lines
}
