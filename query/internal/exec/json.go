package exec

import (
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// jsonOf returns a JSON value, or text or a number that is JSON, and otherwise nothing.
func jsonOf(v value.Value) rawjson.Value {
	switch v.Kind() {
	case value.JSON:
		return v.Raw()
	case value.Bool:
		return rawjson.Value(strconv.FormatBool(v.True()))
	case value.Int, value.Float:
		v = value.OfText(v.Text(nil))
		fallthrough
	case value.Text:
		document, _ := rawjson.Clean(v.Raw(), rawjson.MaxDepth)
		return document
	default:
		return nil
	}
}

// follow walks a path. A negative index counts from the end. A key is matched
// exactly if it can be, and otherwise, like any name, in any case.
func follow(v rawjson.Value, path []syntax.Step) rawjson.Value {
	for _, step := range path {
		if step.IsIndex {
			v = element(v, step.Index)
			continue
		}
		var exact, folded rawjson.Value
		for key, member := range v.Members() {
			if string(key) == step.Name {
				exact = member
			} else if !step.InQuotes && len(key) == len(step.Name) && strings.EqualFold(string(key), step.Name) {
				folded = member
			}
		}
		if v = exact; v == nil {
			v = folded
		}
	}
	return v
}

func element(array rawjson.Value, index int64) rawjson.Value {
	if index < 0 {
		index += length(array)
	}
	for i, item := range array.Elements() {
		if int64(i) == index {
			return item
		}
	}
	return nil
}

func length(array rawjson.Value) (n int64) {
	for range array.Elements() {
		n++
	}
	return n
}

// parsePath reads SQLite's "$.a[0]", or a bare key or index as "->" takes.
func parsePath(v value.Value, text string) (path []syntax.Step, ok bool) {
	rest, rooted := strings.CutPrefix(text, "$")
	if !rooted {
		return []syntax.Step{{Name: text, Index: v.Int(), IsIndex: v.Kind() == value.Int, InQuotes: true}}, true
	}
	for ok = true; rest != "" && ok; {
		step := syntax.Step{InQuotes: true}
		switch {
		case strings.HasPrefix(rest, `."`):
			step.Name, rest, ok = strings.Cut(rest[2:], `"`)
		case rest[0] == '.':
			end := strings.IndexAny(rest[1:]+".", ".[") + 1
			step.Name, rest, ok = rest[1:end], rest[end:], end > 1
		case rest[0] == '[':
			var digits string
			digits, rest, ok = strings.Cut(rest[1:], "]")
			index, err := strconv.ParseInt(strings.TrimPrefix(digits, "#"), 10, 64)
			step.Index, step.IsIndex, ok = index, true, ok && err == nil
		default:
			ok = false
		}
		path = append(path, step)
	}
	return path, ok
}

func jsonFunctions() map[string]function {
	at := func(fewest int, kind value.Kind, f func(rawjson.Value) value.Value) function {
		return function{fewest: fewest, most: 2, kind: kind, jsonArg: true, call: func(c *call) value.Value {
			document := jsonOf(c.args[0])
			if len(c.args) == 2 {
				if c.path == nil || c.pathOf != c.args[1] {
					path, ok := parsePath(c.args[1], c.text(1))
					if !ok {
						return c.reject("%.60q is not a JSON path, such as '$.a[0].b'", c.text(1))
					}
					c.path, c.pathOf = path, c.args[1]
				}
				document = follow(document, c.path)
			}
			if document == nil {
				return value.Value{}
			}
			return f(document)
		}}
	}
	return map[string]function{
		"json_extract":      at(2, value.Null, value.FromJSON),
		"json_array_length": at(1, value.Int, func(v rawjson.Value) value.Value { return value.OfInt(length(v)) }),
		"json_type":         at(1, value.Text, jsonType),
		"json_valid": {fewest: 1, most: 1, kind: value.Int, jsonArg: true, call: func(c *call) value.Value {
			return value.Truth(len(jsonOf(c.args[0])) > 0)
		}},
	}
}

func jsonType(v rawjson.Value) value.Value {
	switch v.Kind() {
	case rawjson.Object:
		return value.OfText("object")
	case rawjson.Array:
		return value.OfText("array")
	case rawjson.Bool:
		return value.OfText(string(v))
	default:
		return value.OfText(value.FromJSON(v).Kind().String())
	}
}
