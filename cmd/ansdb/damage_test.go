package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/spool"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
)

// faultShare picks how many faults a test makes: all of them with ANSDB_FAULTS=all.
func faultShare(quick, all int) int {
	if os.Getenv("ANSDB_FAULTS") == "all" {
		return all
	}
	return quick
}

// faultRandom returns a test's random numbers, which ANSDB_FAULT_SEED changes.
func faultRandom() *rand.Rand {
	seed, _ := strconv.ParseUint(os.Getenv("ANSDB_FAULT_SEED"), 10, 64)
	return rand.New(rand.NewPCG(seed, 0))
}

// folder has the contents of a store's files, by their paths within it.
type folder map[string]string

func readFolder(t *testing.T, dir string) folder {
	files := folder{}
	storetest.Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(data)
		}
		return err
	}))
	return files
}

func (f folder) write(t *testing.T, dir string) {
	for name, data := range f {
		storetest.Check(t, os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o700))
		storetest.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(data), 0o600))
	}
}

// specimen is a closed store, with what it must go on saying.
type specimen struct {
	files       folder
	export, key string
	head        ledger.Head
}

func noteEntries(from, n int) (entries []ansdb.Entry) {
	for i := from; i < from+n; i++ {
		entries = append(entries, ansdb.Entry{
			Kind: "note", Agent: "finch", Session: fmt.Sprint("s", i%7), ID: fmt.Sprint("n", i),
			ValidFrom: time.Date(2025, 3, 1, 0, 0, i, 0, time.UTC), Body: fmt.Appendf(nil, `{"text":"note %d"}`, i),
		})
	}
	return entries
}

// firstRelease is the first release's frozen store, which no later one has opened yet.
func firstRelease(t *testing.T) specimen {
	export := readFolder(t, "../../fixtures/format1")["export.jsonl"]
	report, err := ledger.VerifyExport(t.Context(), strings.NewReader(export))
	storetest.Check(t, err)
	files := readFolder(t, "../../fixtures/format1/store")
	files["LOCK"], files["db/LOCK"] = "", "" // The fixture leaves these out.
	return specimen{files: files, export: export, head: report.Head}
}

// specimens makes a store with events in tables and in its WAL, the same with a spool, and a
// replica. They begin with a frozen export, which has revisions and feeds every index.
func specimens(t *testing.T) (plain, spooled, replica specimen) {
	dir := filepath.Join(t.TempDir(), "store")
	_, err := ansdb.Restore(t.Context(), dir, strings.NewReader(readFolder(t, "../../fixtures/release2")["export.jsonl"]))
	storetest.Check(t, err)
	var (
		export     bytes.Buffer
		checkpoint ledger.Checkpoint
	)
	for i, n := range []int{200, 50, 50} {
		db, err := ansdb.Open(t.Context(), dir)
		storetest.Check(t, err)
		for batch := range slices.Chunk(noteEntries(1000*i, n), n/2) {
			_, err = db.Append(t.Context(), batch)
			storetest.Check(t, err)
		}
		checkpoint, err = db.Anchor(t.Context(), "")
		storetest.Check(t, err)
		export.Reset()
		plain.head, err = db.Export(t.Context(), &export)
		storetest.Check(t, errors.Join(err, db.Close()))
	}
	folder{"cache/imported.json": fmt.Sprintf(`{"version":1,"seq":%d,"hash":"%s","files":{}}`, plain.head.Seq, plain.head.Hash)}.write(t, dir)
	plain.files, plain.export, plain.key = readFolder(t, dir), export.String(), checkpoint.Key
	spooled, replica = plain, plain
	storetest.Check(t, spool.Put(dir, noteEntries(5000, 3)))
	spooled.files = readFolder(t, dir)

	dir = filepath.Join(t.TempDir(), "replica")
	db, err := ansdb.Open(t.Context(), dir)
	storetest.Check(t, err)
	_, err = db.Follow(t.Context(), checkpoint.Signed, checkpoint.Key, bytes.NewReader(export.Bytes()))
	storetest.Check(t, errors.Join(err, db.Close()))
	replica.files = readFolder(t, dir)
	return plain, spooled, replica
}

// patient is a damaged copy of a specimen.
type patient struct {
	specimen
	t         *testing.T
	home, dir string
	victim    string
}

// run runs a command that must end with one of codes, and returns all that it printed.
func (p *patient) run(codes []int, args ...string) (output string, code int) {
	p.t.Helper()
	command := exec.CommandContext(p.t.Context(), "ansdb", args...)
	command.Dir = p.home
	command.Env = append(os.Environ(), "HOME="+p.home, "ANSDB_DIR="+p.dir, "ANSDB_SIGNING_KEY=", "ANSDB_NO_SERVE=1", "GORACE=atexit_sleep_ms=0")
	printed, err := command.CombinedOutput()
	if code = command.ProcessState.ExitCode(); !slices.Contains(codes, code) || bytes.Contains(printed, []byte("goroutine ")) {
		p.t.Fatalf("ansdb %v: %v\n%.2000s", args, err, printed)
	}
	return string(printed), code
}

var succeeds, mayFindDamage = []int{0}, []int{0, 3}

func (p *patient) want(output, text string) {
	p.t.Helper()
	if !strings.Contains(output, text) {
		p.t.Fatalf("%q is missing from:\n%.2000s", text, output)
	}
}

// treatDatabase follows the advice of verify, and says what came of it.
func (p *patient) treatDatabase() string {
	before := readFolder(p.t, p.dir)
	advice, code := p.run(mayFindDamage, "verify")
	if code == 0 {
		p.want(advice, p.head.Hash.String())
		p.wantUsable()
		return "harmless"
	}
	p.want(advice, "ansdb restore")
	p.run(mayFindDamage, "export", "saved.jsonl")
	after := readFolder(p.t, p.dir)
	if !maps.Equal(before, after) {
		p.t.Fatalf("the files were changed after:\n%s", advice)
	}
	saved, err := os.ReadFile(filepath.Join(p.home, "saved.jsonl"))
	storetest.Check(p.t, err)
	// A salvage ends with an erase event of its own if the damage took the real one.
	if lines := slices.Collect(bytes.Lines(saved)); len(lines) > 0 && bytes.Contains(lines[len(lines)-1], []byte("was salvaged")) {
		saved = bytes.Join(lines[:len(lines)-1], nil)
	}
	holdsEvents := strings.HasSuffix(p.victim, ".sst") || strings.HasSuffix(p.victim, ".log")
	if !strings.HasPrefix(p.export, string(saved)) || !holdsEvents && len(saved) != len(p.export) {
		p.t.Fatalf("%d bytes were saved of %d, or other ones, after:\n%s", len(saved), len(p.export), advice)
	}
	if strings.Contains(advice, "ansdb replay") {
		if _, code := p.run(mayFindDamage, "replay"); code == 0 {
			verdict, _ := p.run(succeeds, "verify")
			p.want(verdict, p.head.Hash.String())
			p.wantUsable()
			return "mended by replay"
		}
	}
	p.dir = filepath.Join(p.home, "restored")
	p.run(succeeds, "restore", "saved.jsonl")
	p.wantUsable()
	if len(saved) == len(p.export) {
		return "restored whole"
	} else if strings.Contains(advice, "the log is whole") {
		p.t.Fatalf("events were lost after:\n%s", advice)
	}
	return "restored up to the damage"
}

func (p *patient) wantUsable() {
	folder{"one.jsonl": `{"kind":"message","agent":"finch","id":"one more","body":{"text":"Recovered."}}`}.write(p.t, p.home)
	p.run(succeeds, "append", "one.jsonl")
	// A search has the trail and the deferred index catch up, or rebuilds them in an old store.
	found, _ := p.run(succeeds, "search", "recovered")
	p.want(found, "Recovered")
	p.run(succeeds, "verify", "--deep")
}

// treatSigning is for the files that only signing and pulling read.
func (p *patient) treatSigning() string {
	verdict, _ := p.run(succeeds, "verify")
	p.want(verdict, p.head.Hash.String())
	before := readFolder(p.t, p.dir)
	advice, code := p.run([]int{0, 1, 3}, "anchor")
	if code == 1 && p.victim != "REPLICA" {
		p.t.Fatalf("damage gave the exit code 1:\n%s", advice)
	} else if code == 0 {
		if _, err := ledger.OpenCheckpoint([]byte(advice), p.key); err == nil {
			return "harmless"
		} else if _, kept := before[p.victim]; kept || p.victim != "REPLICA" {
			p.t.Fatalf("a damaged file led to a wrong checkpoint: %v", err)
		}
		return "a new key"
	}
	if !maps.Equal(before, readFolder(p.t, p.dir)) {
		p.t.Fatalf("the files were changed after:\n%s", advice)
	}
	if p.victim != "REPLICA" {
		p.want(advice, p.victim)
		p.want(advice, " away")
		for _, name := range []string{p.victim, "signing.key.last"} {
			storetest.Check(p.t, os.RemoveAll(filepath.Join(p.dir, name)))
		}
		p.run(succeeds, "anchor")
	}
	return "signing refused"
}

// treatSpool asks less, since what is spooled has no hash yet.
func (p *patient) treatSpool() string {
	warning, _ := p.run(succeeds, "verify")
	export, _ := p.run(succeeds, "export")
	p.want(export, p.export)
	if _, err := os.Stat(filepath.Join(p.dir, p.victim+".bad")); err != nil {
		return "spool taken in as it was"
	}
	p.want(warning, "set aside")
	return "spool set aside"
}

// harm spoils a file's contents, or returns false to delete it.
type harm struct {
	name  string
	times int
	spoil func(data []byte, random *rand.Rand) ([]byte, bool)
}

var harms = []harm{
	{"flipped", 10, func(data []byte, random *rand.Rand) ([]byte, bool) {
		data[random.IntN(len(data))] ^= 1 << random.IntN(8)
		return data, true
	}},
	{"cut", 3, func(data []byte, random *rand.Rand) ([]byte, bool) { return data[:random.IntN(len(data))], true }},
	{"emptied", 1, func([]byte, *rand.Rand) ([]byte, bool) { return nil, true }},
	{"deleted", 1, func([]byte, *rand.Rand) ([]byte, bool) { return nil, false }},
}

// ward damages copies of specimens, and counts what comes of it.
type ward struct {
	random   *rand.Rand
	cases    int
	outcomes map[string]int
}

// harmEach does each harm to a file, at most so many times. The quick share is one flip.
func (w *ward) harmEach(t *testing.T, s specimen, name string, most int) {
	for _, h := range harms[:faultShare(1, len(harms))] {
		if s.files[name] == "" && h.name != "deleted" {
			continue
		}
		for range faultShare(1, min(h.times, most)) {
			w.harm(t, s, name, h)
		}
	}
}

func (w *ward) harm(t *testing.T, s specimen, name string, h harm) {
	files := maps.Clone(s.files)
	data, kept := h.spoil([]byte(files[name]), w.random)
	files[name] = string(data)
	if !kept {
		delete(files, name)
	}
	w.cases++
	t.Run(path.Base(name)+" "+h.name, func(t *testing.T) {
		p := &patient{specimen: s, t: t, home: t.TempDir(), victim: name}
		p.dir = filepath.Join(p.home, "store")
		files.write(t, p.dir)
		switch {
		case strings.HasPrefix(name, spool.Folder):
			w.outcomes[p.treatSpool()]++
		case strings.HasPrefix(name, "signing.key"), name == "REPLICA":
			w.outcomes[p.treatSigning()]++
		default:
			w.outcomes[p.treatDatabase()]++
		}
	})
}

func (w *ward) report(t *testing.T, files int) {
	t.Logf("%d harms to %d files: %v", w.cases, files, w.outcomes)
	if w.outcomes["restored whole"]+w.outcomes["restored up to the damage"] == 0 {
		t.Error("no harm was caught")
	}
}

// lastOfEach returns, for each pattern, the last of the names that match it.
func lastOfEach(t *testing.T, names []string, patterns ...string) (last []string) {
	for _, pattern := range patterns {
		matches := slices.DeleteFunc(slices.Clone(names), func(name string) bool { found, _ := path.Match(pattern, name); return !found })
		if len(matches) == 0 {
			t.Fatalf("the stores have no %s", pattern)
		}
		last = append(last, matches[len(matches)-1])
	}
	return last
}

func TestADamagedFileIsHarmlessOrSaysHowToRecover(t *testing.T) {
	plain, spooled, replica := specimens(t)
	victims := map[string]specimen{"REPLICA": replica}
	for name := range spooled.files {
		victims[name] = plain
		if strings.HasPrefix(name, spool.Folder) {
			victims[name] = spooled
		}
	}
	names := slices.Sorted(maps.Keys(victims))
	sorts := lastOfEach(t, names, "db/*.log", "db/*.sst", "db/MANIFEST-*", "HEAD", "signing.key", "spool/*",
		"signing.key.last", "db/OPTIONS-*", "db/marker.*", "LOCK", "REPLICA", "cache/*")
	if os.Getenv("ANSDB_FAULTS") != "all" {
		names = sorts[:6]
	}
	w := &ward{random: faultRandom(), outcomes: map[string]int{}}
	for _, name := range names {
		w.harmEach(t, victims[name], name, 10)
	}
	w.report(t, len(names))
}

func TestADamagedFileOfTheFirstReleaseIsHarmlessOrSaysHowToRecover(t *testing.T) {
	old := firstRelease(t)
	names := slices.Sorted(maps.Keys(old.files))
	if os.Getenv("ANSDB_FAULTS") != "all" {
		names = lastOfEach(t, names, "db/*.log", "db/*.sst")
	}
	w := &ward{random: faultRandom(), outcomes: map[string]int{}}
	for _, name := range names {
		w.harmEach(t, old, name, 2)
	}
	w.report(t, len(names))
}
