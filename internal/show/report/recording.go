package report

import (
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/streams"
)

// recording is all that the page shows of one session.
type recording struct {
	// Moments are those that can be picked: each at which the trail has an entry or a
	// result, or the condition changed.
	Moments []time.Time `json:"moments"`
	// These have a value for each moment: a position in severities or modes, or the
	// score. It is -1 before the session has a condition.
	Pain    []int     `json:"pain"`
	Mode    []int     `json:"mode"`
	Fatigue []float64 `json:"fatigue"`
	Rows    []row     `json:"rows"`
	// Parts has a track for each part of what the agent knew, and Lines what they refer to.
	Parts []track     `json:"parts"`
	Lines []shownLine `json:"lines"`
}

// track has a part's lines at each moment at which they changed.
type track struct {
	Label   string `json:"label"`
	Moments []int  `json:"moments"`
	// Lines has positions in the recording's lines.
	Lines [][]int `json:"lines"`

	last []line
}

// shownLine is a line as the page has it.
type shownLine struct {
	Text text   `json:"text"`
	Tone string `json:"tone,omitzero"`
	Seq  uint64 `json:"seq,omitzero"`
	// Time is in milliseconds, and is given if the line is to say how long ago it was.
	Time int64 `json:"time,omitzero"`
	source
}

var (
	severities = []string{physiology.Clear, physiology.Watch, physiology.Ache, physiology.Block}
	modes      = []string{physiology.Fast, physiology.Slow, physiology.Handoff}
)

func (b *builder) record(s streams.Stream) (*recording, error) {
	rows, err := b.rows(s)
	if err != nil {
		return nil, err
	}
	r := &recording{Moments: []time.Time{}, Rows: append([]row{}, rows...), Parts: make([]track, len(parts))}
	positions := map[line]int{}
	err = b.sweep(s, timesOf(rows), func(k *knew.Answer) {
		r.plot(k)
		for i, part := range parts {
			t, lines := &r.Parts[i], part.lines(k)
			if t.Label = part.label; slices.Equal(lines, t.last) {
				continue
			}
			shown := make([]int, len(lines))
			for j, l := range lines {
				if _, known := positions[l]; !known {
					positions[l], r.Lines = len(r.Lines), append(r.Lines, shownLine{b.texts.add(l.text), l.tone, l.seq, l.time, b.source(l.source)})
				}
				shown[j] = positions[l]
			}
			t.Moments, t.Lines, t.last = append(t.Moments, len(r.Moments)-1), append(t.Lines, shown), lines
		}
	})
	r.Parts = slices.DeleteFunc(r.Parts, func(t track) bool { return len(t.Moments) == 0 })
	for i := range r.Rows {
		entry := &r.Rows[i]
		entry.Moment, _ = slices.BinarySearchFunc(r.Moments, entry.time, time.Time.Compare)
		entry.Ended, _ = slices.BinarySearchFunc(r.Moments, entry.ended, time.Time.Compare)
	}
	return r, err
}

// sweep visits what a session knew at each of some times, as [knew.Sweep] describes.
func (b *builder) sweep(s streams.Stream, times []time.Time, visit func(*knew.Answer)) error {
	q := knew.Question{View: b.view, Seq: b.head, Stream: s, Zone: b.zone, End: b.end}
	return knew.Sweep(projection.KnewParts(), q, times, func(a *knew.Answer) error {
		visit(a)
		return b.ctx.Err()
	})
}

func (r *recording) plot(k *knew.Answer) {
	pain, fatigue := -1, -1.0
	if k.Pain != nil {
		pain, fatigue = slices.Index(severities, k.Pain.Severity), k.Fatigue.Score
	}
	r.Moments, r.Pain, r.Fatigue, r.Mode = append(r.Moments, k.At), append(r.Pain, pain), append(r.Fatigue, fatigue), append(r.Mode, slices.Index(modes, k.Mode))
}

func timesOf(rows []row) (times []time.Time) {
	for _, r := range rows {
		times = append(times, r.time)
		if !r.ended.IsZero() {
			times = append(times, r.ended)
		}
	}
	return knew.InOrder(times)
}
