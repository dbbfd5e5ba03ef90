package otlp

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// maxRecords bounds a request, since a parsed record is far larger than an empty one's text.
const maxRecords = 100_000

// ErrTooManyRecords refuses a request.
var ErrTooManyRecords = fmt.Errorf("a request may have at most %d spans or log records: send smaller batches", maxRecords)

// streamStem is the session of a received log record that tells of a conversation, and names none.
const streamStem = "telemetry"

// recordsOf returns a request's records with their ids and times, and counts what is no record.
func recordsOf(export rawjson.Value, now time.Time, sink format.Sink) (records []*record, rejected int, err error) {
	r := newReader(format.Source{ModTime: now}, sink)
	c := &cursor{rest: format.Node{Value: export, Line: 1}}
	r.descend(c, 0)
	if len(c.found) > maxRecords {
		return nil, 0, ErrTooManyRecords
	}
	for _, f := range c.found {
		rec := r.parse(f)
		if rec == nil {
			rejected++
			continue
		}
		r.waiting = append(r.waiting, rec)
	}
	r.fillInTimes()
	return r.waiting, rejected, nil
}

// damageSink is the sink of a request that is being taken apart.
type damageSink struct {
	format.Sink // It is nil, since a reader calls only Add and Damaged.
	damaged     func(reason string)
}

// Add implements format.Sink. It drops metrics, which are all that is added before conversion.
func (damageSink) Add(format.Event) error { return nil }

// Damaged implements format.Sink.
func (s damageSink) Damaged(_ int, reason string) { s.damaged(reason) }

// step is a received record. Once it has been read, only its own event's body is held, in
// which a history is a list of references.
type step struct {
	id    string
	start time.Time
	fresh *record
	body  rawjson.Value

	// isMessage says that it is a log record of one message, and role is whose.
	isMessage, isHistory bool
	role                 string
	// span is "" for a log record.
	span string
	// undo takes back what reading it did, if run from the end.
	undo []func()
}

// withOrigin adds to a record's event what reading it again needs, and an import leaves out.
func (rec *record) withOrigin(body rawjson.Builder) rawjson.Builder {
	from := rawjson.Builder{}.Text("session.id", rec.from.session).Text("service.name", rec.from.service).
		Text("service.version", rec.from.version).Text("process.pid", rec.from.process)
	signal := "traces"
	if rec.isLog {
		signal = "logs"
	}
	return body.Text("signal", signal).Raw("resource", from.Done())
}

// record returns the step's record, with those of its repeated values that are given.
func (st *step) record(values storedValues) *record {
	rec := st.fresh
	if rec == nil {
		fields := st.body.Fields()
		rec = &record{
			raw: values.restore(fields.Get("record")), line: 1, id: st.id,
			from: resourceOf(parseAttributes(fields.Get("resource"))), isLog: fields.Get("signal").Text() == "logs",
		}
		_ = rec.parse() // A time that can't be read was reported when it came.
		if rec.start.IsZero() {
			rec.start = st.start
		}
		if !rec.isLog {
			rec.span, rec.reply = strings.TrimPrefix(st.id, rec.trace+":"), rec.readReply()
		}
		// The ledger cuts a time to microseconds.
		st.start = rec.start
	}
	rec.isHistory = st.isHistory
	return rec
}

// storedValues has the values that records refer to, by reference. An erased one is nil.
type storedValues map[string]rawjson.Value

var reference = pattern.Lazy(`"once:[0-9a-f]{16}"`)

// fetch gets the values that a record refers to.
func (v storedValues) fetch(body rawjson.Value, archive Archive) error {
	for _, quoted := range reference().FindAll(body, -1) {
		name := rawjson.Value(quoted).Text()
		if _, known := v[name]; known {
			continue
		}
		stored, err := archive.Body(name)
		if err != nil {
			return err
		}
		v[name] = stored.Get("record").Get("value")
	}
	return nil
}

// restoredOpening wraps a value as an AnyValue would. It says that the value is to be stored
// again, though it may have become too short by losing its quotes and white space.
const restoredOpening = `{"restoredValue":`

// restore undoes withoutRepeats, as far as the rules can tell.
func (v storedValues) restore(raw rawjson.Value) (restored rawjson.Value) {
	for {
		start := bytes.Index(raw, []byte(`{"storedOnce":`))
		if start < 0 {
			return append(restored, raw...)
		}
		wrapper, _, _ := rawjson.Cut(raw[start:])
		restored = fmt.Appendf(restored, "%s%s%s}", []byte(raw[:start]), restoredOpening, []byte(v.expand(wrapper.Get("storedOnce"))))
		raw = raw[start+len(wrapper):]
	}
}

func (v storedValues) expand(references rawjson.Value) rawjson.Value {
	value := rawjson.Value(reference().ReplaceAllFunc(references, func(quoted []byte) []byte {
		if stored := v[rawjson.Value(quoted).Text()]; stored != nil {
			return stored
		}
		return []byte("null")
	}))
	if value.Kind() != rawjson.Array {
		return value
	}
	if parts := listOf(value); len(parts) == 2 && strings.HasPrefix(parts[1].Text(), cutMark) {
		return rawjson.Quote(parts[0].Text() + parts[1].Text())
	}
	return value
}
