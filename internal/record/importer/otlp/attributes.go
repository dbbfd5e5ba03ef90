package otlp

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// attributes has each value as OTLP writes it.
type attributes map[string]rawjson.Value

func parseAttributes(list rawjson.Value) attributes {
	a := make(attributes, min(len(list)/64, 32))
	for _, pair := range list.Elements() {
		var (
			name  string
			value rawjson.Value
		)
		for key, v := range pair.Members() {
			if string(key) == "key" {
				name = v.Text()
			} else if string(key) == "value" {
				value = v
			}
		}
		a[name] = value
	}
	for name, value := range list.Members() {
		a[string(name)] = value
	}
	return a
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
	for key, v := range value.Members() {
		if string(key) == "stringValue" {
			return v // It is by far the most common.
		}
		switch strings.TrimRight(strings.TrimSuffix(strings.ToLower(string(key)), "value"), "_") {
		case "string", "bool", "double", "bytes":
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
