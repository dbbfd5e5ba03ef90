package organism

import (
	"context"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/factindex"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/sys/waiting"
	"github.com/ansdb/ansdb/projections/facts"
)

// View is the ledger's facts, frozen at an attempt's view_seq and view_time. It is
// not safe for concurrent use.
type View struct {
	reader *factindex.Reader
	at     facts.At
}

// Facts returns those that the filter picks. The zero filter picks all.
func (v View) Facts(filter facts.Filter) ([]facts.Fact, error) { return v.reader.State(filter, v.at) }

// freeze fixes an attempt's view at the head, and reads the condition and the
// subjects there. The run's start is recorded by now, so the seq is never 0, which
// facts.At would take for whatever the head is later.
func (r *run) freeze(ctx context.Context, in *Input, subjects []string) (View, error) {
	view, err := r.db.View(waiting.With(ctx, waiting.ForPresent))
	if err != nil {
		return View{}, err
	}
	v := View{at: facts.At{Seq: view.Head().Seq, Valid: view.Now()}}
	if v.reader, err = factindex.Open(view); err != nil {
		return v, err
	}
	conditions, err := physiology.Open(view, v.at.Seq, v.at.Valid)
	if err != nil {
		return v, err
	}
	status, err := conditions.Status(r.Name, in.Run)
	if err != nil {
		return v, err
	}
	in.Condition = status.Condition
	if len(subjects) > 0 {
		in.Facts, err = v.Facts(facts.Filter{Subjects: subjects})
	}
	return v, err
}

// withPicked returns the input's facts, and those that the stage's function adds.
func withPicked(s Stage, in Input, view View) ([]facts.Fact, error) {
	if s.ReadFunc == nil {
		return in.Facts, nil
	}
	picked, err := s.ReadFunc(in, view)
	given := map[facts.Key]bool{}
	return slices.DeleteFunc(slices.Concat(in.Facts, picked), func(f facts.Fact) bool {
		repeated := given[f.Key]
		given[f.Key] = true
		return repeated
	}), err
}
