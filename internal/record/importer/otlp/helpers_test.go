package otlp_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/record/importer/otlp"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

// attrs has attributes' values, which are strings, integers, floats or booleans.
type attrs map[string]any

func (a attrs) MarshalJSON() ([]byte, error) {
	type pair struct {
		Key   string         `json:"key"`
		Value map[string]any `json:"value"`
	}
	wrappers := map[string]string{"string": "stringValue", "int": "intValue", "float64": "doubleValue", "bool": "boolValue"}
	pairs := []pair{}
	for key, value := range a {
		pairs = append(pairs, pair{key, map[string]any{wrappers[fmt.Sprintf("%T", value)]: value}})
	}
	return json.Marshal(pairs)
}

func marshal(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func nanoseconds(second int) string { return fmt.Sprint(1_790_000_000+second, "000000000") }

// span returns an export of one span of trace t1, which lasts a second. members are further ones, as JSON.
func span(second int, id, parent, name string, a attrs, members ...string) string {
	return fmt.Sprintf(`{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"t1","spanId":%q,"parentSpanId":%q,"name":%q,"startTimeUnixNano":%q,"endTimeUnixNano":%q,%s}]}]}]}`,
		id, parent, name, nanoseconds(second), nanoseconds(second+1), strings.Join(append(members, `"attributes":`+marshal(a)), ","))
}

// log returns an export of one log record of session s.
func log(second int, name string, a attrs, members ...string) string {
	a["event.name"] = name
	if a["session.id"] == nil {
		a["session.id"] = "s"
	}
	return fmt.Sprintf(`{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"timeUnixNano":%q,%s}]}]}]}`,
		nanoseconds(second), strings.Join(append(members, `"attributes":`+marshal(a)), ","))
}

// inSpanA is the members of a log record that was written in the span a.
const inSpanA = `"traceId":"t1","spanId":"a"`

func event(name string, a attrs) string {
	return fmt.Sprintf(`"events":[{"name":%q,"attributes":%s}]`, name, marshal(a))
}

const failed = `"status":{"code":2,"message":"it broke"}`

// said returns a list of messages, from each one's role and text.
func said(rolesAndTexts ...string) string {
	var messages []string
	for i := 0; i < len(rolesAndTexts); i += 2 {
		messages = append(messages, fmt.Sprintf(`{"role":%q,"parts":[{"type":"text","content":%q}]}`, rolesAndTexts[i], rolesAndTexts[i+1]))
	}
	return "[" + strings.Join(messages, ",") + "]"
}

const (
	outcomes = "SELECT outcome FROM tool_calls ORDER BY time"
	messages = "SELECT role, text FROM messages ORDER BY time, seq"
	tokens   = "SELECT input_tokens, cache_read_tokens, cache_write_tokens, output_tokens FROM usage ORDER BY time"
	verdicts = "SELECT verdict FROM claims ORDER BY time"
)

// example is some synthetic exports, and what a query gives once they are imported.
type example struct {
	name    string
	exports []string
	query   string
	want    []string
}

func list(items ...string) []string { return items }

// check also reads each example in parts, imports a copy of it, and receives it backwards.
func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			db := storetest.Open(t)
			if report := importtest.Text(t, db, e.exports...); report.DamagedLines > 0 {
				t.Errorf("damaged: %v", report.Damaged)
			}
			storetest.Want(t, db, e.query, e.want...)
			if report := importtest.Text(t, db, e.exports...); report.Appended > 0 {
				t.Errorf("a copy added %d events", report.Appended)
			}
			received := storetest.Open(t)
			receive(t, received, 2, latestFirst(e.exports)...)
			importtest.WantSameRows(t, received, db)
			if len(e.exports) > 2 {
				importtest.WantResumable(t, otlp.Format{}, strings.Join(e.exports, "\n")+"\n")
			}
		})
	}
}
