// Package render writes results for people and programs. Stored text stays text:
// it can't move a terminal's cursor, or become a spreadsheet's formula.
package render

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Style is what the output's reader can show.
type Style struct {
	// Width is the terminal's, or 0 if nothing is to be cut.
	Width  int
	Colour bool
	// Raw leaves CSV cells exactly as they are stored.
	Raw bool
}

// The colours, as ANSI parameters.
const (
	bold   = "1"
	Dim    = "2"
	Red    = "31"
	Green  = "32"
	Yellow = "33"
)

// Paint colours text that is already safe. The colour "" is none.
func (s Style) Paint(colour, text string) string {
	if !s.Colour || colour == "" || text == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// Bold stresses text that is already safe.
func (s Style) Bold(text string) string { return s.Paint(bold, text) }

// Dim plays down text that is already safe.
func (s Style) Dim(text string) string { return s.Paint(Dim, text) }

// unsafe reports whether a terminal would act on the rune rather than show it.
func unsafe(r rune) bool {
	return r < ' ' || r >= 0x7f && (r <= 0x9f || r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r))
}

// Safe escapes control characters, newlines among them.
func Safe(text string) string { return SafeExcept(text, "") }

// SafeLines is Safe for text whose newlines are meant.
func SafeLines(text string) string { return SafeExcept(text, "\n") }

// SafeExcept is Safe, but keeps the control characters in allowed.
func SafeExcept(text, allowed string) string {
	bad := func(r rune) bool { return unsafe(r) && !strings.ContainsRune(allowed, r) }
	if strings.IndexFunc(text, bad) < 0 && utf8.ValidString(text) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if bad(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Width returns how many columns of a terminal text takes.
func Width(text string) int { return runewidth.StringWidth(text) }

// OneLine makes each run of white space one space, and trims the ends.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Clip makes text safe and, if columns is positive, cuts it to that width.
func Clip(text string, columns int) string {
	if columns <= 0 {
		return Safe(text)
	}
	// No visible character takes anywhere near this many bytes.
	if limit := 32 * columns; len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return runewidth.Truncate(Safe(text), columns, "…")
}

// Count writes "1 file" or "1,024 files".
func Count[N int | uint64](n N, noun string) string {
	digits := fmt.Sprint(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n != 1 {
		noun += "s"
	}
	return digits + " " + noun
}

// Time writes a time for people, in a form that queries read back.
func Time(t time.Time) string {
	layout := "2006-01-02 15:04:05"
	if t.Nanosecond()%1e6 != 0 {
		layout += ".000000"
	} else if t.Nanosecond() != 0 {
		layout += ".000"
	}
	if t.Location() != time.UTC {
		layout += "Z07:00"
	}
	return t.Format(layout)
}

func formatFloat(f float64) string {
	if math.IsInf(f, 0) {
		return strings.NewReplacer("+Inf", "9e999", "Inf", "9e999").Replace(fmt.Sprint(f)) // as SQLite writes it
	}
	text, _ := json.Marshal(f) // It fails only for infinities and NaN, which is NULL.
	if !strings.ContainsAny(string(text), ".e") {
		return string(text) + ".0"
	}
	return string(text)
}

// Whole is a cell of text that a table never cuts.
type Whole string

// cell is a value as text, which is not yet safe.
type cell struct {
	text string
	// exact says that cutting the text would change its meaning.
	exact, number, null bool
}

func cellOf(value any, formatTime func(time.Time) string) cell {
	switch v := value.(type) {
	case nil:
		return cell{text: "NULL", null: true}
	case string:
		return cell{text: v}
	case int64:
		return cell{text: strconv.FormatInt(v, 10), exact: true, number: true}
	case float64:
		return cell{text: formatFloat(v), exact: true, number: true}
	case time.Time:
		return cell{text: formatTime(v), exact: true}
	case json.RawMessage:
		if raw := rawjson.Value(v); raw.Kind() == rawjson.String {
			return cell{text: raw.Text()}
		}
		return cell{text: string(v), number: rawjson.Value(v).Kind() == rawjson.Number}
	}
	return cell{text: fmt.Sprint(value), exact: true}
}
