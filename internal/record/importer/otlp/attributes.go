package otlp

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// attributes has each value as an AnyValue, or as plain JSON.
type attributes map[string]rawjson.Value

func parseAttributes(list rawjson.Value) attributes {
	a := make(attributes, min(len(list)/64, 32))
	for p := range pairs(list) {
		a[p.name] = p.value
	}
	for name, value := range list.Members() {
		a[string(name)] = value
	}
	return a
}

// pair is an element of a list of attributes.
type pair struct {
	raw   rawjson.Value
	name  string
	value rawjson.Value
}

// pairs yields the elements of a list of attributes, which has no white space.
func pairs(list rawjson.Value) iter.Seq[pair] {
	return func(yield func(pair) bool) {
		if list.Kind() != rawjson.Array {
			return
		}
		for rest := list[1:]; len(rest) > 0 && rest[0] != ']'; {
			p, isUsual := cutUsualPair(rest)
			if !isUsual {
				p.raw, _, _ = rawjson.Cut(rest)
				fields := p.raw.Fields()
				p.name, p.value = fields.Get("key").Text(), fields.Get("value")
			}
			if !yield(p) {
				return
			}
			rest = bytes.TrimPrefix(rest[len(p.raw):], []byte(","))
		}
	}
}

// cutUsualPair reads an attribute in the order of keys that exporters write, in one scan
// and not four. Most of a file is attributes.
func cutUsualPair(text []byte) (p pair, ok bool) {
	rest, ok := bytes.CutPrefix(text, []byte(`{"key":`))
	if !ok {
		return p, false
	}
	key, rest, _ := rawjson.Cut(rest)
	rest, ok = bytes.CutPrefix(rest, []byte(`,"value":`))
	if !ok {
		return p, false
	}
	closing := "}"
	if inside, isString := bytes.CutPrefix(rest, []byte(`{"stringValue":`)); isString {
		rest, closing = inside, "}}"
	}
	value, rest, _ := rawjson.Cut(rest)
	rest, ok = bytes.CutPrefix(rest, []byte(closing))
	return pair{text[:len(text)-len(rest)], key.Text(), value}, ok
}

// get returns the first of those attributes that is there, as plain JSON.
func (a attributes) get(names ...string) rawjson.Value {
	for _, name := range names {
		if v := plain(a[name]); v.Given() {
			return v
		}
	}
	return nil
}

// text is get for a value that is wanted as text, whatever its type. Exporters differ
// on whether "true" and "12" are strings.
func (a attributes) text(names ...string) string { return a.get(names...).Display() }

// content is get for what an agent leaves out unless it is told to record content.
func (a attributes) content(names ...string) rawjson.Value {
	v := a.get(names...)
	if len(v) < 32 && slices.Contains(redactions, v.Text()) {
		return nil
	}
	return v
}

// plain takes the wrappers off an AnyValue.
func plain(value rawjson.Value) rawjson.Value {
	if value.Kind() != rawjson.Object {
		return value
	}
	for key, v := range value.Members() {
		switch strings.TrimRight(strings.TrimSuffix(strings.ToLower(string(key)), "value"), "_") {
		case "string", "bool", "double", "bytes", "restored":
			return v
		case "int":
			if _, ok := format.Integer(v); ok {
				return rawjson.Value(v.Display())
			}
			return v
		case "array":
			var items []rawjson.Value
			for _, item := range v.Get("values").Elements() {
				if element := plain(item); element != nil {
					items = append(items, element)
				}
			}
			return rawjson.NewArray(items)
		case "kvlist":
			var object rawjson.Builder
			for _, pair := range v.Get("values").Elements() {
				object = object.Raw(pair.Get("key").Text(), plain(pair.Get("value")))
			}
			return object.Done()
		}
	}
	if string(value) == "{}" {
		return nil
	}
	return value
}
