package otlp

import (
	"bytes"
	"hash/maphash"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Each request to a model repeats the system prompt, the tools and the history. Each such
// value, or message, is an event whose id comes from its content, so the ledger keeps it once
// in a session whichever file it comes from. The record has a reference in its place.

const (
	// minStored is the shortest value that is worth a reference, and minSplit the shortest
	// that is worth taking apart.
	minStored = 64
	minSplit  = 256
	// maxStored is how many stored values are remembered, to spare the ledger their duplicates.
	maxStored = 100_000
	// cutMark ends a value that Gemini CLI or Claude Code has cut short, and has the full length.
	cutMark = "[TRUNCATED"
)

// split is a value of a session, with what stands for its parts.
type split struct {
	session           string
	value, references rawjson.Value
}

// withoutRepeats returns the record to keep, and stores the values that it now refers to.
func (r *reader) withoutRepeats(rec *record) rawjson.Value {
	if !rec.hasRepeats() {
		return rec.raw
	}
	return r.shortenMembers(rec.raw, messageEvents[rec.name] != "")
}

func (rec *record) hasRepeats() bool {
	for name, value := range rec.attributes {
		if len(value) < minStored {
			continue
		}
		if _, how := repetitionOf(name); how != 0 {
			return true
		}
	}
	for _, event := range rec.events {
		if messageEvents[event.name] != "" {
			return true
		}
	}
	return messageEvents[rec.name] != ""
}

// repetitionOf returns an attribute's entry in repeatedNames.
func repetitionOf(name string) (entry string, how repetition) {
	if i := strings.IndexAny(name, "0123456789"); i > 0 {
		name = name[:i]
	}
	return name, repeatedNames[name]
}

// shortenMembers shortens a record, or an event of a span. All of one that is a message is history.
func (r *reader) shortenMembers(object rawjson.Value, isMessage bool) rawjson.Value {
	var short rawjson.Builder
	for key, v := range object.Members() {
		switch {
		case string(key) == "attributes":
			v = r.shortenAttributes(v, isMessage)
		case string(key) == "body" && isMessage:
			v = r.shortenValue("message", repeatedWhole, v)
		case string(key) == "events":
			v = mapElements(v, func(event rawjson.Value) rawjson.Value {
				return r.shortenMembers(event, messageEvents[event.Get("name").Text()] != "")
			})
		}
		short = short.Raw(string(key), v)
	}
	if short == nil {
		return object
	}
	return short.Done()
}

func (r *reader) shortenAttributes(list rawjson.Value, isMessage bool) rawjson.Value {
	shorten := func(name string, value rawjson.Value) rawjson.Value {
		if len(value) < minStored {
			return value
		}
		entry, how := repetitionOf(name)
		if isMessage && name == "content" {
			entry, how = "message", repeatedWhole
		}
		if how == 0 {
			return value
		}
		return r.shortenValue(strings.TrimSuffix(entry, "."), how, value)
	}
	if list.Kind() == rawjson.Object {
		return mapMembers(list, shorten)
	}
	var shortened []rawjson.Value
	for p := range pairs(list) {
		if short := shorten(p.name, p.value); !bytes.Equal(short, p.value) {
			p.raw = rawjson.Builder{}.Text("key", p.name).Raw("value", short).Done()
		}
		shortened = append(shortened, p.raw)
	}
	if shortened == nil {
		return list
	}
	return rawjson.NewArray(shortened)
}

// shortenValue returns what stands for an AnyValue. name is the type of the events that it stores.
func (r *reader) shortenValue(name string, how repetition, value rawjson.Value) rawjson.Value {
	v := plain(value)
	switch {
	case len(v) < minStored, how == repeatedInParts && len(v) < minSplit && !bytes.HasPrefix(value, []byte(restoredOpening)):
		return value
	case how == repeatedInParts:
		// The records of a request and of its response have the same history.
		if r.Session != r.lastSplit.session || !bytes.Equal(v, r.lastSplit.value) {
			r.lastSplit = split{r.Session, v, r.storeParts(name, format.Unquote(v))}
		}
		v = r.lastSplit.references
	default:
		v = r.store(name, v)
	}
	return rawjson.Builder{}.Raw("storedOnce", v).Done()
}

// storeParts stores each message of a history, or each member of a request that holds one.
func (r *reader) storeParts(name string, v rawjson.Value) rawjson.Value {
	whole := func(v rawjson.Value) rawjson.Value { return r.store(name, v) }
	members := func(v rawjson.Value) rawjson.Value {
		if v.Kind() != rawjson.Object || hasRole(v) {
			return whole(v)
		}
		return mapMembers(v, func(_ string, member rawjson.Value) rawjson.Value {
			if member.Kind() == rawjson.Array {
				return mapElements(member, whole)
			}
			return whole(member)
		})
	}
	if v.Kind() == rawjson.Array {
		return mapElements(v, members)
	}
	// Histories that were cut at the same length differ only in the mark.
	text := v.Text()
	if i := strings.LastIndex(text, cutMark); i > 0 {
		return rawjson.NewArray([]rawjson.Value{whole(rawjson.Quote(text[:i])), rawjson.Quote(text[i:])})
	}
	return members(v)
}

func hasRole(object rawjson.Value) bool {
	return bytes.HasPrefix(object, []byte(`{"role":`)) || object.Get("role") != nil
}

// store adds a value to the session, unless it is short, and returns what stands for it.
func (r *reader) store(name string, v rawjson.Value) rawjson.Value {
	const digits = 16
	if len(v) < minStored {
		return v
	}
	key := maphash.Bytes(r.seed, v) ^ maphash.String(r.seed, r.Session)
	if r.stored[key] == "" {
		if len(r.stored) >= maxStored {
			clear(r.stored)
		}
		reference := "once:" + format.ContentDigest(r.Session, v)[:digits]
		r.stored[key] = reference
		r.Other(name, reference, format.Sized(v).Text("reference", reference).Raw("value", v).Done())
	}
	return rawjson.Quote(r.stored[key])
}

// mapElements returns an array with each element changed. Any other value stays as it is.
func mapElements(array rawjson.Value, change func(rawjson.Value) rawjson.Value) rawjson.Value {
	var changed []rawjson.Value
	for _, element := range array.Elements() {
		changed = append(changed, change(element))
	}
	if changed == nil {
		return array
	}
	return rawjson.NewArray(changed)
}

// mapMembers is mapElements for an object.
func mapMembers(object rawjson.Value, change func(string, rawjson.Value) rawjson.Value) rawjson.Value {
	var changed rawjson.Builder
	for key, member := range object.Members() {
		changed = changed.Raw(string(key), change(string(key), member))
	}
	if changed == nil {
		return object
	}
	return changed.Done()
}
