package exec

import (
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

var tableFunctions = sync.OnceValue(func() []*table.Table {
	return []*table.Table{{
		Name: "json_each", Doc: "Each element of a JSON array, or member of an object.",
		Params: []string{"json", "path"}, Optional: 1, Timeless: true, Scan: jsonEach,
		Columns: []table.Column{
			{Name: "key", Type: value.JSON, Doc: "its index from 0, or its key"},
			{Name: "value", Type: value.JSON, Doc: "its value"},
			{Name: "type", Type: value.Text, Doc: "as json_type gives it"},
			{Name: "atom", Type: value.JSON, Doc: "its value, or null for an array or an object"},
		},
	}, {
		Name: seriesName, Doc: "The numbers or times from start to stop.",
		Params: []string{"start", "stop", "step"}, Optional: 1, Timeless: true, Scan: generateSeries,
		Columns: []table.Column{{Name: "value", Type: value.JSON, Doc: "the number or the time"}},
	}}
})

func jsonEach(r *table.Request) table.Rows {
	return func(yield func(table.Row, error) bool) {
		if slices.ContainsFunc(r.Args, value.Value.IsNull) {
			return
		}
		document := jsonOf(r.Args[0])
		if len(r.Args) == 2 {
			written := r.Args[1].Plain()
			path, ok := parsePath(written, written.Text(time.UTC))
			if !ok {
				yield(nil, fmt.Errorf("json_each: %.60q is not a JSON path, such as '$.a[0].b'", written.Text(time.UTC)))
				return
			}
			document = follow(document, path)
		}
		for key, member := range membersOf(document) {
			*r.Read++
			row := table.Values{key, value.FromJSON(member), jsonType(member), {}}
			if row[1].Kind() != value.JSON {
				row[3] = row[1]
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}

// membersOf yields the parts of an array or an object, or a plain value with no key.
func membersOf(document rawjson.Value) iter.Seq2[value.Value, rawjson.Value] {
	return func(yield func(value.Value, rawjson.Value) bool) {
		switch document.Kind() {
		case rawjson.Absent:
		case rawjson.Array:
			document.Elements()(func(i int, element rawjson.Value) bool { return yield(value.OfInt(int64(i)), element) })
		case rawjson.Object:
			document.Members()(func(key []byte, member rawjson.Value) bool { return yield(value.OfText(string(key)), member) })
		default:
			yield(value.Value{}, document)
		}
	}
}
