package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	_ "github.com/mattn/go-sqlite3"
	"golang.org/x/sync/errgroup"

	"github.com/ansdb/ansdb"
)

// The peer has ansdb's indexes of headers, facts and words. It doesn't check that a body is
// JSON, judge a call or fold a session, which favours it.
const schema = `
PRAGMA mmap_size = 4294967296;
CREATE TABLE IF NOT EXISTS events (
	seq INTEGER PRIMARY KEY, flags INTEGER, record_time INTEGER, time INTEGER,
	kind TEXT, agent TEXT, session TEXT, subject TEXT, id TEXT UNIQUE, salt BLOB, hash BLOB, body TEXT);
CREATE INDEX IF NOT EXISTS by_kind ON events (kind);
CREATE INDEX IF NOT EXISTS by_time ON events (time);
CREATE INDEX IF NOT EXISTS by_stream ON events (session, agent, time);
CREATE INDEX IF NOT EXISTS by_subject ON events (subject) WHERE subject <> '';
CREATE INDEX IF NOT EXISTS by_fact ON events (agent, subject, body ->> 'predicate', record_time, seq, time) WHERE kind = 'fact';`

// peer is SQLite in WAL mode, fully synced, with a 256 MiB cache.
type peer struct {
	db     *sql.DB
	insert *sql.Stmt
	words  *fullText
	// mu stands in for SQLite's one writer, and spares it busy-waiting.
	mu   sync.Mutex
	seq  uint64
	hash [32]byte
}

func openPeer(dir string) (*peer, error) {
	ctx := context.Background()
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(dir, "peer.db")+"?_journal_mode=WAL&_synchronous=FULL&_cache_size=-262144&_txlock=immediate&_mutex=no")
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(runtime.GOMAXPROCS(0))
	p := &peer{db: db}
	if _, err := db.ExecContext(ctx, schema); err != nil {
		return nil, err
	}
	var hash []byte
	if err := db.QueryRowContext(ctx, "SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1").Scan(&p.seq, &hash); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	copy(p.hash[:], hash)
	if p.words, err = openFullText(dir); err != nil {
		return nil, err
	}
	p.insert, err = db.PrepareContext(ctx, "INSERT INTO events VALUES (?,?,?,?,?,?,?,?,?,?,?,CAST(? AS TEXT))")
	return p, err
}

func (p *peer) append(entries []ansdb.Entry) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	ctx, now := context.Background(), time.Now().UnixMicro()
	tx, err := p.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	p.words.follow(p.seq+1, entries)
	insert := tx.StmtContext(ctx, p.insert)
	for i := range entries {
		e := &entries[i]
		l := newLink(e, p.seq+1, p.hash, now, i+1 < len(entries))
		if _, err := insert.ExecContext(ctx, int64(l.seq), int64(l.flags), now, l.from, e.Kind, e.Agent, e.Session, e.Subject, e.ID, l.salt, l.hash[:], l.body); err != nil {
			return errors.Join(err, tx.Rollback())
		}
		p.seq, p.hash = l.seq, l.hash
	}
	return errors.Join(insert.Close(), tx.Commit())
}

// verify gives each core its own stretch of the chain.
func (p *peer) verify() error {
	var group errgroup.Group
	cores := uint64(runtime.GOMAXPROCS(0))
	for i := range cores {
		group.Go(func() error { return p.verifyRange(p.seq*i/cores, p.seq*(i+1)/cores) })
	}
	return group.Wait()
}

func (p *peer) verifyRange(after, last uint64) (err error) {
	rows, err := p.db.QueryContext(context.Background(), "SELECT * FROM events WHERE seq BETWEEN ? AND ?", after, last)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	var (
		l     link
		texts [8]sql.RawBytes
	)
	for rows.Next() {
		if err := rows.Scan(&l.seq, &l.flags, &l.recorded, &l.from, &texts[0], &texts[1], &texts[2], &texts[3], &texts[4], &texts[5], &texts[6], &texts[7]); err != nil {
			return err
		}
		l.headers, l.salt, l.body = [5][]byte{texts[0], texts[1], texts[2], texts[3], texts[4]}, texts[5], texts[7]
		if l.seq > after && l.sum() != [32]byte(texts[6]) {
			return fmt.Errorf("the peer's chain breaks at %d", l.seq)
		}
		copy(l.prev[:], texts[6])
	}
	return rows.Err()
}

// query reads every value, and returns the number of rows.
func (p *peer) query(statement string) (count int, err error) {
	rows, err := p.db.QueryContext(context.Background(), statement)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	names, err := rows.Columns()
	values := make([]any, len(names))
	for i := range values {
		values[i] = new(any)
	}
	for ; err == nil && rows.Next(); count++ {
		err = rows.Scan(values...)
	}
	return count, errors.Join(err, rows.Err())
}

func (p *peer) settle() error { return p.words.building.Wait() }

func (p *peer) close() error { return errors.Join(p.insert.Close(), p.db.Close(), p.words.close()) }
