package format

import (
	"bytes"
	"iter"
	"slices"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Node is a JSON value in a file, with the line that it starts on.
type Node struct {
	// Value may be cut short or invalid, until it has been through Clean.
	Value rawjson.Value
	Line  int
	// sink is nil if Value is known to be clean.
	sink Sink
}

// cutNode splits the first value off text, and moves line on to its end.
func cutNode(text []byte, line *int, sink Sink) (node Node, rest []byte, whole bool) {
	const between = " \t\r\n,:"
	start := len(text) - len(bytes.TrimLeft(text, between))
	*line += bytes.Count(text[:start], []byte("\n"))
	value, _, whole := rawjson.Cut(text[start:])
	if len(value) == 0 && start < len(text) {
		value = text[start : start+1]
	}
	node = Node{value, *line, sink}
	*line += bytes.Count(value, []byte("\n"))
	return node, text[start+len(value):], whole
}

// children yields an array's elements, or an object's keys and values in turn.
func (n Node) children(of rawjson.Kind) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.Value.Kind() != of {
			return
		}
		for text, line := []byte(n.Value[1:]), n.Line; ; {
			var child Node
			child, text, _ = cutNode(text, &line, n.sink)
			if len(child.Value) == 0 || len(text) == 0 && (child.Value[0] == ']' || child.Value[0] == '}') || !yield(child) {
				return
			}
		}
	}
}

// Elements yields an array's elements.
func (n Node) Elements() iter.Seq[Node] { return n.children(rawjson.Array) }

// Members yields an object's keys and values.
func (n Node) Members() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		var key rawjson.Value
		for child := range n.children(rawjson.Object) {
			if key.Kind() != rawjson.String {
				key = child.Value
			} else if name := key.Text(); !yield(name, child) {
				return
			} else {
				key = nil
			}
		}
	}
}

// Split returns an object's arrays of those names, in that order, and an object of its
// other members, less any that are damaged.
func (n Node) Split(names ...string) (lists []Node, rest rawjson.Value) {
	var others rawjson.Builder
	lists = make([]Node, len(names))
	for name, member := range n.Members() {
		if i := slices.Index(names, name); i >= 0 && member.Value.Kind() == rawjson.Array {
			lists[i] = member
		} else {
			others = others.Raw(name, member.Clean())
		}
	}
	return lists, others.Done()
}

// IsCut reports whether the node is in a document whose end is missing.
func (n Node) IsCut() bool {
	_, isCut := n.sink.(cutShort)
	return isCut
}

// Clean returns the value without white space, or reports it as damaged and returns nil.
func (n Node) Clean() rawjson.Value {
	if n.sink == nil {
		return n.Value
	}
	text := []byte(n.Value)
	if n.IsCut() {
		if _, _, whole := rawjson.Cut(text); !whole {
			return nil
		}
	}
	clean, changed, err := mend(text)
	if err != nil {
		n.sink.Damaged(n.Line, err.Error())
	} else if changed != "" {
		n.sink.Damaged(n.Line, changed)
	}
	return clean
}

// Record is Clean for a value that has to be an object.
func (n Node) Record(sink Sink) rawjson.Value {
	v := n.Clean()
	if v != nil && v.Kind() != rawjson.Object {
		sink.Damaged(n.Line, "it is "+v.Kind().String()+", not a JSON object")
		return nil
	}
	return v
}
