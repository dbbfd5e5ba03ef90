package checks

import (
	"iter"
	"math"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: spec.Trail, Tables: []func() *table.Table{checksTable}}

// Check is one run, of which a call may have several.
type Check struct {
	effect.Run
	// Seq and Time are the call's, and ResultSeq is the event that told how it ended, or 0.
	Seq, ResultSeq uint64
	Time           time.Time
	// Target is the whole command line, or the tool's name.
	Target string
}

// Of yields the checks of the calls that a stream made from first to last, both included.
func Of(t *streams.Trail, s streams.Stream, first, last time.Time) iter.Seq2[Check, error] {
	return func(yield func(Check, error) bool) {
		h, err := Load(t.Reader, s.Info, trail.Start)
		if err != nil {
			yield(Check{}, err)
			return
		}
		now := trail.Position{Time: math.MaxInt64, Seq: math.MaxUint64}
		for i, e := range h.entries {
			if !e.own || e.call.Time.Before(first) || e.call.Time.After(last) || !h.traits(e, now).MayHave(effect.HasRuns) {
				continue
			}
			call := h.at(i, now)
			e.stages = nil
			if h.err != nil {
				yield(Check{}, h.err)
				return
			}
			for _, run := range call.Runs {
				if !yield(Check{run, call.Seq, call.ResultSeq, e.call.Time, call.Call.Title()}, nil) {
					return
				}
			}
		}
	}
}

var checksTable = sync.OnceValue(func() *table.Table {
	count := func(name, doc string, get func(*Check) (n int, known bool)) table.Field[streams.Row[Check]] {
		return streams.Column(name, value.Int, doc, func(c *Check) value.Value {
			if n, known := get(c); known {
				return value.OfInt(int64(n))
			}
			return value.Value{}
		})
	}
	ofTests := func(c *Check) bool { return c.Sort == outcome.Tests && (c.Counted || c.Empty) }
	statesErrors := func(c *Check) bool { return c.Sort != outcome.Tests && c.Failures > 0 }
	t := streams.LogTable(
		table.Table{Name: "checks", Doc: "Each run of tests, a build, a type checker or a linter. One call may hold several.", Kinds: []string{kind.ToolCall, kind.ToolResult}},
		Of, func(c *Check) (uint64, time.Time) { return c.Seq, c.Time },
		streams.Text("sort", "tests, build, types or lint", func(c *Check) string { return c.Sort.String() }),
		streams.Text("runner", "the runner that its report or its command shows", func(c *Check) string { return c.Runner }),
		streams.Text("command", "the call's whole command, or its tool", func(c *Check) string { return c.Target }),
		streams.Text("outcome", "how this check ended, which may not be how its call did", func(c *Check) string { return string(c.Outcome) }),
		count("passed", "tests that passed, if the report counts them", func(c *Check) (int, bool) { return c.Passed, ofTests(c) }),
		count("failed", "tests that failed, or the errors of another sort of check", func(c *Check) (int, bool) { return c.Failures, ofTests(c) || statesErrors(c) }),
		count("skipped", "tests that were skipped", func(c *Check) (int, bool) { return c.Skipped, ofTests(c) }),
		streams.Column("failing", value.JSON, "the names of the failing tests", func(c *Check) value.Value {
			return value.OfJSON([]byte(rawjson.Texts(append([]string{}, c.Failing...))))
		}),
		streams.Text("scope", "all or some, if its arguments tell", func(c *Check) string { return string(c.Scope) }),
		streams.Text("summary", "the runner's own summary line", func(c *Check) string { return c.Summary }),
		streams.Column("result_seq", value.Int, "the event that told how it ended", func(c *Check) value.Value { return value.OfSeq(c.ResultSeq) }),
	)
	t.Key = []string{"seq", "sort", "runner"}
	return t
})
