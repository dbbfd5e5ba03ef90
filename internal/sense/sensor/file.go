package sensor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/yamlfile"
)

// File is a state that was saved, or written by another program. It may lack any key.
type File struct {
	given State
	// fields has the indexes in State of the keys that it has.
	fields []int
}

// ReadFile reads what the sensor command printed, or its sensor_state alone.
func ReadFile(path string) (*File, error) {
	text, err := yamlfile.ReadText(path)
	if err != nil {
		return nil, err
	}
	var members map[string]json.RawMessage
	err = json.Unmarshal(text, &members)
	if mistake, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s, line %d: %w", path, 1+bytes.Count(text[:max(mistake.Offset-1, 0)], []byte("\n")), err)
	} else if err != nil || members == nil {
		return nil, fmt.Errorf("%s must hold one JSON object, as ansdb sensor prints it", path)
	} else if rawjson.Value(members["status"]).Text() == "error" {
		return nil, fmt.Errorf("%s holds an error, not a state: %.200s", path, rawjson.Value(members["error"]).Display())
	}
	if inner, wrapped := members["sensor_state"]; wrapped {
		delete(members, "sensor_state")
		delete(members, "status")
		if json.Unmarshal(inner, &members) != nil || members == nil {
			return nil, fmt.Errorf("%s: sensor_state must be an object", path)
		}
	}
	f := &File{}
	given := reflect.ValueOf(&f.given).Elem()
	for i := range given.NumField() {
		key := given.Type().Field(i).Tag.Get("json")
		if raw := members[key]; rawjson.Value(raw).Given() && key != "-" {
			if err := json.Unmarshal(raw, given.Field(i).Addr().Interface()); err != nil {
				return nil, fmt.Errorf("%s: %w", path, explain(key, err))
			}
			f.fields = append(f.fields, i)
		}
		delete(members, key)
	}
	f.given.Extra = members
	return f, nil
}

func explain(key string, err error) error {
	mistake, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", key, err)
	} else if mistake.Field != "" {
		key += "." + mistake.Field
	}
	return fmt.Errorf("%s can't be a JSON %s: ansdb sensor prints the form that it has", key, mistake.Value)
}

// Agent returns the agent that the file says it is about, or "".
func (f *File) Agent() string { return f.given.Agent }

// ExtraKeys lists the keys that are no part of a state.
func (f *File) ExtraKeys() []string { return slices.Sorted(maps.Keys(f.given.Extra)) }

// Over returns base with each part that the file has in place of its own.
func (f *File) Over(base *State) *State {
	s := *base
	for _, i := range f.fields {
		reflect.ValueOf(&s).Elem().Field(i).Set(reflect.ValueOf(f.given).Field(i))
	}
	s.Agent, s.Extra = base.Agent, f.given.Extra
	s.Mode, s.Fatigue.Level = cmp.Or(s.Mode, base.Mode), cmp.Or(s.Fatigue.Level, base.Fatigue.Level)
	s.Pain.Severity = cmp.Or(s.Pain.Severity, base.Pain.Severity)
	s.Pain.Urgent = s.Pain.Urgent || s.Pain.Severity == physiology.Ache || s.Pain.Severity == physiology.Block
	if unread, ok := rawjson.Value(s.Extra["inbox_unread"]).Int(); ok {
		s.Inbox.Unread = int(unread)
	}
	return &s
}
