package render_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/render"
)

// written renders rows. One that is nil stands for the query's failure.
func written(t *testing.T, format render.Format, style render.Style, columns []string, rows ...[]any) string {
	t.Helper()
	var out strings.Builder
	failing := slices.ContainsFunc(rows, func(row []any) bool { return row == nil })
	count, err := render.Rows(&out, columns, func(yield func([]any, error) bool) {
		for _, row := range rows {
			if row == nil {
				yield(nil, io.ErrUnexpectedEOF)
			} else if !yield(row, nil) {
				return
			}
		}
	}, format, style)
	if errors.Is(err, io.ErrUnexpectedEOF) != failing || !failing && (err != nil || count != len(rows)) {
		t.Fatalf("%s wrote %d of %d rows: %v", format, count, len(rows), err)
	}
	return out.String()
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestEveryFormat(t *testing.T) {
	columns := []string{"n", "at", "body", "text"}
	rows := [][]any{
		{int64(math.MinInt64), time.Date(2025, 3, 4, 5, 6, 7, 8e6, time.UTC), json.RawMessage(`{"a":1.50}`), "日本, \"x\"\ny"},
		{2.0, time.Date(2025, 3, 4, 0, 0, 0, 0, time.FixedZone("", 3600)), nil, true},
	}
	const (
		first  = `{"n":-9223372036854775808,"at":"2025-03-04T05:06:07.008Z","body":{"a":1.50},"text":"日本, \"x\"\ny"}`
		second = `{"n":2.0,"at":"2025-03-04T00:00:00+01:00","body":null,"text":true}`
	)
	wants := map[render.Format]struct{ whole, empty string }{
		render.JSON:  {"[" + first + ",\n" + second + "]\n", "[]\n"},
		render.JSONL: {first + "\n" + second + "\n", ""},
		render.Table: {`
                   n  at                         body        text
────────────────────  ─────────────────────────  ──────────  ────────────
-9223372036854775808  2025-03-04 05:06:07.008    {"a":1.50}  日本, "x"\ny
                 2.0  2025-03-04 00:00:00+01:00  NULL        true
`, "n  at  body  text\n─  ──  ────  ────\n"},
		render.Line: {`
   n = -9223372036854775808
  at = 2025-03-04 05:06:07.008
body = {"a":1.50}
text = 日本, "x"
     | y

   n = 2.0
  at = 2025-03-04 00:00:00+01:00
body = NULL
text = true
`, ""},
		render.CSV: {`
n,at,body,text
-9223372036854775808,2025-03-04T05:06:07.008Z,"{""a"":1.50}","日本, ""x""
y"
2.0,2025-03-04T00:00:00+01:00,,true
`, "n,at,body,text\n"},
		render.Markdown: {`
| n | at | body | text |
|---|---|---|---|
| -9223372036854775808 | 2025-03-04 05:06:07.008 | {"a":1.50} | 日本, "x"\\ny |
| 2.0 | 2025-03-04 00:00:00+01:00 |  | true |
`, "| n | at | body | text |\n|---|---|---|---|\n"},
	}
	for _, name := range render.Formats() {
		format, err := render.ParseFormat(strings.ToUpper(name))
		storetest.Check(t, err)
		wantText(t, written(t, format, render.Style{}, columns, rows...), wants[format].whole)
		wantText(t, written(t, format, render.Style{}, columns), wants[format].empty)
		wantText(t, written(t, format, render.Style{}, columns, nil), "")
	}
}

func TestJSONIsValidOnlyIfTheQuerySucceeded(t *testing.T) {
	row := []any{math.Inf(-1)}
	wantText(t, written(t, render.JSON, render.Style{}, []string{"x"}, row), `[{"x":-9e999}]`+"\n")
	wantText(t, written(t, render.JSON, render.Style{}, []string{"x"}, row, nil), `[{"x":-9e999}`+"\n")
}

func TestStoredTextCannotDriveATerminal(t *testing.T) {
	const hostile = "a\x1b[2J\r\b\x00\x7f\u009b\u202e\u2028z"
	quoted, err := json.Marshal(hostile)
	storetest.Check(t, err)
	row := []any{hostile, json.RawMessage(quoted), json.RawMessage("[" + string(quoted) + "]")}
	columns := []string{hostile, "string", "array"}
	for _, name := range render.Formats() {
		for _, width := range []int{0, 30, 200} {
			out := written(t, render.Format(name), render.Style{Width: width}, columns, row)
			if strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
				t.Errorf("%s at width %d wrote %q", name, width, out)
			}
		}
	}
	var decoded map[string]any
	storetest.Check(t, json.Unmarshal([]byte(written(t, render.JSONL, render.Style{}, columns, row)), &decoded))
	if decoded[hostile] != hostile || decoded["string"] != hostile {
		t.Errorf("JSON changed the text: %q", decoded)
	}
	wantText(t, render.Safe(hostile+"\xff"), `a\x1b[2J\r\b\x00\x7f\u009b\u202e\u2028z`+"\ufffd")
}

func TestCSVNeutralisesFormulasUnlessRaw(t *testing.T) {
	for text, safe := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@a": "'@a", "\n =a": "'\n =a", "\ta": "'\ta", "\ra": `'\ra`, "a=1": "a=1", "": "",
	} {
		for raw, want := range map[bool]string{false: safe, true: text} {
			out := written(t, render.CSV, render.Style{Raw: raw}, []string{text}, []any{text})
			records, err := csv.NewReader(strings.NewReader(out)).ReadAll()
			if err != nil || !slices.Equal(slices.Concat(records...), []string{want, want}) {
				t.Errorf("%q with raw %v gave %q, %v", text, raw, records, err)
			}
		}
	}
	wantText(t, written(t, render.CSV, render.Style{}, []string{"a", "b"}, []any{json.RawMessage("-1"), json.RawMessage(`"-1"`)}), "a,b\n-1,'-1\n")
}

func TestMarkdownShowsMarkupAsText(t *testing.T) {
	wantText(t, written(t, render.Markdown, render.Style{}, []string{"a|b"}, []any{`\| ![x](y) <b> &lt; *a* _b_ call_id ~c~`}, []any{"`$1`"}), `
| a\|b |
|---|
| \\\| !\[x\](y) &lt;b&gt; &amp;lt; \*a\* \_b\_ call_id \~c\~ |
| `+"\\`\\$1\\` |\n")
}
