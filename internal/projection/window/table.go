package window

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection. It must come after recall, whose part of KNEW it builds on.
var Spec = spec.Projection{ReadFrom: spec.Trail, Folds: []trail.Projection{promptsFold}, Tables: []func() *table.Table{contextTable}, Knew: knewPart}

// kinds has the kind of each step that is an item.
var kinds = [...]string{
	trail.Observation: kind.Observation, trail.Message: kind.Message, trail.Thinking: kind.Thinking,
	trail.System: kind.System, trail.Result: kind.ToolResult, trail.Compaction: kind.Compaction,
}

// bytesPerToken is the usual rule of thumb for English and code.
const bytesPerToken = 4

func (it *item) tokens() int { return (it.size + bytesPerToken - 1) / bytesPerToken }

// follow gives a history every item of a session after a position, with those that it
// inherited. It reads no bodies but those of cuts, and of the messages that they may have kept.
func (h *history) follow(stream trail.Info, after trail.Position) error {
	type request struct {
		seq  uint64
		size int
	}
	open := map[uint64]request{}
	for step, err := range h.reader.Lineage(stream, after) {
		if err == nil {
			err = h.step(step)
		}
		if err != nil {
			return err
		}
		it := item{Position: step.Position, code: step.Code, size: step.Size, isSummary: isSummary(step)}
		switch step.Code {
		case trail.Call:
			open[step.Key] = request{step.Seq, step.Size}
		case trail.Result:
			it.call, it.size = open[step.Key].seq, it.size+open[step.Key].size
			delete(open, step.Key)
		case trail.Compaction:
			it.isSummary = true
		default:
		}
		// A compaction is an item only if it holds its own summary.
		if kinds[step.Code] != "" && (step.Code != trail.Compaction || h.cuts[len(h.cuts)-1].summary == step.Seq) {
			h.live = append(h.live, it)
		}
	}
	return nil
}

// summaryLabel starts the label of a summary.
const summaryLabel = "summary: "

// label returns a result's call, or else the start of the text, on one line.
func (it *item) label(r *trail.Reader) (string, error) {
	const mostRunes = 200
	body, err := r.Body(cmp.Or(it.call, it.Seq))
	text := body.First("text", "summary").Display()
	switch {
	case len(body) == 0:
		text = "(erased)"
	case it.code == trail.Result:
		call := outcome.Describe(body.Get("tool").Text(), body.Get("input"))
		text = call.Tool + " " + call.Target
	case it.isSummary:
		text = summaryLabel + text
	}
	runes := []rune(strings.Join(strings.Fields(text[:min(len(text), 16*mostRunes)]), " "))
	if len(runes) > mostRunes {
		runes = append(runes[:mostRunes-1], '…')
	}
	return string(runes), err
}

// row is an item, with the reader of its label.
type row struct {
	item
	reader *trail.Reader
}

func rows(scan *streams.Scan, s streams.Stream) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		h := &history{reader: scan.Trail.Reader}
		if err := h.follow(s.Info, trail.Start); err != nil {
			yield(row{}, err)
			return
		}
		items := slices.Concat(h.dropped, h.live)
		slices.SortFunc(items, inOrder)
		for _, it := range items {
			if !yield(row{it, h.reader}, nil) {
				return
			}
		}
	}
}

var contextTable = sync.OnceValue(func() *table.Table {
	column := streams.Column[row]
	// A fork has rows for the events that it inherited, so seq and time are not indexed.
	fields := append(streams.Fields[row](),
		column("seq", value.Int, "its event", func(r *row) value.Value { return value.OfSeq(r.Seq) }),
		column("time", value.Time, "when it entered the context", func(r *row) value.Value { return value.OfTime(r.time()) }),
		column("kind", value.Text, "the event's kind", func(r *row) value.Value { return value.OfText(kinds[r.code]) }),
		table.Lazy("label", value.Text, "a result's tool and target, or the start of the text", func(r *streams.Row[row]) (value.Value, error) {
			label, err := r.Item.label(r.Item.reader)
			return value.OfText(label), err
		}),
		column("tokens", value.Int, "an estimate: a token for four bytes, with a call's input counted in its result", func(r *row) value.Value { return value.OfInt(int64(r.tokens())) }),
		column("dropped_by", value.Int, "the compaction or rewind that removed it, or null", func(r *row) value.Value { return value.OfSeq(r.droppedBy) }),
	)
	return streams.Table(table.Table{
		Name: "context", Doc: "Each prompt, message, thought and result of a session, and whether it is still in the agent's context.",
		State: true, Key: []string{"agent", "session", "seq"},
	}, fields, rows)
})

func (it *item) time() time.Time { return when.FromMicros(it.Time) }
