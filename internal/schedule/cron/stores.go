package cron

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/ledger"
)

// Stores opens ledgers for one answer at a time, so that a live view or a long job
// holds none.
type Stores struct {
	// Dir is the command's own store. It also stands for that of a job which names none.
	Dir  string
	Warn func(string)
}

func (s Stores) open(ctx context.Context, dir string, options ...ansdb.Option) (*ansdb.DB, error) {
	return ansdb.Open(ctx, dir, append(options, ansdb.OnWarning(s.Warn))...)
}

// record appends an event to the command's own store, which it creates if need be.
// What it records has happened, so an interrupt doesn't stop it.
func (s Stores) record(ctx context.Context, entry ansdb.Entry) (seq uint64, err error) {
	ctx = context.WithoutCancel(ctx)
	db, err := s.open(ctx, s.Dir)
	if err != nil {
		return 0, err
	}
	result, err := db.Append(ctx, []ansdb.Entry{entry})
	if err == nil {
		seq = result.Receipts[0].Seq
	}
	return seq, errors.Join(err, db.Close())
}

// history reads stores that exist, opening each once, and creates none.
type history struct {
	Stores
	ctx   context.Context
	dbs   []*ansdb.DB
	views map[string]*ledger.View
}

func (s Stores) history(ctx context.Context) *history {
	return &history{Stores: s, ctx: ctx, views: map[string]*ledger.View{}}
}

func (h *history) close() (err error) {
	for _, db := range h.dbs {
		err = errors.Join(err, db.Close())
	}
	return err
}

// view returns nil if there is no store.
func (h *history) view(dir string) (*ledger.View, error) {
	dir, err := filepath.Abs(dir)
	if view, opened := h.views[dir]; opened || err != nil {
		return view, err
	}
	db, err := h.open(h.ctx, dir, ansdb.MustExist())
	if errors.Is(err, ledger.ErrNoStore) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the store %s: %w", dir, err)
	}
	h.dbs = append(h.dbs, db)
	view, err := db.View(h.ctx)
	if err == nil {
		h.views[dir] = view
	}
	return view, err
}

// events yields the events of a kind with their bodies, the last recorded first. An
// agent that is not "" picks that one's.
func (h *history) events(dir, kind, agent string) iter.Seq2[ledger.Event, error] {
	return func(yield func(ledger.Event, error) bool) {
		view, err := h.view(dir)
		if err != nil {
			yield(ledger.Event{}, err)
			return
		} else if view == nil {
			return
		}
		for seq, err := range headers.With(view, headers.Kind, []string{kind}, headers.Span{First: 1, Last: view.Head().Seq, Reverse: true}) {
			var e ledger.Event
			if err == nil {
				e, err = view.Event(seq, ledger.Headers)
			}
			if err == nil && agent != "" && e.Agent != agent {
				continue
			} else if err == nil {
				e, err = view.Event(seq, ledger.Bodies)
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}
