package format_test

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
)

// log is a Sink that writes down what it is told.
type log struct {
	format.Sink
	lines []string
}

func (l *log) Damaged(line int, reason string) {
	l.lines = append(l.lines, fmt.Sprint(line, "! ", reason))
}
func (l *log) Unfinished(line int)        { l.lines = append(l.lines, fmt.Sprint(line, " unfinished")) }
func (*log) IDs(string) ([]string, error) { return nil, nil }

func (*log) Times(string) (map[string]time.Time, error) { return nil, nil }

// wantRecords reads records that start with "id", and checks how each report starts.
func wantRecords(t *testing.T, in io.Reader, want ...string) {
	t.Helper()
	l := &log{}
	err := format.Records{
		Sink: l, Opening: []string{`{"id"`},
		Whole: func(v rawjson.Value) bool { return v.Get("part") == nil },
		Visit: func(v rawjson.Value, line int) error {
			l.lines = append(l.lines, fmt.Sprint(line, "=", v.Get("id").Display()))
			return nil
		},
	}.Read(format.Source{Text: bufio.NewReaderSize(in, 1<<20)})
	same := err == nil && len(l.lines) == len(want)
	for i := 0; same && i < len(want); i++ {
		same = strings.HasPrefix(l.lines[i], want[i])
	}
	if !same {
		t.Errorf("got %q, %v; want %q", l.lines, err, want)
	}
}

func TestDamageCostsOnlyItself(t *testing.T) {
	const a, b = `{"id":"a"}`, `{"id":"b"}`
	for name, c := range map[string][]string{
		"blank lines":            {a + "\r\n\r\n" + b, "1=a", "3=b"},
		"two on a line":          {a + b + " " + a + "\n", "1=a", "1=b", "1=a"},
		"no object":              {"[1]\nwords\n" + a, "1! it is an array", "2! invalid JSON", "3=a"},
		"NULs between":           {a + "\x00\x00\x00" + b + "\n", "1=a", "1=b", "1! it has a run of NUL"},
		"NULs cut one":           {`{"id":"x` + "\x00\x00" + b + "\n", "1=b", "1! it has a run of NUL"},
		"NULs at the end":        {a + "\n\x00\x00", "1=a", "2! it has a run of NUL"},
		"cut in the middle":      {`{"id":"x` + "\n" + b, "1! invalid JSON: it ends", "2=b"},
		"written after a cut":    {`{"id":"x","t":"ab` + b, "1=b", "1! invalid JSON"},
		"a part is no record":    {`{"id":"x","v":{"id":"y","part":1}` + "\n", "1! invalid JSON"},
		"bad bytes":              {"{\"id\":\"a\xff\"}\n", "1=a\uFFFD", "1! it has bytes that are not UTF-8"},
		"too deep":               {`{"id":` + strings.Repeat("[", 1000), "1! JSON is nested deeper"},
		"half written":           {a + "\n" + b + `{"id":"é`[:8], "1=a", "2=b", "2 unfinished"},
		"half written, quoting":  {`{"id":"x","quotes": ` + b, "1 unfinished"},
		"rubbish on a last line": {a + "\nwords", "1=a", "2! invalid JSON"},
	} {
		t.Run(name, func(t *testing.T) { wantRecords(t, strings.NewReader(c[0]), c[1:]...) })
	}
}

func TestALineOverTheLimit(t *testing.T) {
	long := strings.NewReader(strings.Repeat("x", ledger.MaxBodyBytes+1))
	wantRecords(t, io.MultiReader(long, strings.NewReader("\n{\"id\":1}")), "1! the line is over the limit of 64 MiB", "2=1")
}

func TestCutCompressionKeepsWhatCameBefore(t *testing.T) {
	wantRecords(t, io.MultiReader(strings.NewReader("{\"id\":1}\n{"), iotest.ErrReader(textio.ErrCompression)), "1=1", "2! the compressed data")
}

// Stores hold these ids, so a change would make every import add its records again.
func TestContentIDsNeverChange(t *testing.T) {
	var ids format.ContentIDs
	got := fmt.Sprintln(ids.Next([]byte("abc")), ids.Next(nil), ids.Next([]byte("abc")))
	if got != "0961c7516ae5cdf6180a8b125040ce0b#1 e3b0c44298fc1c149afbf4c8996fb924#1 0961c7516ae5cdf6180a8b125040ce0b#2\n" {
		t.Error(got)
	}
}
