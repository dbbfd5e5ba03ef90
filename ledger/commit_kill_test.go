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
)

// The roles of a process that is to be killed.
const (
	servingOwner  = "an owner that only serves"
	writingOwner  = "an owner that appends"
	erasingOwner  = "an owner that erases"
	writingClient = "a client that appends"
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

// batchOf has no IDs, so only the retry token stands between it and a repeat.
func batchOf(subject string) []Entry {
	entries := notes(killBatch)
	for i := range entries {
		entries[i].Subject = subject
	}
	return entries
}

// beVictim works until it is killed, and prints what has been acknowledged. An owner
// asks to be killed at its nth write, where it waits if n is even.
func beVictim(role, dir, name string, nth int64) {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1) // The test has gone.
	}()
	var (
		ctx, at  = context.Background(), must(newSite(dir, twoIndexes()))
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
			fmt.Println("erasing", subject)
			must(l.Erase(ctx, Erasure{Seqs: []uint64{result.Head.Seq - 2, result.Head.Seq - 1, result.Head.Seq}, Reason: "a test"}))
			fmt.Println("erased", subject)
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
	mu  sync.Mutex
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
		owner := openAt(t, m.dir, twoIndexes())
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
	l, err := Open(t.Context(), m.dir, twoIndexes())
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
	l := openAt(t, m.dir, twoIndexes())
	wantDeep(t, l)
	stored, erased := map[string]int{}, map[string]int{}
	for _, e := range allEvents(t, l) {
		if e.Kind != kindErase {
			stored[e.Subject]++
		}
		if e.Erased {
			erased[e.Subject]++
		}
	}
	for subject, n := range stored {
		gone, word := erased[subject], m.told[subject]
		if whole := gone == 0 && word != "erased" || gone == killBatch && strings.HasPrefix(word, "eras"); n != killBatch || !whole {
			t.Errorf("the batch %s (%s) has %d events, of which %d are erased", subject, word, n, gone)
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
		check(t, openAt(t, m.dir, twoIndexes()).Close())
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
