package ledger

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/ansdb/ansdb/internal/index/revision"
)

// The roles of a process that is to be killed.
const (
	servingOwner  = "an owner that only serves"
	writingOwner  = "an owner that appends"
	erasingOwner  = "an owner that erases"
	writingClient = "a client that appends"
	// upgradingOwner starts from the first release's store.
	upgradingOwner = "an owner that rebuilds old indexes"
)

// killBatch is the size of every batch, so that a part of one shows.
const killBatch = 3

// TestMain lets a test start this binary as a victim.
func TestMain(m *testing.M) {
	if role := os.Getenv("LEDGER_TEST_VICTIM"); role != "" {
		beVictim(role, os.Args[1], os.Args[2], must(strconv.ParseInt(os.Args[3], 10, 64)))
	}
	m.Run()
}

// batchOf is a failing test run and a claim. It has no IDs, so only the retry token stands
// between it and a repeat.
func batchOf(subject string) (entries []Entry) {
	for _, i := range [killBatch]int{5, 6, 12} {
		line := sessionScript[i]
		entries = append(entries, Entry{Kind: line.kind, Agent: "finch", Session: subject, Subject: subject, Body: []byte(line.body)})
	}
	return entries
}

// reviseAndErase revises the batch that ends at last, and then erases it and leaves masked copies.
func reviseAndErase(ctx context.Context, l *Ledger, subject string, last uint64) {
	body := revision.Correction("thinking", []byte(`{"text":"All tests pass."}`))
	must(l.Append(revision.Allow(ctx), []Entry{{Kind: revision.Kind, Agent: "finch", Session: subject, Subject: revision.Subject(last), Body: []byte(body)}}))
	fmt.Println("erasing", subject)
	must(l.Erase(ctx, Erasure{Seqs: []uint64{last - 2, last - 1, last}, Reason: "a test", Mask: maskAll}))
	fmt.Println("erased", subject)
}

// beVictim works until it is killed, and prints what has been acknowledged. An owner
// asks to be killed at its nth write, where it waits if n is even.
func beVictim(role, dir, name string, nth int64) {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1) // The test has gone.
	}()
	var (
		ctx, at  = context.Background(), must(newSite(dir, productIndexes()))
		writes   atomic.Int64
		counting atomic.Bool
	)
	at.fs = errorfs.Wrap(at.fs, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if strings.Contains(op.Path, stagingName) {
			counting.Store(true)
		}
		if op.Kind.ReadOrWrite() == errorfs.OpIsWrite && counting.Load() && writes.Add(1) == nth {
			if fmt.Println("now"); nth%2 == 0 {
				select {}
			}
		}
		return nil
	}))
	l := must(open(ctx, at, MustExist))
	counting.Store(role != erasingOwner)
	fmt.Println("open")
	if role == servingOwner {
		must(0, l.Serve(ctx, 0))
	}
	for i := int64(0); ; i++ {
		subject := fmt.Sprint(name, "-", i)
		result := must(l.Append(ctx, batchOf(subject)))
		fmt.Println("appended", subject)
		if role == erasingOwner && i == 0 {
			reviseAndErase(ctx, l, subject, result.Head.Seq)
		}
		if role == upgradingOwner {
			must(0, readIndexes(ctx, l))
		}
		// After an erasure another process may own the store, and do all the writing.
		if role == erasingOwner || role == writingClient && i == nth/8 {
			fmt.Println("now")
		}
	}
}

// crowd is what the processes that share one store have been told.
type crowd struct {
	dir string
	// inherited are the events that the store began with.
	inherited []Event
	mu        sync.Mutex
	// told has the last word on each batch: appended, erasing or erased.
	told map[string]string
}

func (m *crowd) tell(subject, word string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.told[subject] = word
}

// round kills one victim among three clients. It reports whether an erasure was under way.
func (m *crowd) round(t *testing.T, role, name string, nth int) (midErasure bool) {
	if role == writingClient {
		owner := openAt(t, m.dir, productIndexes())
		defer func() { check(t, owner.Close()) }()
	}
	victim := exec.CommandContext(t.Context(), os.Args[0], m.dir, name, strconv.Itoa(nth))
	victim.Env, victim.Stderr = append(os.Environ(), "LEDGER_TEST_VICTIM="+role), os.Stderr
	must(victim.StdinPipe())
	lines := bufio.NewScanner(must(victim.StdoutPipe()))
	check(t, victim.Start())
	var (
		clients sync.WaitGroup
		dead    atomic.Bool
		killed  bool
	)
	for lines.Scan() {
		switch word, subject, _ := strings.Cut(lines.Text(), " "); word {
		case "open":
			for c := range 3 {
				clients.Go(func() { m.client(t, fmt.Sprint(name, "-client", c), &dead) })
			}
		case "now":
			if !killed {
				killed = victim.Process.Kill() == nil
			}
		default:
			m.tell(subject, word)
			midErasure = word == "erasing"
		}
	}
	if err := victim.Wait(); !killed || err == nil || victim.ProcessState.ExitCode() > 1 {
		t.Errorf("%s ended by itself: %v", role, err)
	}
	dead.Store(true)
	clients.Wait()
	return midErasure
}

// client appends and reads until some time after the kill.
func (m *crowd) client(t *testing.T, name string, dead *atomic.Bool) {
	l, err := Open(t.Context(), m.dir, productIndexes())
	for i, left := 0, 2; err == nil && left > 0; i++ {
		if dead.Load() {
			left--
		}
		var (
			subject = fmt.Sprint(name, "-", i)
			result  Result
			view    *View
		)
		if result, err = l.Append(t.Context(), batchOf(subject)); err == nil {
			m.tell(subject, "appended")
			view, err = l.View(t.Context())
		}
		if err == nil {
			if e, err := view.Event(result.Head.Seq, Whole); err != nil || e.Subject != subject || result.Appended != killBatch {
				t.Errorf("%s: got %+v, and on reading it back %v", subject, result, err)
			}
		}
	}
	if err != nil {
		t.Errorf("%s: %v", name, err)
	}
	if l != nil {
		if err := l.Close(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func (m *crowd) check(t *testing.T) {
	l := openAt(t, m.dir, productIndexes())
	check(t, checkIndexes(t.Context(), l))
	events := allEvents(t, l)
	if last := len(m.inherited); last > 0 && (len(events) < last || events[last-1].Hash != m.inherited[last-1].Hash) {
		t.Fatalf("the store's %d events don't begin with the %d that it had", len(events), last)
	}
	stored, erased, standing := map[string]int{}, map[string]int{}, map[string]int{}
	for _, e := range events[len(m.inherited):] {
		switch {
		case e.Kind == revision.Kind && !e.Erased:
			standing[e.Session]++
		case e.Kind != revision.Kind && e.Kind != kindErase:
			stored[e.Subject]++
			if e.Erased {
				erased[e.Subject]++
			}
		}
	}
	for subject, n := range stored {
		gone, revisions, word := erased[subject], standing[subject], m.told[subject]
		// An erasure takes the one revision along, and adds a masked copy of each event.
		untouched := gone == 0 && (word == "erasing" && revisions == 1 || !strings.HasPrefix(word, "eras") && revisions <= 1)
		masked := gone == killBatch && revisions == killBatch && strings.HasPrefix(word, "eras")
		if n != killBatch || !untouched && !masked {
			t.Errorf("the batch %s (%s) has %d events, of which %d are erased, and %d revisions stand", subject, word, n, gone, revisions)
		}
	}
	for subject := range m.told {
		if stored[subject] == 0 {
			t.Errorf("the batch %s was acknowledged, and is lost", subject)
		}
	}
	if l.site.has(stagingName) || l.site.has(successorName) {
		t.Error("an erasure's copy was left behind")
	}
	check(t, l.Close())
}

func TestAKillLosesAndRepeatsNothing(t *testing.T) {
	var (
		roles                    = []string{servingOwner, erasingOwner, writingOwner, erasingOwner, writingClient}
		random, kills            = seeded(2), share(5, 100)
		midErasure, acknowledged int
	)
	for first := 0; first < kills && !t.Failed(); first += 10 {
		m := &crowd{dir: newDir(t), told: map[string]string{}}
		check(t, openAt(t, m.dir, productIndexes()).Close())
		for i := first; i < min(first+10, kills) && !t.Failed(); i++ {
			nth := 1 + random.IntN(100)
			if i == 1 {
				nth = 20 // This one is sure to be in the middle of its copy.
			}
			if m.round(t, roles[i%len(roles)], fmt.Sprint("round", i), nth) {
				midErasure++
			}
		}
		m.check(t)
		acknowledged += len(m.told)
	}
	t.Logf("%d kills, %d of them during an erasure, among %d acknowledged appends", kills, midErasure, acknowledged)
	if midErasure == 0 {
		t.Error("no kill came during an erasure")
	}
}

func TestAKillLosesNothingOfAnUpgrade(t *testing.T) {
	random, kills, acknowledged := seeded(3), share(2, 30), 0
	for i := 0; i < kills && !t.Failed(); i++ {
		m := &crowd{dir: newDir(t), inherited: firstReleaseEvents(), told: map[string]string{}}
		check(t, os.CopyFS(m.dir, os.DirFS(firstRelease+"/store")))
		m.round(t, upgradingOwner, "upgrade", 1+random.IntN(80))
		m.check(t)
		acknowledged += len(m.told)
	}
	t.Logf("%d kills, among %d acknowledged appends", kills, acknowledged)
}
