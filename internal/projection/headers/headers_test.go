package headers_test

import (
	"iter"
	"math"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/storetest"
)

func TestFindingEvents(t *testing.T) {
	view := storetest.View(t, storetest.With(t, `
		{"kind":"a", "agent":"x", "valid_from":"2025-03-04T09:00:00Z","id":"one"}
		{"kind":"ab","session":"x","valid_from":"2025-03-04T09:00:00.000001Z"}
		{"kind":"b", "subject":"x","valid_from":"1969-12-31T23:59:59.999999Z","id":"three"}
		{"kind":"a", "agent":"x", "valid_from":"2025-03-04T09:30:00Z"}
		{"kind":"b", "valid_from":"1970-01-01T00:00:00Z"}`))
	all, backward, middle := headers.Span{Last: math.MaxUint64}, headers.Span{First: 1, Last: 5, Reverse: true}, headers.Span{First: 2, Last: 4}
	with := func(field headers.Field, span headers.Span, values ...string) iter.Seq2[uint64, error] {
		return headers.With(view, field, values, span)
	}
	nine, epoch := storetest.Minute(0), time.Unix(0, 0)
	for _, c := range []struct {
		name string
		got  iter.Seq2[uint64, error]
		want []uint64
	}{
		{"a whole value, and no longer one", with(headers.Kind, all, "a"), []uint64{1, 4}},
		{"backward", with(headers.Kind, backward, "a"), []uint64{4, 1}},
		{"several values, each once", with(headers.Kind, backward, "b", "a", "b"), []uint64{5, 4, 3, 1}},
		{"within a span", with(headers.Kind, middle, "a", "ab", "b"), []uint64{2, 3, 4}},
		{"no values", with(headers.Kind, all), nil},
		{"an agent", with(headers.Agent, all, "x"), []uint64{1, 4}},
		{"a session", with(headers.Session, all, "x"), []uint64{2}},
		{"a subject", with(headers.Subject, all, "x"), []uint64{3}},
		{"an empty header", with(headers.Agent, all, ""), nil},
		{"ids", headers.WithID(view, []string{"three", "none", "", "one", "one"}, all), []uint64{1, 3}},
		{"ids within a span", headers.WithID(view, []string{"one", "three"}, middle), []uint64{3}},
		{"one microsecond", headers.During(view, nine, nine, all), []uint64{1}},
		{"both ends of a period", headers.During(view, nine.Add(time.Microsecond), storetest.Minute(30), backward), []uint64{4, 2}},
		{"before 1970", headers.During(view, epoch.Add(-time.Hour), epoch.Add(-time.Microsecond), all), []uint64{3}},
		{"across 1970, within a span", headers.During(view, epoch.Add(-time.Hour), nine, middle), []uint64{3}},
		{"a period that runs backwards", headers.During(view, nine, epoch, all), nil},
	} {
		storetest.Equal(t, c.name, storetest.Collect(t, c.got), c.want)
	}
}
