package workflow

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/internal/text/yamlfile"
)

// reader reads a file's nodes, and keeps the first mistake.
type reader struct {
	yamlfile.File
	err error
}

func (r *reader) fail(at *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = r.Errorf(at, format, args...)
	}
}

// field reads the value of one key.
type field func(key string, value *yaml.Node)

// mapping reads each key with its field. A null counts as absent.
func (r *reader) mapping(what string, n *yaml.Node, fields map[string]field) {
	known := slices.Sorted(maps.Keys(fields))
	r.members(what, n, func(key, value *yaml.Node) {
		if read, ok := fields[key.Value]; !ok {
			r.fail(key, "%s has the unknown key %.60q%s: it takes %s", what, key.Value, suggest.Hint(key.Value, known), strings.Join(known, ", "))
		} else if !yamlfile.IsNull(value) {
			read(key.Value, value)
		}
	})
}

func (r *reader) members(what string, n *yaml.Node, visit func(key, value *yaml.Node)) {
	if n.Kind != yaml.MappingNode {
		r.fail(n, "%s must be a mapping of keys to values", what)
		return
	}
	seen := map[string]bool{}
	for key, value := range yamlfile.Members(n) {
		if seen[key.Value] {
			r.fail(key, "%s has the key %.60q twice", what, key.Value)
		}
		seen[key.Value] = true
		visit(key, value)
	}
}

func node(to **yaml.Node) field { return func(_ string, n *yaml.Node) { *to = n } }

func (r *reader) text(to *string) field {
	return func(key string, n *yaml.Node) {
		*to = n.Value
		if n.Kind != yaml.ScalarNode {
			r.fail(n, "%s must be text", key)
		}
	}
}

// texts reads a list, or one text as a list of one.
func (r *reader) texts(to *[]string) field {
	return func(key string, n *yaml.Node) {
		items := n.Content
		if n.Kind != yaml.SequenceNode {
			items = []*yaml.Node{n}
		}
		*to = make([]string, len(items))
		for i, item := range items {
			r.text(&(*to)[i])(key, yamlfile.Resolve(item))
		}
	}
}

func (r *reader) flag(to *bool) field {
	return func(key string, n *yaml.Node) {
		if n.Decode(to) != nil {
			r.fail(n, "%s must be true or false", key)
		}
	}
}

func (r *reader) count(to *int) field {
	return func(key string, n *yaml.Node) {
		var err error
		if *to, err = strconv.Atoi(strings.ReplaceAll(n.Value, "_", "")); err != nil || *to < 1 {
			r.fail(n, "%s must be a whole number from 1", key)
		}
	}
}

func (r *reader) span(to *time.Duration) field {
	return func(key string, n *yaml.Node) {
		var err error
		if *to, err = time.ParseDuration(n.Value); err != nil || *to <= 0 {
			r.fail(n, "%s must be a span with its unit, such as 30s or 5m", key)
		}
	}
}
