package intake_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/intake"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
)

const note = `{"kind":"note"}` + "\n"

func appendFrom(t *testing.T, db *ansdb.DB, in io.Reader, options intake.Options) (intake.Summary, error) {
	options.Name, options.Zone = "in", time.FixedZone("", 2*3600)
	return intake.Append(t.Context(), in, func() (*ansdb.DB, error) { return db, nil }, options)
}

func appendText(t *testing.T, db *ansdb.DB, text string, options intake.Options) (intake.Summary, error) {
	return appendFrom(t, db, strings.NewReader(text), options)
}

// wantError checks that the error has each of the parts, which … separates.
func wantError(t *testing.T, err error, parts string) {
	t.Helper()
	for part := range strings.SplitSeq(parts, "…") {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v\nwant %s", err, parts)
			return
		}
	}
}

func TestLayoutsReadTheSame(t *testing.T) {
	const a, b = `{"kind":"a","id":"1","body":{"t":"} \\\" {"}}`, `{"kind":"b","id":"2","body":[{}]}`
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := io.WriteString(packer, a+"\n"+b)
	storetest.Check(t, errors.Join(err, packer.Close()))
	db := storetest.With(t, a+"\n"+b+"\n")
	storetest.Want(t, db, "SELECT kind, body FROM events", `a|{"t":"} \\\" {"}`, "b|[{}]")

	for name, text := range map[string]string{
		"one line":          a + b,
		"BOMs and CRLF":     "\uFEFF" + a + "\r\n\r\n\uFEFF" + b + "\r\n",
		"UTF-16":            "\xff\xfe" + strings.Join(strings.Split(a+"\n"+b, ""), "\x00") + "\x00",
		"gzip":              packed.String(),
		"array":             "[" + a + "," + b + "]",
		"array in lines":    "[\n" + a + ",\n" + b + "\n]\n",
		"arrays joined":     "[" + a + "]\n[]\n[" + b + "]",
		"indented":          a + "\n{\n  \"kind\": \"b\",\n  \"id\": \"2\",\n  \"body\": [\n{}\n]\n}\n",
		"wrapped by hand":   a + "\n{\"kind\": \"b\", \"id\": \"2\",\n \"body\": [\n   {}]}\n",
		"nulls and repeats": a + `{"kind":"x","kind":"b","id":"2","agent":null,"valid_to":null,"body":[{}]}`,
	} {
		// An event with the same id is a duplicate only if its content is the same.
		if got, err := appendFrom(t, db, iotest.OneByteReader(strings.NewReader(text)), intake.Options{}); err != nil || got.Duplicates != 2 || got.Head.Seq != 2 {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestFields(t *testing.T) {
	db := storetest.Open(t)
	_, err := appendText(t, db, `
{"kind":"k","agent":"a","session":"s","subject":"\u00e9","id":"i","valid_from":"2025-07-14 23:17","valid_to":1752535025123,"record_time":"2025-08-01T00:00:00Z","body":{"b": 9007199254740993, "a": "\ud83d"}}
{"kind":"k","valid_from":"0001-01-01T00:00:00Z","record_time":1754006400}`, intake.Options{Backfill: true})
	storetest.Check(t, err)
	storetest.Want(t, db, "SELECT agent, session, subject, id, valid_from, valid_to, record_time, body FROM events WHERE seq = 1",
		`a|s|é|i|2025-07-14T21:17:00Z|2025-07-14T23:17:05.123Z|2025-08-01T00:00:00Z|{"b":9007199254740993,"a":"\ud83d"}`)
	storetest.Want(t, db, "SELECT valid_from, backfilled, body FROM events WHERE seq = 2", "0001-01-01T00:00:00Z|true|{}")
}

func TestAnErrorNamesItsLineAndChangesNothing(t *testing.T) {
	db := storetest.With(t, `{"kind":"first","id":"taken"}`)
	for bad, want := range map[string]string{
		`{"kind":"a","sesion":"s"}`:                `line 3: unknown field "sesion" (did you mean session?)`,
		`{"kind":"a","timestamp":1}`:               `line 3: …(did you mean valid_from?)`,
		`{"event":"a"}`:                            `line 3: …(did you mean kind?)`,
		`{"kind":"a","colour":1}`:                  `line 3: …put your own data in body`,
		`{"v":1,"kind":"a"}`:                       `line 3: …ansdb restore`,
		`{}`:                                       `line 3: kind is required`,
		`{"kind":"a","id":7}`:                      `line 3: id: it must be a string, not a number`,
		`{"kind":"\ud83d"}`:                        `line 3: kind: …lone surrogate`,
		`{"kind":"a","valid_from":"03/04/2025"}`:   `line 3: valid_from: …ambiguous`,
		`{"kind":"a","valid_from":20250714}`:       `line 3: valid_from: …ambiguous`,
		`{"kind":"a","valid_to":true}`:             `line 3: valid_to: it must be a time`,
		`{"kind":"a","valid_from":9,"valid_to":9}`: `line 3: the valid period is empty`,
		`{"kind":"a","record_time":9}`:             `line 3: …record_time`,
		`{"kind":"a","id":"taken"}`:                `line 3: …taken`,
		`{"kind":"message","body":{"txet":"a"}}`:   `line 3: …needs "text"`,
		`{"kind":"erase"}` + "\nnonsense":          `line 3: the kind "erase"`,
		`{"kind":"a","body":{`:                     `line 3: invalid JSON: it ends before`,
		`{"kind":"a`:                               `line 3: invalid JSON: it ends before`,
		`{"kind":"a",}`:                            `line 3: invalid JSON at byte`,
		"{\"kind\":\"\xff\"}":                      `line 3: …UTF-8`,
		"{\n\"kind\":\"a\"\n}\n7":                  `line 6: an event must be a JSON object`,
		`[{"kind":"a"},]`:                          `line 3, event 2: an event must be a JSON object`,
		`[{"kind":"a"},{"kind":"a"},{}]`:           `line 3, event 3: kind is required`,
		`[{"kind":"a"}`:                            `line 4: …a comma or ]`,
		`[`:                                        `the array is never closed`,

		`{"kind":"` + strings.Repeat("k", ledger.MaxHeaderBytes+1) + `"}`:                   `line 3: kind …4 KiB`,
		`{"kind":"a","body":` + strings.Repeat("[", 1001) + strings.Repeat("]", 1001) + `}`: `line 3: …1,000`,
	} {
		_, err := appendText(t, db, note+"\n"+bad+"\n"+note, intake.Options{})
		wantError(t, err, "in, line …"+want+"…; nothing was appended")
	}
	storetest.Want(t, db, "SELECT kind FROM events", "first")
}

func TestBadInputOpensNoStore(t *testing.T) {
	for text, want := range map[string]string{note + "{": "line 2", note + `{"kind":"fact"}`: "line 2", "\x1f\x8b\x08\x00": "compressed"} {
		_, err := intake.Append(t.Context(), strings.NewReader(text), func() (*ansdb.DB, error) { return nil, errors.New("opened") }, intake.Options{})
		wantError(t, err, want)
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	_, err := appendText(t, db, `{"kind":"`+strings.Repeat("k", ledger.MaxHeaderBytes)+`","body":`+strings.Repeat("[", 1000)+strings.Repeat("]", 1000)+`}`, intake.Options{})
	storetest.Check(t, err)
	_, err = appendFrom(t, db, io.MultiReader(strings.NewReader(`{"kind":"a","body":"`), endless{}), intake.Options{})
	wantError(t, err, "line 1: …64 MiB")
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte("x"), len(p))), nil }

func TestLongInputCommitsBatchByBatch(t *testing.T) {
	t.Parallel()
	full := strings.Repeat(note, ledger.MaxBatchEntries)
	for _, c := range []struct{ text, want, head string }{
		{full[len(note):] + "{}", "line 10000: …nothing was appended", "0"},
		{full + "oops", "line 10001: …up to line 10000 was committed", "10000"},
		{full + note + "{}", "line 10002: …up to line 10000 was committed", "10000"},
		{"[" + strings.ReplaceAll(full, "\n", ",") + "{}]", "line 1, event 10001: …up to line 1, event 10000 was committed", "10000"},
	} {
		db := storetest.Open(t)
		_, err := appendText(t, db, c.text, intake.Options{})
		wantError(t, err, c.want)
		storetest.Want(t, db, "SELECT count(*) FROM events", c.head)
	}
}

func TestExpectSeq(t *testing.T) {
	t.Parallel()
	db := storetest.With(t, note)
	for _, text := range []string{note, ""} {
		if _, err := appendText(t, db, text, intake.Options{ExpectSeq: new(uint64(0))}); !errors.Is(err, ledger.ErrUnexpectedSeq) {
			t.Errorf("%q on a stale head gives %v", text, err)
		}
	}
	// The second batch must expect what the first left.
	got, err := appendText(t, db, strings.Repeat(note, 10_001), intake.Options{ExpectSeq: new(uint64(1))})
	if err != nil || got.Appended != 10_001 || got.Head.Seq != 10_002 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestStreamCommitsWhileItsInputIsOpen(t *testing.T) {
	db := storetest.Open(t)
	in, out := io.Pipe()
	done := make(chan error, 1)
	go func() {
		_, err := appendFrom(t, db, in, intake.Options{Stream: true})
		done <- err
	}()
	for _, want := range []string{"1", "2"} {
		_, err := io.WriteString(out, note)
		storetest.Check(t, err)
		for deadline := time.Now().Add(time.Minute); storetest.Rows(t, db, "SELECT count(*) FROM events") != want; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("event %s was never committed", want)
			}
		}
	}
	storetest.Check(t, errors.Join(out.Close(), <-done))
}

func TestStreamKeepsAllBeforeAnError(t *testing.T) {
	for _, bad := range []string{"oops", `{"kind":"a"`, `{"kind":"fact"}`, `{"kind":"b","id":"x"}`} {
		db := storetest.Open(t)
		_, err := appendText(t, db, `{"kind":"a","id":"x"}`+"\n"+note+bad+"\n"+note, intake.Options{Stream: true})
		wantError(t, err, "line 3: …up to line 2 was committed")
		storetest.Want(t, db, "SELECT kind FROM events", "a", "note")
	}
}
