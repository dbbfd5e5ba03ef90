package otlp

import (
	"bytes"
	"slices"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// maxDepth is how many wrappers may be around a list of spans or log records.
const maxDepth = 12

// cursor goes through an export request in one pass. Records lie seven levels deep, and
// taking each level apart in turn would scan the text as many times. It may be cut short or invalid.
type cursor struct {
	// rest is the text that is yet to be read, and its line.
	rest format.Node
	// found has the records so far.
	found []found
}

// found is a span or a log record, which is not yet checked.
type found struct {
	format.Node
	isLog bool
	from  *resource
}

// read has an export's spans and log records wait, and keeps its metrics.
func (r *reader) read(export format.Node) {
	c := &cursor{rest: export}
	r.descend(c, 0)
	for _, f := range c.found {
		r.hold(f)
	}
}

// descend reads a wrapper, or a list of them.
func (r *reader) descend(c *cursor, depth int) {
	switch {
	case depth > maxDepth:
		r.Sink.Damaged(c.take().Line, "it is nested more deeply than any export of telemetry")
	case c.enter('['):
		for c.more() {
			r.descend(c, depth+1)
		}
	case c.enter('{'):
		r.readWrapper(c, depth)
	default:
		c.take()
	}
}

func (r *reader) readWrapper(c *cursor, depth int) {
	var from *resource
	first := len(c.found)
	for c.more() {
		key := c.take().Value
		switch name := key.Text(); {
		case key.Kind() != rawjson.String:
		case name == "resource":
			from = parseResource(c.take().Clean())
		case name == "spans", name == "logRecords", name == "log_records":
			c.findRecords(name != "spans")
		case name == "resourceMetrics", name == "resource_metrics":
			metrics := c.take()
			if raw := metrics.Clean(); raw != nil {
				r.keep(name, new(format.ContentIDs).Next(raw), raw, metrics.Line)
			}
		case slices.Contains(wrappers, name):
			r.descend(c, depth+1)
		default:
			c.take()
		}
	}
	// A resource may come after its records.
	for i := first; i < len(c.found); i++ {
		if c.found[i].from == nil {
			c.found[i].from = from
		}
	}
}

func (c *cursor) findRecords(areLogs bool) {
	if !c.enter('[') {
		c.take()
		return
	}
	for c.more() {
		c.found = append(c.found, found{Node: c.take(), isLog: areLogs})
	}
}

// advance moves on by n bytes.
func (c *cursor) advance(n int) {
	c.rest.Line += bytes.Count(c.rest.Value[:n], []byte("\n"))
	c.rest.Value = c.rest.Value[n:]
}

// peek moves to the next token and returns its first byte, or 0 at the end.
func (c *cursor) peek() byte {
	c.advance(len(c.rest.Value) - len(bytes.TrimLeft(c.rest.Value, " \t\r\n,:")))
	if len(c.rest.Value) == 0 {
		return 0
	}
	return c.rest.Value[0]
}

// enter goes into the next value if it opens with that bracket.
func (c *cursor) enter(bracket byte) bool {
	if c.peek() != bracket {
		return false
	}
	c.advance(1)
	return true
}

// more reports whether the array or object goes on, and leaves it if not.
func (c *cursor) more() bool {
	return !c.enter(']') && !c.enter('}') && len(c.rest.Value) > 0
}

// take returns the next value whole.
func (c *cursor) take() format.Node {
	c.peek()
	node := c.rest
	node.Value, _, _ = rawjson.Cut(c.rest.Value)
	c.advance(len(node.Value))
	return node
}
