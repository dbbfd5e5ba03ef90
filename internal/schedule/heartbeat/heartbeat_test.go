package heartbeat

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/sense/agenda"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
)

type desk struct {
	*testing.T
	db   *ansdb.DB
	dir  string
	zone *time.Location
}

func newDesk(t *testing.T) *desk { return &desk{t, storetest.Open(t), t.TempDir(), time.UTC} }

func day(n int) time.Time { return time.Date(2025, 3, n, 12, 0, 0, 0, time.UTC) }

func (d *desk) write(name, text string) {
	storetest.Check(d, os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o600))
}

func (d *desk) request(at time.Time, names ...string) Request {
	for i, name := range names {
		names[i] = filepath.Join(d.dir, name)
	}
	files, err := Read(names)
	storetest.Check(d, err)
	return Request{"finch", at, agenda.Calendar{Zone: d.zone, Days: 3}, files}
}

func (d *desk) beat(at time.Time, names ...string) *Beat {
	b, err := Record(d.Context(), d.db, d.request(at, names...))
	storetest.Check(d, err)
	return b
}

func (d *desk) see(n int, text string) *Beat {
	d.write("a.org", text)
	return d.beat(day(n), "a.org")
}

func TestATaskKeepsItsID(t *testing.T) {
	d := newDesk(t)
	d.see(1, "* TODO Call\n* TODO Call\n* TODO Pay [0/2]\n* TODO Old\n:ID: x\n* TODO Drop")
	if b := d.see(2, "\n\n* TODO Drop\n* TODO Pay [1/2]\n* TODO Call\n* TODO Call\n* TODO Old\n:ID: x"); b.Changes != (Counts{}) || b.Prompt != "" {
		t.Errorf("moved lines gave %+v", b)
	}
	if b := d.see(3, "* TODO Fresh\n* DONE Call\n* TODO Call\n* WAIT Pay\n* TODO New\n:ID: x"); b.Changes != (Counts{1, 3, 1}) {
		t.Errorf("%+v", b.Changes)
	}
	storetest.Want(t, d.db, "SELECT id, state, title FROM tasks", "1|DONE|Call", "2|TODO|Call", "3|WAIT|Pay", "4|TODO|New", "6|TODO|Fresh")
}

func TestOnlyAFileThatWasReadLosesTasks(t *testing.T) {
	d := newDesk(t)
	d.write("b.org", "* TODO B\nDEADLINE: <2025-01-01>")
	d.write("a.org", "* TODO A")
	d.beat(day(1), ".")
	d.beat(day(2), "a.org")
	d.write("b.org", "\x00")
	d.beat(day(3), ".")
	storetest.Check(t, os.Remove(filepath.Join(d.dir, "b.org")))
	if b := d.beat(day(4), "a.org", "b.org"); len(b.Overdue) != 1 || len(b.Problems) != 1 {
		t.Errorf("%+v", b)
	}
	d.beat(day(5), ".")
	storetest.Want(t, d.db, "SELECT title, valid_to FROM tasks FOR VALID_TIME ALL", "A|NULL", "B|2025-03-05T12:00:00Z")
}

// Whatever their order, each moment must show what the last beat by then saw of each file.
func TestBeatsInAnyOrder(t *testing.T) {
	const days = 60
	for seed := range uint64(4) {
		d, random := newDesk(t), rand.New(rand.NewPCG(seed, 0))
		files, titles := []string{"a.org", "b.org"}, []string{"x", "y"}
		var seen [days][2]*[2]string
		for _, n := range random.Perm(days) {
			f, states, text := random.IntN(2), [2]string{}, ""
			for i, title := range titles {
				if states[i] = []string{"", "TODO", "WAITING", "WAITING"}[random.IntN(4)]; states[i] != "" {
					text += fmt.Sprintf("* %s %s%d\n", states[i], title, f)
				}
			}
			seen[n][f] = &states
			d.write(files[f], text)
			d.beat(day(n), files[f])
		}
		view, err := d.db.View(t.Context())
		storetest.Check(t, err)
		reader, err := tasks.Open(view, view.Head().Seq)
		storetest.Check(t, err)
		var state [2][2]string
		for n := range days {
			var want []string
			for i, title := range titles {
				for f := range files {
					if seen[n][f] != nil {
						state[f] = *seen[n][f]
					}
					if state[f][i] != "" {
						want = append(want, fmt.Sprint(title, f, "|", state[f][i]))
					}
				}
			}
			from := " FROM tasks FOR VALID_TIME AS OF '" + day(n).Format(time.RFC3339) + "'"
			storetest.Want(t, d.db, "SELECT title, state"+from+" ORDER BY title", want...)
			list, err := reader.At("finch", day(n))
			storetest.Check(t, err)
			var waiting []string
			for _, task := range slices.DeleteFunc(list, func(t tasks.Task) bool { return t.State != "WAITING" }) {
				waiting = append(waiting, task.Title+"|"+task.Since.Format(time.RFC3339))
			}
			storetest.Want(t, d.db, "SELECT title, since"+from+" WHERE state = 'WAITING'", waiting...)
		}
		_, err = d.db.Verify(t.Context(), ledger.Deep())
		storetest.Check(t, err)
	}
}

func TestStalledSinceTheLedgerFirstSawIt(t *testing.T) {
	d := newDesk(t)
	d.see(10, "* WAITING a")
	view, err := d.db.View(t.Context())
	storetest.Check(t, err)
	if b := d.see(12, "* WAITING [#A] a"); len(b.Stalled) != 0 {
		t.Error("stalled after two days")
	}
	d.see(5, "* WAITING a")
	if b := d.see(13, "* WAITING a"); len(b.Stalled) != 1 || !b.Stalled[0].Since.Equal(day(5)) {
		t.Errorf("%+v", b.Stalled)
	}
	storetest.Want(t, d.db, "SELECT since FROM tasks FOR RECORD_TIME AS OF '"+view.RecordTime().Format(time.RFC3339Nano)+"'", "2025-03-10T12:00:00Z")
}

func TestMoreTasksThanABatchHasEvents(t *testing.T) {
	d := newDesk(t)
	d.see(1, strings.Repeat("* TODO same\n", ledger.MaxBatchEntries+1))
	storetest.Want(t, d.db, "SELECT count(*) FROM tasks", "10001")
}

func TestGroomingComesOnceANight(t *testing.T) {
	for zone, nights := range map[string][]string{"Europe/Helsinki": {"2025-03-29", "2025-10-25"}, "America/New_York": {"2025-03-09", "2025-11-02"}} {
		d := newDesk(t)
		d.zone, _ = time.LoadLocation(zone)
		d.write("a.org", "")
		var got []string
		for _, night := range nights {
			start, _ := time.Parse(time.DateOnly, night)
			for i := range 24 {
				if b := d.beat(start.Add(time.Duration(i)*time.Hour+map[bool]time.Duration{true: 12 * time.Hour}[zone[0] == 'E']), "a.org"); b.Grooming {
					got = append(got, b.At.Format("01-02 15Z07"))
				}
			}
		}
		if want := map[byte]string{'E': "[03-30 04+03 10-26 03+03]", 'A': "[03-09 03-04 11-02 03-05]"}[zone[0]]; fmt.Sprint(got) != want {
			t.Errorf("%s: %v", zone, got)
		}
	}
}

// alertTo sets a command that logs its input, and fails while a file "down" exists.
func (d *desk) alertTo() (lines func() int) {
	if _, err := exec.LookPath("/bin/sh"); err != nil || runtime.GOOS == "windows" {
		d.Skip("there is no sh")
	}
	command, _ := json.Marshal(`cd "$ANSDB_DIR" && test ! -e down && cat >> log`)
	entry, _, err := settings.Set("ans.alert.send", command)
	storetest.Check(d, err)
	_, err = d.db.Append(d.Context(), []ansdb.Entry{entry})
	storetest.Check(d, err)
	return func() int {
		text, _ := os.ReadFile(filepath.Join(d.dir, "log"))
		return strings.Count(string(text), "\n")
	}
}

func TestEachAlertIsDeliveredOnce(t *testing.T) {
	d := newDesk(t)
	lines := d.alertTo()
	step := func(n int, date string, want int) {
		t.Helper()
		storetest.Check(t, d.see(n, "* TODO Rent\nDEADLINE: <"+date+" +1w>").Deliver(t.Context(), d.db, d.dir, time.Minute))
		if lines() != want {
			t.Fatalf("%d alerts by day %d, want %d", lines(), n, want)
		}
	}
	d.write("down", "")
	step(8, "2025-03-10", 0)
	storetest.Check(t, os.Remove(filepath.Join(d.dir, "down")))
	step(9, "2025-03-10", 1)
	step(10, "2025-03-10", 1)
	step(11, "2025-03-10", 2)
	d.zone = time.FixedZone("", 3600)
	step(12, "2025-03-10", 2)
	step(15, "2025-03-17", 3)
}

func TestConcurrentBeats(t *testing.T) {
	d := newDesk(t)
	lines := d.alertTo()
	d.write("a.org", "* TODO a\nDEADLINE: <2025-01-01>")
	r := d.request(day(1).Add(-9*time.Hour), "a.org")
	var groomed atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			b, err := Record(t.Context(), d.db, r)
			if err == nil {
				err = b.Deliver(t.Context(), d.db, d.dir, time.Minute)
			}
			if err != nil {
				t.Error(err)
			} else if b.Grooming {
				groomed.Add(1)
			}
		})
	}
	if group.Wait(); groomed.Load() != 1 || lines() != 1 {
		t.Errorf("%d groomed, and %d alerts went out", groomed.Load(), lines())
	}
	storetest.Want(t, d.db, "SELECT kind, count(*) FROM events WHERE agent = 'finch' GROUP BY kind ORDER BY kind", "alert|1", "heartbeat|8", "tasks|1")
}
