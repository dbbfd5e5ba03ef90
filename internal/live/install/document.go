package install

// Settings are the user's own text, so they are edited in place: comments, layout and line ends
// stay. Each edit splices the text and parses it again, which makes all earlier nodes stale.

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

const (
	space         = " \t\r\n"
	byteOrderMark = "\uFEFF"
)

// stringOrComment matches strings too, so that a comment's mark inside one is passed over.
var stringOrComment = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|//[^\r\n]*|(?s:/\*.*?\*/)`)

// document is the text of a JSON file.
type document struct {
	text []byte
	// plain is text with spaces for its comments and byte order mark, so offsets are the same in both.
	plain       []byte
	root        *node
	hasComments bool
	// err is the first failure. No edit is made after it.
	err error
}

// node is a value at text[start:end]. A member's key starts at from.
type node struct {
	key              string
	value            rawjson.Value
	from, start, end int
	parent           *node
	children         []*node
}

// get returns an object's member, or nil. Of two with one name the last counts, as it does for agents.
func (n *node) get(key string) *node {
	for _, child := range slices.Backward(n.items(rawjson.Object)) {
		if child.key == key {
			return child
		}
	}
	return nil
}

// items returns the children of a node of that kind, and none of any other.
func (n *node) items(kind rawjson.Kind) []*node {
	if n == nil || n.value.Kind() != kind {
		return nil
	}
	return n.children
}

func parse(text []byte, hasComments bool) *document {
	d := &document{hasComments: hasComments}
	d.load(text)
	return d
}

func (d *document) load(text []byte) {
	if d.err != nil {
		return
	}
	d.text, d.plain = text, bytes.Clone(text)
	if bytes.HasPrefix(text, []byte(byteOrderMark)) {
		copy(d.plain, "   ")
	}
	if d.hasComments {
		d.plain = stringOrComment.ReplaceAllFunc(d.plain, blankIfComment)
	}
	if len(bytes.Trim(d.plain, space)) == 0 {
		d.load(slices.Concat(text, d.lineBreakIfNeeded(), []byte("{}"+d.newline())))
		return
	}
	_, d.err = rawjson.Document(d.plain)
	if d.err == nil {
		decoder := json.NewDecoder(bytes.NewReader(d.plain))
		decoder.UseNumber()
		d.root, d.err = d.read(decoder, nil)
	}
}

// lineBreakIfNeeded ends a last line that may be a comment.
func (d *document) lineBreakIfNeeded() []byte {
	if bytes.Contains(d.text, []byte("//")) {
		return []byte(d.newline())
	}
	return nil
}

func blankIfComment(match []byte) []byte {
	if match[0] == '"' {
		return match
	}
	blank := bytes.Repeat([]byte(" "), len(match))
	for i, c := range match {
		if c == '\n' {
			blank[i] = c
		}
	}
	return blank
}

// read returns the next child of parent, or the root.
func (d *document) read(decoder *json.Decoder, parent *node) (*node, error) {
	next := func() int { return len(d.plain) - len(bytes.TrimLeft(d.plain[decoder.InputOffset():], space+",:")) }
	n := &node{parent: parent, from: next()}
	if parent != nil && d.plain[parent.start] == '{' {
		key, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		n.key, _ = key.(string)
	}
	n.start = next()
	token, err := decoder.Token()
	if _, opens := token.(json.Delim); opens {
		for decoder.More() {
			child, err := d.read(decoder, n)
			if err != nil {
				return nil, err
			}
			n.children = append(n.children, child)
		}
		_, err = decoder.Token()
	}
	if err != nil {
		return nil, err
	}
	n.end = int(decoder.InputOffset())
	n.value, err = rawjson.Clean(d.plain[n.start:n.end], rawjson.MaxDepth)
	return n, err
}

func (d *document) newline() string {
	if bytes.Contains(d.text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// indentAt returns the white space that starts the line of an offset.
func (d *document) indentAt(offset int) string {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, space))])
}

// indentStep returns one level of the file's indentation.
func (d *document) indentStep() string {
	for _, child := range d.root.children {
		if indent := d.indentAt(child.from); indent != "" {
			return indent
		}
	}
	return "  "
}

// layOut indents a file that is all on one line, where there is no layout to keep.
func (d *document) layOut() {
	root := d.text[d.root.start:d.root.end]
	var indented bytes.Buffer
	if !bytes.Contains(root, []byte("\n")) && json.Indent(&indented, root, "", "  ") == nil {
		d.replace(d.root, bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte(d.newline())))
	}
}

func (d *document) replace(n *node, text []byte) {
	d.load(slices.Concat(d.text[:n.start], text, d.text[n.end:]))
}

// add makes a value the last child of an object, or with no key, of an array.
func (d *document) add(parent *node, key string, value rawjson.Value) {
	if d.err != nil {
		return
	}
	outer := d.indentAt(parent.start)
	indent := outer + d.indentStep()
	var child bytes.Buffer
	child.WriteString("\n" + indent)
	if key != "" {
		child.WriteString(string(rawjson.Quote(key)) + ": ")
	}
	d.err = json.Indent(&child, value, indent, d.indentStep())

	// The child goes after any last comment, and the comma before it.
	at := len(bytes.TrimRight(d.text[:parent.end-1], space))
	commaAt, comma := at, ""
	if len(parent.children) > 0 {
		commaAt, comma = parent.children[len(parent.children)-1].end, ","
	} else if !bytes.Contains(d.text[at:parent.end], []byte("\n")) {
		child.WriteString("\n" + outer)
	}
	added := bytes.ReplaceAll(child.Bytes(), []byte("\n"), []byte(d.newline()))
	d.load(slices.Concat(d.text[:commaAt], []byte(comma), d.text[commaAt:at], added, d.text[at:]))
}

// remove takes a node out of its parent, with its comma and the white space before it.
func (d *document) remove(n *node) {
	before, after := bytes.Clone(d.text[:n.from]), bytes.Clone(d.text[n.end:])
	kept := len(bytes.TrimRight(before, space))
	followsComment := d.plain[kept-1] == ' '
	tail := before[kept:]
	before = before[:kept:kept]

	siblings := n.parent.children
	if n != siblings[len(siblings)-1] {
		comma := bytes.IndexByte(d.plain[n.end:], ',')
		after = slices.Delete(after, comma, comma+1)
	} else if len(siblings) > 1 {
		comma := bytes.LastIndexByte(d.plain[:n.from], ',')
		before = slices.Delete(before, comma, comma+1)
	}
	// A comment must not swallow what followed the node on its line.
	if followsComment && after[0] != '\n' && after[0] != '\r' {
		before = append(before, tail...)
	}
	d.load(slices.Concat(before, after))
}
