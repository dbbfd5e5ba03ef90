package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/projection/search"
)

const (
	searchRuns = 11
	firstHits  = 50
	// rareWord is put in rareEvents events, evenly spread.
	rareWord   = "quixotry"
	rareEvents = 10
)

// search times the first hits of a word with their snippets, beside FTS5. The peer gives them
// by rowid, which is its fastest order, and is optimised into one tree first.
func (b *bench) search() (err error) {
	ctx, dir := context.Background(), filepath.Join(b.dir, "product")
	fts, err := sql.Open("sqlite3", "file:"+filepath.Join(b.dir, "fts.db")+"?_journal_mode=WAL&_cache_size=-262144&_mutex=no")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, fts.Close()) }()
	_, err = fts.ExecContext(ctx, "PRAGMA mmap_size = 4294967296; CREATE VIRTUAL TABLE texts USING fts5(text)")
	if err != nil && b.only == "" {
		fmt.Fprintln(os.Stderr, "search is not measured: it needs -tags sqlite_fts5")
		return nil
	} else if err != nil {
		return fmt.Errorf("search needs -tags sqlite_fts5: %w", err)
	}
	g := newGenerator(1)
	if err := b.loadTexts(ctx, g, dir, fts); err != nil {
		return err
	}
	p, err := openProduct(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	letters := func(word string) string { return word[:strings.IndexAny(word, ` _.(),/:\`)] }
	for _, c := range []struct{ name, word string }{
		{"a common word", letters(g.words[3])}, {"an uncommon word", letters(g.words[vocabularySize/4])}, {"a rare word", rareWord}, {"an absent word", "zyzzyva"},
	} {
		var ours, theirs int
		times, err := race(searchRuns*b.rounds,
			func() (err error) { ours, err = p.search(ctx, c.word); return err },
			func() (err error) {
				const hits = "SELECT rowid, snippet(texts, 0, '', '', '…', 24) FROM texts('%s') ORDER BY rowid DESC LIMIT %d"
				theirs, err = (&peer{db: fts}).query(fmt.Sprintf(hits, c.word, firstHits))
				return err
			})
		if err != nil {
			return err
		} else if ours != theirs {
			return fmt.Errorf("%s has %d hits, and %d in FTS5", c.word, ours, theirs)
		}
		b.add(result{Measure: fmt.Sprintf("search, %s (%d hits)", c.name, ours), Unit: "ms", Ansdb: times[0] * 1e3, SQLite: times[1] * 1e3}.faster(1))
	}
	return b.searchSizes(ctx, p, dir, fts)
}

// loadTexts gives a store the events, and FTS5 their text.
func (b *bench) loadTexts(ctx context.Context, g *generator, dir string, fts *sql.DB) (err error) {
	p, err := openProduct(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	tx, err := fts.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	count := 0
	for batch := range g.batches(b.events) {
		for i := range batch {
			if count%(b.events/rareEvents) == 0 {
				batch[i].Kind, batch[i].Body = "message", fmt.Appendf(nil, `{"text":"%s %s"}`, g.text(800), rareWord)
			}
			count++
			if _, err := tx.ExecContext(ctx, "INSERT INTO texts VALUES (?)", textOf(&batch[i])); err != nil {
				return errors.Join(err, tx.Rollback())
			}
		}
		if err := p.append(batch); err != nil {
			return errors.Join(err, tx.Rollback())
		}
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	_, err = fts.ExecContext(ctx, "INSERT INTO texts(texts) VALUES ('optimize'); PRAGMA wal_checkpoint(TRUNCATE)")
	return err
}

// search returns the number of hits.
func (p *product) search(ctx context.Context, words string) (int, error) {
	q, err := search.Parse(words, search.Words)
	if err != nil {
		return 0, err
	}
	view, err := p.db.View(ctx)
	if err != nil {
		return 0, err
	}
	hits, err := search.List(ctx, view, q, search.Filter{Limit: firstHits})
	return len(hits), err
}

// searchSizes counts the index's keys and values before Pebble packs them, which overstates it.
func (b *bench) searchSizes(ctx context.Context, p *product, dir string, fts *sql.DB) error {
	view, err := p.db.View(ctx)
	if err != nil {
		return err
	}
	stored, err := view.Index(search.Spec.Indexer())
	if err != nil {
		return err
	}
	var ours, theirs float64
	for pair, err := range kv.Scan(stored, kv.Range{}) {
		if err != nil {
			return err
		}
		ours += float64(len(pair.Key) + len(pair.Value))
	}
	whole, err := sizeOf(dir)
	if err := errors.Join(err, fts.QueryRowContext(ctx, "SELECT sum(length(block)) FROM texts_data").Scan(&theirs)); err != nil {
		return err
	}
	b.add(result{Measure: "search, the index", Unit: "MB", Ansdb: ours / 1e6, SQLite: theirs / 1e6}.smaller(0))
	b.add(result{Measure: "search, the index over the rest of the store", Unit: "%", Ansdb: 100 * ours / (float64(whole) - ours)}.under(25))
	return nil
}
