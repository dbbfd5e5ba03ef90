// Package yamlfile reads a YAML file as people save it, into nodes that know their lines.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ansdb/ansdb/internal/text/textio"
)

// MaxBytes is the size of the largest file that is read.
const MaxBytes = 4 << 20

// File is one YAML document.
type File struct {
	Name string
	// Root is nil if the file has nothing but comments.
	Root *yaml.Node
}

// ReadText returns a small file's text as UTF-8, with line feeds.
func ReadText(path string) (text []byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	in, err := textio.Decode(file)
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(in, MaxBytes+1))
	}
	if err == nil && len(text) > MaxBytes {
		err = errors.New("it is over the limit of 4 MiB")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), nil
}

// Read reads and parses a file.
func Read(path string) (File, error) {
	text, err := ReadText(path)
	if err != nil {
		return File{}, err
	}
	return Parse(path, text)
}

// Parse reads one document. name is for errors.
func Parse(name string, text []byte) (File, error) {
	f, decoder := File{Name: name}, yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return f, nil
		case err != nil:
			message := strings.TrimPrefix(err.Error(), "yaml: ")
			if !strings.HasPrefix(message, "line ") {
				message = "line 1: " + message
			}
			return f, fmt.Errorf("%s, %s%s", name, message, hint(text, message))
		case IsNull(document.Content[0]):
		case f.Root != nil:
			return f, f.Errorf(&document, "a second document starts here, and only one is read")
		default:
			f.Root = document.Content[0]
		}
	}
}

// hint names what is hard to see on or just after the line that the parser's message starts with.
func hint(text []byte, message string) string {
	var first, number int
	_, _ = fmt.Sscanf(message, "line %d", &first) // The message always starts so.
	for line := range strings.Lines(string(text)) {
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		number++
		switch {
		case number < first-1 || number > first+1:
		case strings.Contains(indent, "\t"):
			return fmt.Sprintf(": line %d is indented with a tab, and YAML needs spaces", number)
		case strings.Contains(line, ":\u00a0") || strings.HasPrefix(line[len(indent):], "\u00a0"):
			return fmt.Sprintf(": line %d has a no-break space, and YAML needs a plain one", number)
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf(": take out the Markdown fence on line %d", number)
		}
	}
	return ""
}

// Errorf returns an error that names the node's line.
func (f File) Errorf(at *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", f.Name, at.Line, fmt.Errorf(format, args...))
}

// IsNull reports whether a node is null, or empty.
func IsNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// Resolve returns what an alias stands for, and any other node as it is.
func Resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Members yields a mapping's keys and values, with aliases resolved.
func Members(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; i+1 < len(mapping.Content) && yield(mapping.Content[i], Resolve(mapping.Content[i+1])); i += 2 {
			continue
		}
	}
}
