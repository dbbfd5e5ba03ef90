package importer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/keep/redact"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/sys/parallel"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// writer appends batches, and records the forks that their duplicates reveal.
type writer struct {
	db      *ansdb.DB
	report  *Report
	forks   []*fork
	authors []author
	reviser reviser
	// redacts is the setting ans.redact, once it has been read.
	redacts *bool
}

func newWriter(db *ansdb.DB, report *Report) *writer {
	return &writer{db: db, report: report, reviser: reviser{db: db, met: map[uint64]bool{}, files: map[*input]*rereading{}}}
}

// fork is a run of one session's events that another session's file repeats.
type fork struct {
	origin
	agent, session, parent string
	first, last            uint64
	time                   time.Time
	// shown says that more than the harness's own lines are repeated. Unrelated
	// sessions share those of the /clear that they all began with.
	shown bool
}

func (w *writer) run(ctx context.Context, batches <-chan *batch) error {
	for b := range batches {
		w.noteAuthors(b)
		receipts, err := w.store(ctx, b)
		if err == nil {
			err = w.findForks(ctx, b, receipts)
		}
		if err == nil {
			_, err = w.store(ctx, w.endedForks(b.ended))
		}
		if err != nil {
			return err
		}
	}
	withdrawals, err := w.reviser.withdrawals(ctx)
	if err == nil {
		err = w.revise(ctx, withdrawals)
	}
	if err != nil {
		return err
	}
	return w.gradeSkills(ctx)
}

// store appends what is new in a batch, and corrects what an older reader made of the rest.
func (w *writer) store(ctx context.Context, b *batch) ([]ledger.Receipt, error) {
	result, err := w.append(ctx, b)
	w.report.Appended += result.Appended
	w.report.duplicate(result.Duplicates)
	for _, from := range b.origins {
		from.input.Events++
	}
	if err != nil {
		return nil, err
	}
	corrections, err := w.reviser.corrections(ctx, b, result.Receipts)
	if err != nil {
		return nil, err
	}
	return result.Receipts, w.revise(ctx, corrections)
}

func (w *writer) revise(ctx context.Context, revisions *batch) error {
	for start := 0; start < len(revisions.entries); start += batchEntries {
		end := min(start+batchEntries, len(revisions.entries))
		result, err := w.append(revision.Allow(ctx), &batch{entries: revisions.entries[start:end], origins: revisions.origins[start:end]})
		w.report.Revised += result.Appended
		if err != nil {
			return err
		}
	}
	return nil
}

// redact masks a batch's secrets if the store asks for that. Ids stay as the reader made them,
// so that a record is the same event whether or not it was masked.
func (w *writer) redact(ctx context.Context, b *batch) error {
	if w.redacts == nil && len(b.entries) > 0 {
		on, err := redact.IsOn(ctx, w.db)
		if err != nil {
			return err
		}
		w.redacts = &on
	}
	if len(b.entries) == 0 || !*w.redacts {
		return nil
	}
	return parallel.Each(len(b.entries), 128, func(i int) error {
		b.entries[i].Body = redact.Body(b.entries[i].Body)
		return nil
	})
}

// append commits a batch, less any entry that the ledger refuses.
func (w *writer) append(ctx context.Context, b *batch) (ledger.Result, error) {
	if err := w.redact(ctx, b); err != nil {
		return ledger.Result{}, err
	}
	for len(b.entries) > 0 {
		result, err := w.db.Append(ctx, b.entries, ledger.KeepFirst())
		refused, ok := errors.AsType[*ledger.EntryError](err)
		if !ok {
			return result, err
		}
		kept := 0
		for i, entry := range b.entries {
			var why error
			if i == refused.Index {
				why = refused.Err
			} else if entry.Kind != revision.Kind {
				why = entry.Validate()
			}
			if from := b.origins[i]; why != nil {
				w.report.damage(from.input, from.line, why.Error())
			} else {
				b.entries[kept], b.origins[kept] = entry, from
				kept++
			}
		}
		b.entries, b.origins = b.entries[:kept], b.origins[:kept]
	}
	return ledger.Result{}, nil
}

func (w *writer) findForks(ctx context.Context, b *batch, receipts []ledger.Receipt) (err error) {
	var events *trail.Reader
	for i, receipt := range receipts {
		entry, from := &b.entries[i], b.origins[i]
		if !receipt.Duplicate || !from.forkable {
			continue
		}
		if events == nil {
			if events, err = w.reviser.open(ctx); err != nil {
				return err
			}
		}
		stored, err := events.Headers(receipt.Seq)
		if err != nil {
			return err
		} else if stored.Session == entry.Session || stored.Agent != entry.Agent {
			continue
		}
		known := slices.IndexFunc(w.forks, func(f *fork) bool {
			return f.input == from.input && f.session == entry.Session && f.parent == stored.Session
		})
		if known < 0 {
			known = len(w.forks)
			w.forks = append(w.forks, &fork{from, entry.Agent, entry.Session, stored.Session, stored.Seq, stored.Seq, stored.ValidFrom, false})
		}
		f := w.forks[known]
		f.first, f.last, f.line = min(f.first, stored.Seq), max(f.last, stored.Seq), from.line
		f.shown = f.shown || stored.Kind != kind.System && stored.Kind != kind.Other
	}
	return nil
}

// endedForks returns the events of the forks in files that are done. They wait
// until then so that their ids don't depend on where batches end.
func (w *writer) endedForks(ended []*input) *batch {
	b := &batch{}
	w.forks = slices.DeleteFunc(w.forks, func(f *fork) bool {
		if done := slices.Contains(ended, f.input); !done || !f.shown {
			return done
		}
		session := sha256.Sum256([]byte(f.session))
		body := rawjson.Builder{}.Text("parent", f.parent).Int("first_seq", int64(f.first)).Int("last_seq", int64(f.last))
		b.origins, b.entries = append(b.origins, f.origin), append(b.entries, ledger.Entry{
			Kind: kind.Fork, Agent: f.agent, Session: f.session, ValidFrom: f.time,
			ID:   fmt.Sprintf("%s:fork:%x:%d-%d", f.input.Format, session[:16], f.first, f.last),
			Body: f.input.cite(body, f.line),
		})
		return true
	})
	return b
}
