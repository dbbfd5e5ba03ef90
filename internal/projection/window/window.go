package window

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Question asks what is in a session's context.
type Question struct {
	// Session is a prefix. It and Agent may be "" for the one last active.
	Agent, Session string
	streams.Moment
	// Limit is how many of the items in the context to list.
	Limit int
	Zone  *time.Location
}

// Window is a session's context at one moment. All its tokens are estimates, but for Measured.
type Window struct {
	Agent   string `json:"agent"`
	Session string `json:"session"`
	// Folder is the session's, or "".
	Folder string `json:"folder"`
	Contents
	// Measured is the context's size by the last response's own count, or nil if there has been
	// none since the last cut. It takes in what logs lack, such as the system prompt.
	Measured *Measure `json:"measured"`
	// Cuts are the compactions and rewinds, oldest first.
	Cuts []Cut `json:"cuts"`
	// MoreCuts says that there are earlier ones, which are left out.
	MoreCuts bool `json:"more_cuts"`
}

// Contents sums up some items.
type Contents struct {
	Items  int `json:"items"`
	Tokens int `json:"tokens"`
	// Kinds and Largest have the largest first.
	Kinds   []Share `json:"kinds"`
	Largest []Item  `json:"largest"`
}

// Share is the items of one kind.
type Share struct {
	Kind   string `json:"kind"`
	Items  int    `json:"items"`
	Tokens int    `json:"tokens"`
}

// Item is a row of the table.
type Item struct {
	Seq    uint64    `json:"seq"`
	Time   time.Time `json:"time"`
	Kind   string    `json:"kind"`
	Label  string    `json:"label"`
	Tokens int       `json:"tokens"`
}

// Measure is the input tokens of the usage event at Seq.
type Measure struct {
	Seq    uint64 `json:"seq"`
	Tokens int64  `json:"tokens"`
}

// Cut is a compaction or a rewind.
type Cut struct {
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
	// Cause is "compaction" or "rewind".
	Cause string `json:"cause"`
	// Summary is the seq of a compaction's summary, or nil if that is not on record.
	Summary *uint64 `json:"summary"`
	// Undone says that a rewind has brought back what it dropped.
	Undone bool `json:"undone"`
	// Dropped lists the largest items only for the last few cuts.
	Dropped Contents `json:"dropped"`
}

const (
	// listedCuts bounds the steps that are read, and the others the bodies that are read for labels.
	listedCuts                = 20
	detailedCuts, listedOfCut = 5, 3
)

// recent returns a session's history since its last few cuts, and whether that is only a part.
func recent(r *trail.Reader, stream trail.Info) (h *history, isPart bool, err error) {
	now, err := trail.StateOf[*prompts](r, promptsFold, stream)
	if err != nil {
		return nil, false, err
	}
	h, start := &history{reader: r}, trail.Start
	if n := len(now.cuts) - listedCuts; n >= 2 && isFreshStart(now.cuts[n-2:]) {
		// Of all that came before, only prompts that were kept by their text can still matter.
		start = now.cuts[n-2].Position
		then, err := trail.StateOf[*prompts](r.Through(start), promptsFold, stream)
		if err != nil {
			return nil, false, err
		}
		h.live, h.cuts, h.awaited = then.live, then.cuts[len(then.cuts)-1:], then.awaited
	}
	if err := h.follow(stream, start); err != nil {
		return nil, false, err
	}
	for ; len(h.cuts) > listedCuts; h.cuts = h.cuts[1:] {
		h.dropped, isPart = h.dropped[droppedBy(h.cuts[0], h.dropped):], true
	}
	return h, isPart, nil
}

// isFreshStart reports whether the second of some cuts drops all that is older than the first,
// and no later one goes back there.
func isFreshStart(cuts []cut) bool {
	return !cuts[1].isRewind && !cuts[1].undone && !slices.ContainsFunc(cuts[1:], func(c cut) bool { return c.from <= cuts[0].Time })
}

// droppedBy counts the items at the start of a list that a cut dropped.
func droppedBy(c cut, dropped []item) (n int) {
	for n < len(dropped) && dropped[n].droppedBy == c.Seq {
		n++
	}
	return n
}

// Read answers a question. It costs a pass over the session's index entries since the cuts that it lists.
func Read(view *ledger.View, q Question) (*Window, error) {
	q.At, q.Zone = cmp.Or(q.At, view.Now()), cmp.Or(q.Zone, time.UTC)
	t, stream, err := q.Choose(view, q.Agent, q.Session)
	if err != nil {
		return nil, err
	}
	if stream.Info.FirstSeq == 0 || stream.Agent()+stream.Session() == "" {
		return nil, errors.New("no session had begun by then: ansdb import PATH reads an agent's logs")
	}
	h, isPart, err := recent(t.Reader, stream.Info)
	if err != nil {
		return nil, err
	}
	w := &Window{Agent: stream.Agent(), Session: stream.Session(), Cuts: []Cut{}, MoreCuts: isPart}
	if w.Contents, err = h.sumUp(h.live, q.Limit, q.Zone); err != nil {
		return nil, err
	}
	if w.Folder, err = files.Open(t.Reader, stream.Info).Folder(); err != nil {
		return nil, err
	}
	dropped := h.dropped
	for i, c := range h.cuts {
		n, limit := droppedBy(c, dropped), 0
		if i >= len(h.cuts)-detailedCuts {
			limit = listedOfCut
		}
		shown := Cut{Seq: c.Seq, Time: when.In(when.FromMicros(c.Time), q.Zone), Cause: c.cause(), Undone: c.undone}
		if c.summary != 0 {
			shown.Summary = &c.summary
		}
		if shown.Dropped, err = h.sumUp(dropped[:n], limit, q.Zone); err != nil {
			return nil, err
		}
		w.Cuts, dropped = append(w.Cuts, shown), dropped[n:]
	}
	w.Measured, err = h.measure(stream.Info)
	return w, err
}

// sumUp counts items, and lists the largest.
func (h *history) sumUp(items []item, limit int, zone *time.Location) (Contents, error) {
	var (
		c       = Contents{Items: len(items), Kinds: []Share{}, Largest: []Item{}}
		shares  [len(kinds)]Share
		largest []item
	)
	for _, it := range items {
		c.Tokens += it.tokens()
		shares[it.code] = Share{kinds[it.code], shares[it.code].Items + 1, shares[it.code].Tokens + it.tokens()}
		if len(largest) < limit || limit > 0 && it.size > largest[limit-1].size {
			at, _ := slices.BinarySearchFunc(largest, it, func(a, b item) int { return cmp.Or(b.size-a.size, inOrder(a, b)) })
			largest = slices.Insert(largest[:min(len(largest), limit-1)], at, it)
		}
	}
	c.Kinds = append(c.Kinds, slices.DeleteFunc(shares[:], func(s Share) bool { return s.Items == 0 })...)
	slices.SortFunc(c.Kinds, func(a, b Share) int { return cmp.Or(b.Tokens-a.Tokens, strings.Compare(a.Kind, b.Kind)) })
	for _, it := range largest {
		label, err := it.label(h.reader)
		if err != nil {
			return c, err
		}
		c.Largest = append(c.Largest, Item{it.Seq, when.In(it.time(), zone), kinds[it.code], label, it.tokens()})
	}
	return c, nil
}

// measure returns the size that the last response stated, if it is recent.
func (h *history) measure(stream trail.Info) (*Measure, error) {
	const within = 64
	seen := 0
	for step, err := range h.reader.Backward(stream) {
		seen++
		if err != nil || seen > within || len(h.cuts) > 0 && step.Before(h.cuts[len(h.cuts)-1].Position) {
			return nil, err
		}
		if step.Code != trail.Usage || step.Total {
			continue
		}
		m := &Measure{Seq: step.Seq}
		for _, part := range []int{trail.InputTokens, trail.CacheReadTokens, trail.CacheWriteTokens} {
			m.Tokens += max(step.Numbers[part], 0)
		}
		if m.Tokens > 0 {
			return m, nil
		}
	}
	return nil, nil
}
