// Package value is the query language's values, and their order.
package value

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Kind is a value's type. As a column's or an expression's type, Null means any.
type Kind uint8

// The kinds. A Bool acts as the integer 0 or 1, and prints as true or false.
const (
	Null Kind = iota
	Bool
	Int
	Float
	Time
	Text
	JSON
)

func (k Kind) String() string {
	return [...]string{"null", "boolean", "integer", "real", "time", "text", "json"}[k]
}

// Numeric reports whether values of the kind are numbers.
func (k Kind) Numeric() bool { return Bool <= k && k <= Float }

// Value is one value. The zero Value is NULL.
type Value struct {
	kind Kind
	n    int64
	s    string
}

// OfBool returns true or false.
func OfBool(b bool) Value { return Value{kind: Bool, n: Truth(b).n} }

// Truth returns 1 or 0, which is what a comparison gives.
func Truth(b bool) Value {
	if b {
		return OfInt(1)
	}
	return OfInt(0)
}

// OfInt returns an integer.
func OfInt(n int64) Value { return Value{kind: Int, n: n} }

// OfFloat returns a real, or NULL for NaN.
func OfFloat(f float64) Value {
	if math.IsNaN(f) {
		return Value{}
	} else if f == 0 {
		f = 0 // SQLite never shows -0.0.
	}
	return Value{kind: Float, n: int64(math.Float64bits(f))}
}

// OfMicros returns a time, or NULL if it is outside the years 0001 to 9999.
func OfMicros(micros int64) Value {
	if micros < when.Min || micros > when.Max {
		return Value{}
	}
	return Value{kind: Time, n: micros}
}

// OfTime is OfMicros for a time.Time.
func OfTime(t time.Time) Value {
	if !when.InRange(t) {
		return Value{}
	}
	return OfMicros(t.UnixMicro())
}

// OfText returns text.
func OfText(s string) Value { return Value{kind: Text, s: s} }

// OfJSON returns JSON as it is written, or NULL if it is absent.
func OfJSON(raw []byte) Value {
	if len(raw) == 0 {
		return Value{}
	}
	return Value{kind: JSON, s: string(raw)}
}

// FromJSON returns a JSON scalar as the plain value, and anything else as JSON.
func FromJSON(raw rawjson.Value) Value {
	switch raw.Kind() {
	case rawjson.Bool:
		return OfBool(raw.True())
	case rawjson.Number:
		number, _ := ParseNumber(string(raw))
		return number
	case rawjson.String:
		return OfText(raw.Text())
	case rawjson.Array, rawjson.Object:
		return OfJSON(raw)
	default:
		return Value{}
	}
}

// Plain unwraps a JSON scalar, so that operators see a number as a number.
func (v Value) Plain() Value {
	if v.kind == JSON && v.s[0] != '{' && v.s[0] != '[' {
		return FromJSON(v.Raw())
	}
	return v
}

// Kind returns the value's type.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether the value is NULL.
func (v Value) IsNull() bool { return v.kind == Null }

// Raw returns a JSON or Text value's bytes, which must not be modified.
func (v Value) Raw() rawjson.Value { return unsafe.Slice(unsafe.StringData(v.s), len(v.s)) }

// Micros returns a Time's microseconds since 1970.
func (v Value) Micros() int64 { return v.n }

// Size is about how much memory the value takes.
func (v Value) Size() int64 { return int64(unsafe.Sizeof(v)) + int64(len(v.s)) }

// Number converts as SQLite's arithmetic does: text gives the number that it
// starts with, or 0. A time gives its epoch seconds.
func (v Value) Number() Value {
	switch v.kind {
	case Bool:
		return OfInt(v.n)
	case Time:
		return Seconds(v.n)
	case Text, JSON:
		number, _ := ParseNumber(v.s)
		return number
	default:
		return v
	}
}

// Seconds returns a number of microseconds as seconds, an integer if it can be.
func Seconds(micros int64) Value {
	if micros%1e6 == 0 {
		return OfInt(micros / 1e6)
	}
	return OfFloat(float64(micros) / 1e6)
}

// Float returns the value as a float64, or 0 for NULL.
func (v Value) Float() float64 {
	v = v.Number()
	if v.kind == Float {
		return math.Float64frombits(uint64(v.n))
	}
	return float64(v.n)
}

// Int returns the value cut to an integer and clamped, or 0 for NULL.
func (v Value) Int() int64 {
	v = v.Number()
	if v.kind != Float {
		return v.n
	}
	switch f := v.Float(); {
	case f >= math.MaxInt64:
		return math.MaxInt64
	case f <= math.MinInt64:
		return math.MinInt64
	default:
		return int64(f)
	}
}

// True reports whether the value passes a WHERE.
func (v Value) True() bool {
	if v.kind <= Int {
		return v.n != 0
	}
	return v.kind == Time || v.Float() != 0
}

// Text returns the value as text, with a time in zone, or "" for NULL.
func (v Value) Text(zone *time.Location) string {
	switch v.kind {
	case Bool, Int:
		return strconv.FormatInt(v.n, 10)
	case Float:
		mantissa, exponent, scaled := strings.Cut(strconv.FormatFloat(v.Float(), 'g', 15, 64), "e")
		if !strings.ContainsAny(mantissa, ".I") {
			mantissa += ".0"
		}
		if scaled {
			return mantissa + "e" + exponent
		}
		return strings.TrimPrefix(mantissa, "+")
	case Time:
		return when.In(when.FromMicros(v.n), zone).Format(time.RFC3339Nano)
	default:
		return v.s
	}
}

// Go returns nil, a bool, an int64, a float64, a time.Time, a string or a json.RawMessage.
func (v Value) Go(zone *time.Location) any {
	switch v.kind {
	case Bool:
		return v.n != 0
	case Int:
		return v.n
	case Float:
		return v.Float()
	case Time:
		return when.In(when.FromMicros(v.n), zone)
	case Text:
		return v.s
	case JSON:
		return json.RawMessage(v.s)
	default:
		return nil
	}
}

// ParseNumber reads the number that text starts with, or 0. whole says that
// there is one, and nothing else but spaces.
func ParseNumber(text string) (number Value, whole bool) {
	text = strings.TrimSpace(text)
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return OfInt(n), true
	}
	end := 0
	skip := func(set string, most int) (skipped int) {
		for ; skipped < most && end < len(text) && strings.IndexByte(set, text[end]) >= 0; end++ {
			skipped++
		}
		return skipped
	}
	const digits = "0123456789"
	skip("+-", 1)
	count := skip(digits, len(text))
	if skip(".", 1) == 1 {
		count += skip(digits, len(text))
	}
	if count == 0 {
		return OfInt(0), false
	}
	if mantissa := end; skip("eE", 1) == 1 {
		if skip("+-", 1); skip(digits, len(text)) == 0 {
			end = mantissa
		}
	}
	if n, err := strconv.ParseInt(text[:end], 10, 64); err == nil {
		return OfInt(n), false
	}
	f, _ := strconv.ParseFloat(text[:end], 64) // Out of range is infinity, as in SQLite.
	return OfFloat(f), end == len(text)
}

func (k Kind) rank() int { return [...]int{0, 1, 1, 1, 2, 3, 3}[k] }

// Compare orders all values: NULL, then numbers, times and text.
func Compare(a, b Value) int {
	switch {
	case a.kind.rank() != b.kind.rank():
		return a.kind.rank() - b.kind.rank()
	case a.kind >= Text:
		return strings.Compare(a.s, b.s)
	case a.kind != Float && b.kind != Float:
		return cmp.Compare(a.n, b.n)
	}
	if order := cmp.Compare(a.Float(), b.Float()); order != 0 || a.kind == b.kind {
		return order
	}
	// An integer beyond 2^53 may round to the real that it is compared with.
	if a.Float() >= math.MaxInt64 {
		return int(a.kind) - int(b.kind)
	}
	return cmp.Compare(a.Int(), b.Int())
}

// AppendKey appends bytes that are equal just when Compare gives 0.
func (v Value) AppendKey(key []byte) []byte {
	if v.kind == Float && Compare(v, OfInt(v.Int())) == 0 {
		v = OfInt(v.Int())
	}
	key = append(key, byte(v.kind.rank()))
	if v.kind >= Text {
		return append(binary.AppendUvarint(key, uint64(len(v.s))), v.s...)
	}
	return binary.BigEndian.AppendUint64(append(key, byte(Truth(v.kind == Float).n)), uint64(v.n))
}

// FromGo is the reverse of Go. It also takes an int, a uint64, and a
// time.Duration, which becomes seconds.
func FromGo(given any) (Value, error) {
	switch v := given.(type) {
	case nil:
		return Value{}, nil
	case bool:
		return OfBool(v), nil
	case int:
		return OfInt(int64(v)), nil
	case int64:
		return OfInt(v), nil
	case uint64:
		if v > math.MaxInt64 {
			return OfFloat(float64(v)), nil
		}
		return OfInt(int64(v)), nil
	case float64:
		return OfFloat(v), nil
	case string:
		return OfText(strings.ToValidUTF8(v, "\uFFFD")), nil
	case time.Time:
		return OfTime(v), nil
	case time.Duration:
		return Seconds(v.Microseconds()), nil
	case json.RawMessage:
		raw, err := rawjson.Clean(v, rawjson.MaxDepth)
		return FromJSON(raw), err
	}
	return Value{}, fmt.Errorf("a %T can't be used in a query", given)
}
