package ledger

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

// relink recomputes the hashes of events from the first on, as a forger would.
func relink(events []Event) string {
	var (
		out  []byte
		prev Hash
	)
	for i := range events {
		e := &events[i]
		if e.Prev = prev; !e.Erased {
			e.digest = digestOf(&e.salt, e.Body)
		}
		e.Hash = e.leafHash()
		prev, out = e.Hash, e.appendExport(out)
	}
	return string(out)
}

func verifyText(t *testing.T, export string) error {
	_, err := VerifyExport(t.Context(), strings.NewReader(export))
	return err
}

func TestTheWorkedExampleInFormatMD(t *testing.T) {
	events := []Event{{
		Seq: 1, RecordTime: time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC), ValidFrom: time.Date(2025, 3, 1, 11, 59, 58, 500000000, time.UTC),
		Kind: "observation", Agent: "finch", Session: "s1", Body: []byte(`{"text":"hi"}`),
		salt: salt{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
	}}
	line := relink(events)
	document := string(must(os.ReadFile("../FORMAT.md")))
	_, rest, _ := strings.Cut(document, "```leaf\n")
	block, _, _ := strings.Cut(rest, "```")
	var leaf string
	for row := range strings.Lines(block) {
		leaf += strings.Fields(row)[0]
	}
	if want := hex.EncodeToString(events[0].appendLeaf(nil)); leaf != want || !strings.Contains(document, strings.TrimSpace(line)) {
		t.Errorf("FORMAT.md should have the leaf %s and the line %s", want, line)
	}
}

func TestRestoreRebuildsTheSameLedger(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	add(t, l, []Entry{{Kind: "x", ID: "once", Subject: "\"\n<类>", RecordTime: day(1), ValidTo: day(9), Body: []byte(`"\ud83d"`)}}, Backfill())
	add(t, l, notes(9000))
	export, dir := exported(t, l), newDir(t)
	must(Restore(t.Context(), dir, strings.NewReader(export), Options{}))
	restored := openAt(t, dir, Options{Access: MustExist})
	if exported(t, restored) != export || add(t, restored, []Entry{{Kind: "x", ID: "once"}}).Duplicates != 1 {
		t.Error("the restored store differs")
	}
	_, err := Restore(t.Context(), dir, strings.NewReader(export), Options{})
	wantError(t, err, "already a store")

	dir = newDir(t)
	_, err = Restore(t.Context(), dir, strings.NewReader(strings.Replace(export, "note 8999", "note 0", 1)), Options{})
	if wantBrokenAt(t, err, 9001); !errors.Is(func() error { _, err := os.Stat(dir); return err }(), os.ErrNotExist) {
		t.Error("a failed restore left its folder")
	}
}

func TestTheLargestEventSurvivesExportAndRestore(t *testing.T) {
	if testing.Short() {
		t.Skip("it moves 64 MiB several times")
	}
	l := openAt(t, newDir(t), Options{})
	header := strings.Repeat("\x01", MaxHeaderBytes)
	body := []byte(strings.Repeat("[", 1000) + `"` + strings.Repeat("x", MaxBodyBytes-2002) + `"` + strings.Repeat("]", 1000))
	head := add(t, l, []Entry{{Kind: header, Agent: header, Session: header, Subject: header, ID: header, Body: body}}).Head
	if got := must(Restore(t.Context(), newDir(t), strings.NewReader(exported(t, l)), Options{})).Head; got != head {
		t.Errorf("the restored head is %v", got)
	}
	wantError(t, Entry{Kind: "x", Body: bytes.Replace(body, []byte("x"), []byte("xx"), 1)}.Validate(), "limit of 64 MiB")
}

func TestEveryChangedByteOfAnExportIsLocated(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	add(t, l, notes(1))
	add(t, l, []Entry{{Kind: "x", Session: "s", Subject: "u", ID: "i", ValidFrom: day(1), ValidTo: day(2)}, {Kind: "y"}})
	export := exported(t, l)
	start := strings.Index(export, "\n") + 1
	for i := start; export[i-1] != '\n' || i == start; i++ {
		changed := []byte(export)
		changed[i] ^= 1
		wantBrokenAt(t, verifyText(t, string(changed)), 2)
	}
}

func TestForgedExportsAreLocated(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	add(t, l, notes(3))
	add(t, l, notes(2))
	lines := strings.SplitAfter(exported(t, l), "\n")
	join := func(order ...int) (text string) {
		for _, i := range order {
			text += lines[i-1]
		}
		return text
	}
	forge := func(edit func([]Event)) string {
		events := allEvents(t, l)
		edit(events)
		return relink(events)
	}
	erase := func(e *Event) { e.Erased, e.Body, e.salt = true, nil, salt{} }
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	must(zipper.Write([]byte(join(1, 2, 3))))
	check(t, zipper.Flush())
	for name, c := range map[string]struct {
		export string
		seq    uint64
	}{
		"dropped":      {join(1, 3, 4, 5), 2},
		"no genesis":   {join(2, 3), 1},
		"swapped":      {join(1, 2, 4, 3, 5), 3},
		"repeated":     {join(1, 2, 3, 3), 4},
		"mid-batch":    {join(1, 2, 3, 4), 5},
		"cut line":     {join(1, 2, 3) + lines[3][:50], 4},
		"cut gzip":     {zipped.String(), 4},
		"second body":  {join(1) + strings.Replace(lines[1], `"v":1`, `"v":1,"body":0`, 1), 2},
		"extra key":    {join(1) + strings.Replace(lines[1], `"v":1`, `"v":1,"note":0`, 1), 2},
		"spliced":      {strings.SplitAfter(forge(func(e []Event) { e[0].Agent = "x" }), "\n")[0] + join(2, 3), 2},
		"time":         {forge(func(e []Event) { e[3].RecordTime = t0 }), 4},
		"dropped body": {forge(func(e []Event) { erase(&e[1]) }), 2},
		"erase before": {forge(func(e []Event) { e[0].Kind, e[0].Body = kindErase, []byte(`{"targets":[{"seq":2}]}`); erase(&e[1]) }), 2},
	} {
		t.Run(name, func(t *testing.T) { wantBrokenAt(t, verifyText(t, c.export), c.seq) })
	}
	wantError(t, verifyText(t, strings.Replace(lines[0], `"v":1`, `"v":2`, 1)), "the export has format 2")

	erased := forge(func(e []Event) { e[4].Kind, e[4].Body = kindErase, []byte(`{"targets":[{"seq":2}]}`); erase(&e[1]) })
	dir := newDir(t)
	must(Restore(t.Context(), dir, strings.NewReader(erased), Options{}))
	if restored := openAt(t, dir, Options{}); exported(t, restored) != erased || !allEvents(t, restored)[1].Erased {
		t.Error("an erasure didn't survive restoring")
	}
}
