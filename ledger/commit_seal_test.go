package ledger

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/sys/socket"
	"github.com/ansdb/ansdb/internal/sys/waiting"
)

// gate holds the first goroutine that passes it once it is armed.
type gate struct {
	armed           atomic.Bool
	reached, opened chan struct{}
}

func newGate() *gate { return &gate{reached: make(chan struct{}), opened: make(chan struct{})} }

func (g *gate) pass() {
	if g.armed.Swap(false) {
		close(g.reached)
		<-g.opened
	}
}

func openWithClock(t *testing.T, dir string, now func() time.Time) *Ledger {
	t.Helper()
	at := must(newSite(dir, Options{}))
	at.now = now
	l := must(open(t.Context(), at, Create))
	t.Cleanup(func() { check(t, l.Close()) })
	return l
}

func seqAt(ctx context.Context, l *Ledger, at time.Time) uint64 {
	return must(must(l.View(ctx)).SeqAt(at))
}

func TestAReaderOfThePastWaitsForACommitInFlight(t *testing.T) {
	writes := map[string]func(context.Context, *Ledger){
		"append":  func(ctx context.Context, l *Ledger) { must(l.Append(ctx, notes(1))) },
		"erasure": func(ctx context.Context, l *Ledger) { must(l.Erase(ctx, Erasure{Seqs: []uint64{1}, Reason: "a test"})) },
	}
	for name, write := range writes {
		for _, who := range []string{"owner", "client"} {
			t.Run(name+"/"+who, func(t *testing.T) {
				// The commit is held as it reads the clock, until the reader has read it too.
				commit, asked := newGate(), make(chan struct{}, 1)
				dir := newDir(t)
				writer := openWithClock(t, dir, func() time.Time {
					now := time.Now()
					commit.pass()
					select {
					case asked <- struct{}{}:
					default:
					}
					return now
				})
				reader := writer
				if who == "client" {
					reader = openAt(t, dir, Options{})
				}
				add(t, writer, notes(1))
				commit.armed.Store(true)
				written := make(chan struct{})
				go func() {
					defer close(written)
					write(waiting.With(t.Context(), waiting.ForPresent), writer)
				}()
				<-commit.reached
				<-asked
				past := time.Now().Add(time.Microsecond)
				for _, mode := range []waiting.Mode{waiting.ForPresent, waiting.Never} {
					if seq := seqAt(waiting.With(t.Context(), mode), reader, past); seq != 1 {
						t.Errorf("a reader in mode %d saw seq %d", mode, seq)
					}
				}
				answer := make(chan uint64, 1)
				go func() { answer <- must(reader.View(t.Context())).Head().Seq }()
				select {
				case <-asked:
				case seq := <-answer:
					answer <- seq
				}
				close(commit.opened)
				if seq := <-answer; seq != 2 {
					t.Errorf("the reader saw seq %d, without the commit in flight", seq)
				}
				<-written
			})
		}
	}
}

func TestACommitFollowsEveryTimeThatWasAskedAbout(t *testing.T) {
	for _, c := range []struct {
		name     string
		clock    time.Time
		newOwner bool
	}{
		{"in the same microsecond", day(2), false},
		{"after the clock went back", day(1), false},
		{"in the same microsecond, under a new owner", day(2), true},
	} {
		t.Run(c.name, func(t *testing.T) {
			var clock atomic.Pointer[time.Time]
			now := func() time.Time { return *clock.Load() }
			clock.Store(new(day(0)))
			dir := newDir(t)
			owner, client := openWithClock(t, dir, now), openWithClock(t, dir, now)
			add(t, client, notes(1))
			clock.Store(new(day(2)))
			before := seqAt(t.Context(), client, day(2))
			clock.Store(&c.clock)
			if c.newOwner {
				check(t, owner.Close())
			}
			add(t, client, notes(1))
			if after := seqAt(t.Context(), client, day(2)); before != 1 || after != 1 {
				t.Errorf("the answer was seq %d, and is now seq %d", before, after)
			}
		})
	}
}

// actAsFirstRelease makes an owner answer as the first release does, which knows no
// operation after opExtend and seals no head. It calls seen with each request's operation.
func actAsFirstRelease(t *testing.T, l *Ledger, seen func(op byte)) {
	t.Helper()
	o := l.backend.(*owner)
	o.server.Close()
	o.server = must(socket.Listen(o.dir, socket.Name, func(request []byte) []byte {
		seen(request[0])
		switch {
		case request[0] > opExtend:
			return answer(o.store, []byte{0})
		case request[0] == opHead:
			reply := answer(o.store, request[:1])
			if reply[0] == statusOK {
				reply = reply[:len(reply)-1]
			}
			return reply
		}
		return answer(o.store, request)
	}))
}

func TestAReaderWaitsForACommitOfTheFirstRelease(t *testing.T) {
	commit, dir := newGate(), newDir(t)
	old := openAt(t, dir, using(byKind(1, func(*Event) { commit.pass() })))
	actAsFirstRelease(t, old, func(op byte) {
		if op == opAudit {
			close(commit.opened)
		}
	})
	reader := openAt(t, dir, Options{})
	commit.armed.Store(true)
	go func() { _, _ = old.Append(t.Context(), notes(1)) }()
	<-commit.reached
	if seq := must(reader.View(t.Context())).Head().Seq; seq != 1 {
		t.Errorf("the reader saw seq %d, without the commit in flight", seq)
		close(commit.opened)
	}
}
