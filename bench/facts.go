package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/facts"
)

const lookups = 2000

// The corpus has no bounded periods, so the peer needn't check valid_to, which favours it.
const factQuery = `SELECT seq, body FROM events INDEXED BY by_fact
	WHERE kind = 'fact' AND agent = ? AND subject = ? AND body ->> 'predicate' = ? AND record_time <= ? AND time <= ?
	ORDER BY record_time DESC, seq DESC LIMIT 1`

// lookup asks for a key at one event's valid time, as known when a later one was
// recorded. Each store has its own record times.
type lookup struct {
	key   facts.Key
	valid time.Time
	known [2]time.Time
	want  uint64
}

func (c *contenders) lookups() (list []lookup, err error) {
	ctx := context.Background()
	view, err := c.product.db.View(ctx)
	for i := 0; len(list) < lookups && err == nil; i++ {
		n := i * 104_729 % len(c.corpus)
		if e := c.corpus[n]; e.Kind == "fact" {
			later, recorded := uint64(n+1+(len(c.corpus)-n)/2), int64(0)
			ours, viewErr := view.Event(later, ledger.Headers)
			err = errors.Join(viewErr, c.peer.db.QueryRowContext(ctx, "SELECT record_time FROM events WHERE seq = ?", later).Scan(&recorded))
			key := facts.Key{Agent: e.Agent, Subject: e.Subject, Predicate: rawjson.Value(e.Body).Get("predicate").Text()}
			list = append(list, lookup{key, e.ValidFrom, [2]time.Time{ours.RecordTime, time.UnixMicro(recorded)}, uint64(n + 1)})
		}
	}
	return list, err
}

func (c *contenders) ourLookup(l lookup) (uint64, error) {
	fact, _, err := c.product.db.Facts().Get(context.Background(), l.key, facts.At{Valid: l.valid, Known: l.known[0]})
	return fact.Seq, err
}

// timed returns a contender that makes each lookup, and checks its answer.
func timed(list []lookup, find func(lookup) (uint64, error)) func() error {
	return func() error {
		for _, l := range list {
			if seq, err := find(l); err != nil || seq != l.want {
				return errors.Join(err, fmt.Errorf("the lookup of %v found seq %d, not %d", l.key, seq, l.want))
			}
		}
		return nil
	}
}

func (b *bench) facts(c *contenders) (err error) {
	list, err := c.lookups()
	if err != nil {
		return err
	}
	prepared, err := c.peer.db.PrepareContext(context.Background(), factQuery)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, prepared.Close()) }()
	theirs := func(l lookup) (seq uint64, err error) {
		var body sql.NullString
		err = prepared.QueryRowContext(context.Background(), l.key.Agent, l.key.Subject, l.key.Predicate, l.known[1].UnixMicro(), l.valid.UnixMicro()).Scan(&seq, &body)
		return seq, err
	}
	times, err := race(3*b.rounds, timed(list, c.ourLookup), timed(list, theirs))
	if err != nil {
		return err
	}
	b.add(result{Measure: "one fact as of two times", Unit: "µs", Ansdb: times[0] * 1e6 / lookups, SQLite: times[1] * 1e6 / lookups}.faster(1))
	return b.longHistories(c)
}

// longHistories looks up old values of keys that changed ever more often.
func (b *bench) longHistories(c *contenders) error {
	for _, length := range []int{10, 100_000} {
		key := facts.Key{Subject: "gauge", Predicate: fmt.Sprint("changed ", length, " times")}
		entries, seqs := make([]ansdb.Entry, length), []ledger.Receipt{}
		for i := range entries {
			entries[i], _ = facts.Statement{Key: key, Value: i, ValidFrom: corpusStart.Add(time.Duration(i) * time.Second)}.Assertion()
		}
		for batch := range slices.Chunk(entries, ledger.MaxBatchEntries) {
			result, err := c.product.db.Append(context.Background(), batch)
			if seqs = append(seqs, result.Receipts...); err != nil {
				return err
			}
		}
		list := make([]lookup, lookups)
		for i := range list {
			n := i * 104_729 % length
			list[i] = lookup{key: key, valid: entries[n].ValidFrom, want: seqs[n].Seq}
		}
		times, err := race(3*b.rounds, timed(list, c.ourLookup))
		if err != nil {
			return err
		}
		b.add(result{Measure: "  of a key that " + key.Predicate, Unit: "µs", Ansdb: times[0] * 1e6 / lookups})
	}
	return nil
}
