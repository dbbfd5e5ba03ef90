// Package configure changes the settings that package config reads, from the shell and from files.
package configure

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/yamlfile"
)

// Change is a value that has been checked, with the event that would set it.
type Change struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
	// Seq is its event, or 0 if the key had that value already.
	Seq uint64 `json:"seq"`

	entry ansdb.Entry
}

// Check returns the change that gives a key a value. Null restores the default.
func Check(key string, value rawjson.Value) (Change, error) {
	entry, shown, err := settings.Set(key, json.RawMessage(value))
	return Change{Key: key, Value: shown, entry: entry}, err
}

// Load reads a YAML file, whose keys may be nested, dotted or both.
func Load(path string) ([]Change, error) {
	file, err := yamlfile.Read(path)
	if err != nil || file.Root == nil {
		return nil, err
	} else if file.Root.Kind != yaml.MappingNode {
		return nil, file.Errorf(file.Root, "settings are keys with values, such as ans.breaker: on")
	}
	return collect(file, "", file.Root, nil)
}

func collect(file yamlfile.File, prefix string, mapping *yaml.Node, changes []Change) (_ []Change, err error) {
	for key, value := range yamlfile.Members(mapping) {
		name := prefix + key.Value
		isSection := slices.ContainsFunc(settings.Keys(), func(s settings.Setting) bool { return strings.HasPrefix(s.Key, name+".") })
		switch {
		case isSection && value.Kind == yaml.MappingNode:
			if changes, err = collect(file, name+".", value, changes); err != nil {
				return nil, err
			}
			continue
		case isSection && yamlfile.IsNull(value):
			continue
		case slices.ContainsFunc(changes, func(c Change) bool { return c.Key == name }):
			return nil, file.Errorf(key, "%s is set twice", name)
		case value.Kind == yaml.MappingNode && len(value.Content) > 0 && settings.Unknown(name) != nil:
			name += "." + value.Content[0].Value // so that the suggestion is a whole key
		}
		change, err := Check(name, asJSON(value, true))
		if err != nil {
			return nil, file.Errorf(key, "%w", err)
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// asJSON passes a scalar on as it was typed, so that "off" or "1.10" keeps its meaning.
func asJSON(n *yaml.Node, outermost bool) rawjson.Value {
	switch {
	case yamlfile.IsNull(n):
		return rawjson.Value("null")
	case n.Kind == yaml.ScalarNode:
		return rawjson.Quote(n.Value)
	case n.Kind == yaml.MappingNode && outermost:
		return mappingAsJSON(n)
	case n.Kind != yaml.SequenceNode || !outermost:
		return rawjson.Value("{}")
	case len(n.Content) == 0:
		return rawjson.Value("[]")
	}
	var items []rawjson.Value
	for _, item := range n.Content {
		items = append(items, asJSON(yamlfile.Resolve(item), false))
	}
	return rawjson.NewArray(items)
}

// mappingAsJSON keeps the types of a mapping's values. One that JSON can't hold becomes a value that no setting takes.
func mappingAsJSON(n *yaml.Node) rawjson.Value {
	var mapping map[string]any
	decodeErr := n.Decode(&mapping)
	text, err := json.Marshal(mapping)
	if decodeErr != nil || err != nil {
		return rawjson.Value("[{}]")
	}
	return text
}

// Apply records, as one batch, the changes that change anything, and sets their Seq.
func Apply(ctx context.Context, db *ansdb.DB, changes []Change) error {
	view, err := db.View(ctx)
	if err != nil {
		return err
	}
	_, current, err := settings.Read(view, view.Head().Seq, view.Now())
	if err != nil {
		return err
	}
	var (
		entries []ansdb.Entry
		made    []*Change
	)
	for i, c := range changes {
		if !slices.ContainsFunc(current, func(s settings.Setting) bool { return s.Key == c.Key && bytes.Equal(s.Value, c.Value) }) {
			entries, made = append(entries, c.entry), append(made, &changes[i])
		}
	}
	if len(entries) == 0 {
		return nil
	}
	result, err := db.Append(ctx, entries)
	for i, receipt := range result.Receipts {
		made[i].Seq = receipt.Seq
	}
	return err
}
