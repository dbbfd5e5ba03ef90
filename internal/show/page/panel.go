package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/sense/agenda"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/show/answer"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/projections/facts"
)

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

// Line is one statement of the panel, with the event that it rests on.
type Line struct {
	Text string `json:"text"`
	Tone string `json:"tone,omitzero"`
	Seq  uint64 `json:"seq,omitzero"`
	// Time is in milliseconds, and is given if the line is to say how long ago it was.
	Time int64 `json:"time,omitzero"`
	// Path is the file that the line is about, from the session's folder.
	Path string `json:"path,omitzero"`
}

// panel is an answer on its way to being lines.
type panel struct {
	*knew.Answer
	// most is how many of a list to give.
	most int
	// mayQuote, unless it is nil, says which sessions' facts and grades may be given.
	mayQuote func(session string) bool
}

func cited(text, tone string, c knew.Citation) Line {
	return Line{Text: start(text, maxLine), Tone: tone, Seq: c.Seq}
}

func dated(text, tone string, c knew.Citation) Line {
	l := cited(text, tone, c)
	l.Time = c.Time.UnixMilli()
	return l
}

// parts lays out an answer, with the labels of "ansdb knew". The long lists come late, to keep the rest in view.
var parts = []struct {
	label string
	lines func(panel) []Line
}{
	{"instruction", func(k panel) []Line {
		return one(k.Instruction, func(i *knew.Instruction) Line { return cited(strings.TrimSpace(i.Text), "", i.Citation) })
	}},
	{"last check", func(k panel) []Line {
		if k.LastCheck == nil {
			return []Line{{Text: "none: no tests, build, type check or lint is on record", Tone: quiet}}
		}
		return checkLines(k.LastCheck)
	}},
	{"before that", func(k panel) []Line { return checkLines(k.LastFinishedCheck) }},
	{"edited since", func(k panel) []Line {
		return k.editLines(k.Files.EditedSinceCheck, code+" "+warn)
	}},
	{"claimed", claimLines},
	{"pain", painLines},
	{"fatigue", func(k panel) []Line {
		return one(k.Fatigue, func(f *physiology.Fatigue) Line {
			return Line{Text: diagnosis.FatigueLine(*f), Seq: cmp.Or(f.Evidence...)}
		})
	}},
	{"mode", func(k panel) []Line {
		if k.Mode == "" {
			return nil
		}
		return []Line{{Text: diagnosis.ModeLine(k.Mode, k.Reasons), Tone: tones[k.Mode]}}
	}},
	{"believed", factLines},
	{"compacted", func(k panel) []Line {
		return one(k.LastCompaction, func(c *knew.Compaction) Line { return dated(cmp.Or(c.Trigger, "yes"), "", c.Citation) })
	}},
	{"lost", lostLines},
	{"edited", func(k panel) []Line {
		return k.editLines(k.Files.Edited[len(k.Files.EditedSinceCheck):], code)
	}},
	{"read", func(k panel) []Line { return k.readLines(k.Files.Read, code) }},
	{"lost reads", func(k panel) []Line {
		if k.Lost == nil {
			return nil
		}
		return k.readLines(k.Lost.Files, code+" "+warn)
	}},
	{"cog_state", func(k panel) []Line {
		if k.CogState == nil {
			return nil
		}
		return []Line{cited(answer.CogLine(*k.CogState), "", knew.Citation{Seq: k.CogState.Seq})}
	}},
	{"woken", func(k panel) []Line {
		return one(k.LastWake, func(w *knew.Wake) Line { return dated("by "+cmp.Or(w.Trigger, "no trigger"), "", w.Citation) })
	}},
	{"tasks", taskLines},
	{"skills", func(k panel) []Line {
		graded := slices.DeleteFunc(slices.Clone(k.Grades), func(g grades.Skill) bool { return !k.quotes(g.Session) })
		return k.some(len(graded), "skill", func(i int) Line {
			g := graded[i]
			return cited(g.Name+": "+g.Grade+" ("+witness.Standing(g)+")", tones[g.Grade], knew.Citation{Seq: g.Seq})
		})
	}},
}

func claimLines(k panel) (lines []Line) {
	for _, c := range k.Claims[:min(len(k.Claims), k.most)] {
		lines = append(lines, cited(c.Verdict+": "+c.Text, tones[c.Verdict], knew.Citation{Seq: c.Seq}))
		for _, caveat := range c.Caveats {
			lines = append(lines, cited(caveat.Name+": "+caveat.Detail, warn, knew.Citation{Seq: caveat.Evidence[0]}))
		}
	}
	return lines
}

func one[T any](item *T, describe func(*T) Line) []Line {
	if item == nil {
		return nil
	}
	return []Line{describe(item)}
}

// some describes the first of n items, and counts the rest.
func (k panel) some(n int, noun string, describe func(i int) Line) (lines []Line) {
	for i := range min(n, k.most) {
		lines = append(lines, describe(i))
	}
	if n > k.most {
		lines = append(lines, Line{Text: "and " + render.Count(n-k.most, "more "+noun), Tone: quiet})
	}
	return lines
}

func checkLines(c *knew.Check) []Line {
	if c == nil {
		return nil
	}
	verdict := c.Outcome
	if c.Summary != "" {
		verdict += ": " + strings.Join(strings.Fields(c.Summary), " ")
	}
	return []Line{dated(verdict, cmp.Or(tones[c.Outcome], warn), *cmp.Or(c.Result, &c.Citation)), cited("$ "+c.Command, code, c.Citation)}
}

func (k panel) editLines(paths []string, tone string) []Line {
	return k.some(len(paths), "file", func(i int) Line { return k.fileLine(paths[i], "", tone, k.Files.LastEdit[paths[i]]) })
}

func (k panel) readLines(paths []string, tone string) []Line {
	return k.some(len(paths), "file", func(i int) Line {
		read := k.Files.Lines[paths[i]]
		return k.fileLine(paths[i], answer.Ranges(read.Whole, read.Ranges), tone, k.Files.LastRead[paths[i]])
	})
}

func (k panel) fileLine(path, note, tone string, c knew.Citation) Line {
	l := cited(note, tone, c)
	l.Path, _ = files.Within(k.Files.Folder, path)
	return l
}

func lostLines(k panel) (lines []Line) {
	lost := k.Lost
	if lost == nil {
		return nil
	}
	if !lost.Compared {
		lines = append(lines, Line{Text: answer.NotCompared, Tone: quiet})
	}
	lines = append(lines, k.some(len(lost.Instructions), "instruction", func(i int) Line {
		return cited(lost.Instructions[i].Text, warn, lost.Instructions[i].Citation)
	})...)
	for i := range lost.Failures {
		lines = append(lines, checkLines(&lost.Failures[i])...)
	}
	return lines
}

func (k panel) quotes(session string) bool { return k.mayQuote == nil || k.mayQuote(session) }

// factLines shows those that were set last.
func factLines(k panel) []Line {
	var latest []*facts.Fact
	count := 0
	for i := range k.Facts {
		f := &k.Facts[i]
		if !k.quotes(f.Session) {
			continue
		}
		count++
		if len(latest) < k.most || f.Seq > latest[k.most-1].Seq {
			at, _ := slices.BinarySearchFunc(latest, f, func(a, b *facts.Fact) int { return cmp.Compare(b.Seq, a.Seq) })
			latest = slices.Insert(latest, at, f)
			latest = latest[:min(len(latest), k.most)]
		}
	}
	return k.some(count, "fact", func(i int) Line {
		f := latest[i]
		return cited(strings.TrimSpace(f.Subject+" "+f.Predicate)+" = "+string(f.Value), "", knew.Citation{Seq: f.Seq})
	})
}

func painLines(k panel) []Line {
	if k.Pain == nil {
		return nil
	} else if k.OpenLesions == 0 {
		return []Line{{Text: k.Pain.Severity, Tone: good}}
	}
	return k.some(k.OpenLesions, "lesion", func(i int) Line {
		l := k.Pain.Lesions[i]
		return cited(l.Severity+": "+diagnosis.LesionLine(l), tones[l.Severity], knew.Citation{Seq: l.Evidence[len(l.Evidence)-1]})
	})
}

func taskLines(k panel) (lines []Line) {
	for _, list := range agenda.Lists(k.Tasks, k.At) {
		lines = append(lines, k.some(len(list.Items), "task", func(i int) Line {
			item := list.Items[i]
			return cited(item.When(k.At.Location())+": "+item.Title, tones[list.Name], knew.Citation{Seq: item.Seq})
		})...)
	}
	return lines
}
