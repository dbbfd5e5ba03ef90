package table

import (
	"math"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// heldRow is about the memory that a row takes before its columns are read.
const heldRow = 400

// difference is a row that was added (before is nil), removed (after is nil) or changed.
type difference struct{ before, after Row }

func (d *difference) change() string {
	switch {
	case d.before == nil:
		return "added"
	case d.after == nil:
		return "removed"
	}
	return "changed"
}

// differ compares one table at two moments.
type differ struct {
	*Table
	key, compared []int
}

// Diff returns the table of what differs in t between a request's Before and its
// Moment. t's other columns are hidden, and are those of the later row if there is one.
func Diff(t *Table) *Table {
	d := &differ{Table: t}
	var shown, hidden Fields[difference]
	for i, c := range t.Columns {
		own := Field[difference]{c, func(r *difference) (value.Value, error) {
			if r.after != nil {
				return r.after.Value(i)
			}
			return r.before.Value(i)
		}}
		if slices.Contains(t.Key, c.Name) {
			d.key, shown = append(d.key, i), append(shown, own)
			continue
		}
		if slices.Contains(t.Compared, c.Name) || t.Compared == nil && (!t.State || c.Name != "time") {
			d.compared = append(d.compared, i)
		}
		// A state's other columns differ between the two, so they can't narrow either scan.
		own.Hidden, own.Indexed = true, c.Indexed && !t.State
		hidden = append(hidden, own)
	}
	f := slices.Concat(shown, Fields[difference]{
		Plain("change", value.Text, "added, changed or removed", func(r *difference) value.Value { return value.OfText(r.change()) }),
		Lazy("before", value.JSON, "", func(r *difference) (value.Value, error) { return d.content(r.before) }),
		Lazy("after", value.JSON, "", func(r *difference) (value.Value, error) { return d.content(r.after) }),
	}, hidden)
	return &Table{
		Name: t.Name, Columns: f.Columns(), State: t.State, Kinds: t.Kinds,
		Explain: func(r *Request) string { return "COMPARE at two times: " + t.Explain(r) },
		Scan: func(r *Request) Rows {
			return func(yield func(Row, error) bool) {
				if err := d.scan(r, func(row difference) bool { return yield(f.Row(row), nil) }); err != nil {
					yield(nil, err)
				}
			}
		},
	}
}

// scan holds the earlier rows, and streams the later ones past them.
func (d *differ) scan(r *Request, visit func(difference) bool) error {
	var (
		held   []Row
		places = map[string]int{}
		key    []byte
	)
	earlier := *r
	earlier.Moment = r.Before
	for row, err := range d.Scan(&earlier) {
		if err == nil {
			key, err = d.keyOf(key[:0], row)
		}
		if err == nil {
			err = r.Charge(heldRow + int64(len(key)))
		}
		if err != nil {
			return err
		}
		places[string(key)], held = len(held), append(held, row)
	}
	for after, err := range d.Scan(r) {
		if err == nil {
			key, err = d.keyOf(key[:0], after)
		}
		if err == nil {
			err = r.Charge(0)
		}
		row, same := difference{after: after}, false
		if i, both := places[string(key)]; both && err == nil {
			row.before, held[i] = held[i], nil
			same, err = d.same(row)
		}
		if err != nil || !same && !visit(row) {
			return err
		}
	}
	for _, before := range held {
		if before != nil && !visit(difference{before: before}) {
			break
		}
	}
	return nil
}

func (d *differ) keyOf(key []byte, row Row) ([]byte, error) {
	for _, column := range d.key {
		v, err := row.Value(column)
		if err != nil {
			return nil, err
		}
		key = v.AppendKey(key)
	}
	return key, nil
}

func (d *differ) same(row difference) (bool, error) {
	if d.Settled {
		return true, nil
	}
	for _, column := range d.compared {
		before, err := row.before.Value(column)
		if err != nil {
			return false, err
		}
		if after, err := row.after.Value(column); err != nil || before != after {
			return false, err
		}
	}
	return true, nil
}

// content returns a row's compared column, or an object of them if there are several.
func (d *differ) content(row Row) (value.Value, error) {
	if row == nil {
		return value.Value{}, nil
	} else if len(d.compared) == 1 {
		return row.Value(d.compared[0])
	}
	var object rawjson.Builder
	for _, column := range d.compared {
		v, err := row.Value(column)
		if err != nil {
			return value.Value{}, err
		}
		object = object.Raw(d.Columns[column].Name, asJSON(v))
	}
	return value.OfJSON(object.Done()), nil
}

// asJSON gives null for an infinity, which JSON lacks, as json_object does.
func asJSON(v value.Value) rawjson.Value {
	switch {
	case v.IsNull(), v.Kind() == value.Float && math.IsInf(v.Float(), 0):
		return rawjson.Value("null")
	case v.Kind() == value.Bool && v.True():
		return rawjson.Value("true")
	case v.Kind() == value.Bool:
		return rawjson.Value("false")
	case v.Kind() == value.Text || v.Kind() == value.Time:
		return rawjson.Quote(v.Text(time.UTC))
	}
	return rawjson.Value(v.Text(time.UTC))
}
