package main

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/ledger"
)

const (
	commitEvents  = 15
	commits       = 300
	appenders     = 16
	appenderTurns = 200
)

// contenders are the three stores, loaded with one corpus.
type contenders struct {
	product *product
	peer    *peer
	floor   *floor
	corpus  []ansdb.Entry
	more    *generator
}

// library measures through the Go API.
func (b *bench) library() (err error) {
	c := &contenders{more: newGenerator(1)}
	c.corpus = c.more.next(b.events)
	dirs, err := b.bulk(c.corpus)
	if err != nil {
		return err
	}
	if c.product, err = openProduct(dirs[0]); err != nil {
		return err
	} else if c.peer, err = openPeer(dirs[1]); err != nil {
		return err
	} else if c.floor, err = openFloor(dirs[2]); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.product.close(), c.peer.close(), c.floor.close()) }()
	for _, group := range []struct {
		name    string
		measure func(*contenders) error
	}{{"verify", b.verify}, {"queries", b.queries}, {"facts", b.facts}, {"commits", b.commits}, {"commits", b.concurrent}} {
		if b.wants(group.name) {
			if err := group.measure(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// bulk loads each store from empty, and closes it, which waits for the index of words,
// compactions and checkpoints. It returns the last round's folders.
func (b *bench) bulk(corpus []ansdb.Entry) (dirs [3]string, err error) {
	var times [3][]float64
	for range b.rounds {
		for i, open := range openers {
			dirs[i] = filepath.Join(b.dir, fmt.Sprint("store", i))
			if err := errors.Join(os.RemoveAll(dirs[i]), os.Mkdir(dirs[i], 0o700)); err != nil {
				return dirs, err
			}
			started := time.Now()
			if err := load(open, dirs[i], slices.Chunk(corpus, ledger.MaxBatchEntries)); err != nil {
				return dirs, err
			}
			times[i] = append(times[i], time.Since(started).Seconds())
		}
	}
	var rates, sizes [3]float64
	for i := range dirs {
		bytes, err := sizeOf(dirs[i])
		if err != nil {
			return dirs, err
		}
		rates[i], sizes[i] = float64(len(corpus))/median(times[i]), float64(bytes)/float64(len(corpus))
	}
	b.add(result{Measure: "bulk append", Unit: "events/s", Ansdb: rates[0], SQLite: rates[1], Floor: rates[2]}.faster(3))
	b.add(result{Measure: "size on disk", Unit: "bytes/event", Ansdb: sizes[0], SQLite: sizes[1], Floor: sizes[2]}.smaller(0.38))
	return dirs, nil
}

func load(open func(string) (store, error), dir string, batches iter.Seq[[]ansdb.Entry]) error {
	s, err := open(dir)
	if err != nil {
		return err
	}
	for batch := range batches {
		if err := s.append(batch); err != nil {
			return errors.Join(err, s.close())
		}
	}
	return errors.Join(s.settle(), s.close())
}

func (b *bench) verify(c *contenders) error {
	times, err := race(b.rounds, c.product.verify, c.peer.verify)
	if err == nil {
		n := float64(b.events)
		b.add(result{Measure: "verify, on all cores", Unit: "events/s", Ansdb: n / times[0], SQLite: n / times[1]}.faster(2.5))
	}
	return err
}

// raceAppends gives each store the same fresh events, perRound of them in each round.
func (c *contenders) raceAppends(rounds, perRound int, send func(store, []ansdb.Entry) error) ([]float64, error) {
	fresh := c.more.next(rounds * perRound)
	var senders []func() error
	for _, s := range []store{c.product, c.peer, c.floor} {
		rest := fresh
		senders = append(senders, func() error {
			batch := rest[:perRound]
			rest = rest[perRound:]
			return send(s, batch)
		})
	}
	return race(rounds, senders...)
}

func (b *bench) commits(c *contenders) error {
	times, err := c.raceAppends(commits*b.rounds, commitEvents, store.append)
	if err == nil {
		b.add(result{Measure: "synced commit of 15 events", Unit: "ms", Ansdb: times[0] * 1e3, SQLite: times[1] * 1e3, Floor: times[2] * 1e3}.nearFloor(1.3))
	}
	return err
}

func (b *bench) concurrent(c *contenders) error {
	const n = appenders * appenderTurns
	times, err := c.raceAppends(b.rounds, n, func(s store, entries []ansdb.Entry) error {
		var group errgroup.Group
		for share := range slices.Chunk(entries, appenderTurns) {
			group.Go(func() (err error) {
				for i := 0; i < len(share) && err == nil; i++ {
					err = s.append(share[i : i+1])
				}
				return err
			})
		}
		return group.Wait()
	})
	if err == nil {
		b.add(result{Measure: "16 concurrent synced appenders", Unit: "events/s", Ansdb: n / times[0], SQLite: n / times[1], Floor: n / times[2]}.faster(3.4))
	}
	return err
}
