package intake

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

var (
	fieldNames = []string{"kind", "agent", "session", "subject", "id", "valid_from", "valid_to", "record_time", "body"}
	// exportNames are the fields that only an export has.
	exportNames = []string{"v", "seq", "prev", "hash", "salt", "digest", "continues", "backfilled"}
	// synonyms are what other logs call the fields.
	synonyms = map[string]string{
		"time": "valid_from", "timestamp": "valid_from", "ts": "valid_from", "at": "valid_from", "date": "valid_from",
		"type": "kind", "event": "kind", "data": "body", "payload": "body",
	}
)

// parseEntry reads one event. Times that name no zone are in zone.
func parseEntry(text []byte, zone *time.Location) (e ledger.Entry, err error) {
	object, err := rawjson.Clean(text, rawjson.MaxDepth+1)
	if err != nil {
		return e, err
	}
	texts := [...]*string{&e.Kind, &e.Agent, &e.Session, &e.Subject, &e.ID}
	times := [...]*time.Time{&e.ValidFrom, &e.ValidTo, &e.RecordTime}
	for key, value := range object.Members() {
		switch i := slices.Index(fieldNames, string(key)); {
		case i < 0:
			return e, unknownField(string(key))
		case i < len(texts):
			*texts[i], err = parseText(value)
		case i < len(texts)+len(times):
			*times[i-len(texts)], err = parseTime(value, zone)
		default:
			e.Body = json.RawMessage(value)
		}
		if err != nil {
			return e, fmt.Errorf("%s: %w", key, err)
		}
	}
	return e, nil
}

func unknownField(name string) error {
	hint := suggest.Hint(name, fieldNames)
	switch {
	case slices.Contains(exportNames, name):
		hint = ": the ledger assigns that, and an export is loaded with ansdb restore"
	case synonyms[name] != "":
		hint = " (did you mean " + synonyms[name] + "?)"
	case hint == "":
		hint = ": put your own data in body; the fields are " + strings.Join(fieldNames, ", ")
	}
	return fmt.Errorf("unknown field %.60q%s", name, hint)
}

func parseText(v rawjson.Value) (string, error) {
	if !v.Given() {
		return "", nil
	} else if v.Kind() != rawjson.String {
		return "", fmt.Errorf("it must be a string, not %s", v.Kind())
	}
	text, exact := v.ExactText()
	if !exact {
		return "", fmt.Errorf("%.60s has a lone surrogate, which only a body can hold", string(v))
	}
	return text, nil
}

func parseTime(v rawjson.Value, zone *time.Location) (t time.Time, err error) {
	switch v.Kind() {
	case rawjson.Null:
		return t, nil
	case rawjson.String:
		t, err = when.Parse(v.Text(), time.Now(), zone)
	case rawjson.Number:
		t, err = when.ParseEpoch(string(v))
	default:
		err = fmt.Errorf("it must be a time, not %s", v.Kind())
	}
	return when.Given(t), err
}
