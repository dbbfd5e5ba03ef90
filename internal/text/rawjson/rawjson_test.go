package rawjson_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

func TestCleanChangesOnlyWhiteSpace(t *testing.T) {
	const (
		text = " {\"b\" : [ 1.0 , 9007199254740993 ],\r\n\t\"b\": \"a \\\\\\\" \\u00e9\\ud83d\" } "
		want = `{"b":[1.0,9007199254740993],"b":"a \\\" \u00e9\ud83d"}`
	)
	if got, err := rawjson.Clean([]byte(text), 2); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestCleanSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		``:           rawjson.ErrCut.Error(),
		`{"a":"b`:    rawjson.ErrCut.Error(),
		"\"\xff\"":   rawjson.ErrNotUTF8.Error(),
		`[[[1]]]`:    rawjson.ErrTooDeep.Error(),
		`{"a":NaN}`:  "invalid JSON at byte 6: invalid character 'N'",
		`[1 2]`:      "invalid JSON at byte 4",
		`{"a":1}{}`:  "invalid JSON at byte 8: more text follows",
		"\"a\nb\"":   "invalid JSON at byte 3",
		`{"[[[":tru`: rawjson.ErrCut.Error(),
	} {
		if _, err := rawjson.Clean([]byte(text), 2); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestInt(t *testing.T) {
	for text, want := range map[string]int64{"0": 0, "-7": -7, "3.0": 3, "1e3": 1000, "9007199254740993": 9007199254740993} {
		if got, ok := rawjson.Value(text).Int(); !ok || got != want {
			t.Errorf("%s is %d, %v", text, got, ok)
		}
	}
	for _, text := range []string{"", "1.5", `"1"`, "null", "1e999", "9223372036854775808", "9007199254740993.0"} {
		if got, ok := rawjson.Value(text).Int(); ok {
			t.Errorf("%s reads as %d", text, got)
		}
	}
}

func TestTexts(t *testing.T) {
	for _, c := range []struct {
		value, text, display string
		given, exact         bool
	}{
		{`"a\n\ud83d\ude00"`, "a\n😀", "a\n😀", true, true},
		{`"a\ud83d"`, "a\uFFFD", "a\uFFFD", true, false},
		{`[1]`, "", "[1]", true, false},
		{`false`, "", "false", true, false},
		{`null`, "", "", false, false},
		{``, "", "", false, false},
	} {
		v := rawjson.Value(c.value)
		if _, exact := v.ExactText(); v.Text() != c.text || v.Display() != c.display || v.Given() != c.given || exact != c.exact {
			t.Errorf("%s gives %q, %q, %v, %v", v, v.Text(), v.Display(), v.Given(), exact)
		}
	}
}

func TestCut(t *testing.T) {
	for _, c := range []struct {
		text, value, rest string
		whole             bool
	}{
		{` {"a":"}"} {"b":1}`, `{"a":"}"}`, `{"b":1}`, true},
		{`"a\\"x`, `"a\\"`, `x`, true},
		{`12, 3`, `12`, `, 3`, true},
		{`{"a":[1]`, `{"a":[1]`, ``, false},
		{`"a\"`, `"a\"`, ``, false},
		{` `, ``, ``, false},
	} {
		if value, rest, whole := rawjson.Cut([]byte(c.text)); string(value) != c.value || string(rest) != c.rest || whole != c.whole {
			t.Errorf("%q is cut into %q, %q, %v", c.text, value, rest, whole)
		}
	}
}

func TestWriting(t *testing.T) {
	var b rawjson.Builder
	parts := []rawjson.Value{rawjson.Value(`"a\ud83d"`), rawjson.Quote("<\"\xff")}
	for want, got := range map[string]rawjson.Value{
		`{}`:                            b.Text("empty", "").Raw("absent", rawjson.NewArray(nil)).Done(),
		`{"a\"":"b","n":0,"v":null}`:    b.Text(`a"`, "b").Int("n", 0).Raw("v", rawjson.Value("null")).Done(),
		`""`:                            rawjson.JoinStrings(nil),
		`"a\ud83d\n<\"` + "\uFFFD\"":    rawjson.JoinStrings(parts),
		`["a\ud83d","<\"` + "\uFFFD\"]": rawjson.NewArray(parts),
	} {
		if string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// decode builds what encoding/json would, from a Value's methods alone.
func decode(v rawjson.Value) any {
	switch v.Kind() {
	case rawjson.Object:
		object := map[string]any{}
		for key, member := range v.Members() {
			if last := v.Get(string(key)); bytes.Equal(last, member) {
				object[string(key)] = decode(member)
			}
		}
		return object
	case rawjson.Array:
		array := []any{}
		for _, element := range v.Elements() {
			array = append(array, decode(element))
		}
		return array
	case rawjson.String:
		return v.Text()
	case rawjson.Number:
		return json.Number(v)
	case rawjson.Bool:
		return v.True()
	default:
		return nil
	}
}

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	const seed = ` { "a" : [ 1 , -2.5e+3 , true , null , { } , [ ] ] , "\u0061" : "x\\" , "" : { "k\"}" : "\ud83d é \ud83d\ude00" } , "b" : [ false , "\b\f\n\r\t\/\"\\n\u001b\u20AC é" ] } `
	for i := range len(seed) {
		f.Add([]byte(seed[:i]))
		f.Add([]byte(seed[:i] + seed[i+1:]))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		first, _, _ := rawjson.Cut(text)
		clean, err := rawjson.Clean(text, rawjson.MaxDepth)
		if errors.Is(err, rawjson.ErrTooDeep) {
			return
		}
		got := decode(first) // This must end, and not panic, on invalid text too.
		if valid := json.Valid(text) && utf8.Valid(text); valid != (err == nil) {
			t.Fatalf("%q: valid is %v, but Clean says %v", text, valid, err)
		} else if !valid {
			return
		}
		var (
			compact bytes.Buffer
			want    any
		)
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		if err := errors.Join(json.Compact(&compact, text), decoder.Decode(&want)); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(clean, compact.Bytes()) || !reflect.DeepEqual(got, want) {
			t.Errorf("%q is cleaned to %s and read as %v, want %s and %v", text, clean, got, &compact, want)
		}
	})
}

func TestCleanJudgesEachByteOfAStringAsEncodingJSONDoes(t *testing.T) {
	for _, around := range []string{"?", `\?`, `\\?`, `\u?123`, `\u1?23`, `\u123?`, "é?", "?é", `\n?`} {
		for c := range 256 {
			for offset := range 10 {
				for _, after := range []string{"", "long enough"} {
					inside := strings.Repeat("x", offset) + strings.Replace(around, "?", string([]byte{byte(c)}), 1) + after
					text := []byte(`["` + inside + `"]`)
					_, err := rawjson.Clean(text, rawjson.MaxDepth)
					if valid := json.Valid(text) && utf8.Valid(text); valid != (err == nil) {
						t.Fatalf("%q: valid is %v, but Clean says %v", text, valid, err)
					}
				}
			}
		}
	}
}
