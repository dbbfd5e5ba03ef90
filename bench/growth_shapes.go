package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// shape is one way in which a store grows.
type shape struct {
	// units names what it has many of, and small is how many the smaller store has.
	units string
	small int
	write func(l *logs, n int)
}

var shapes = []shape{
	{"sessions", 200, func(l *logs, n int) {
		for range n {
			l.begin()
			l.work(6)
		}
	}},
	{"calls in one session", 1200, func(l *logs, n int) {
		l.begin()
		for i := range n / 12 {
			l.work(12)
			if i%50 == 49 {
				l.compact()
			}
		}
	}},
	{"files", 400, func(l *logs, n int) {
		l.begin()
		for i := range n {
			path := fmt.Sprintf("/src/pkg%d/file%d.go", i/12, i%12)
			l.call("Read", fmt.Sprintf(`{"file_path":%q}`, path), `1\tpackage a\n2\tconst limit = 1\n`, false)
			l.call("Edit", fmt.Sprintf(`{"file_path":%q,"old_string":"limit = 1","new_string":"limit = 2"}`, path), "The file has been updated.", false)
			if i%20 == 19 {
				l.testAndClaim()
			}
		}
	}},
	{"open lesions", 500, func(l *logs, n int) {
		l.begin()
		for i := range n {
			// Digits would not tell one error from another.
			name := strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, fmt.Sprintf("%06d", i))
			if i%2 == 0 {
				l.call("Bash", fmt.Sprintf(`{"command":"pytest tests/test_%s.py"}`, name),
					fmt.Sprintf(`FAILED tests/test_%[1]s.py::test_%[1]s - KeyError: %[1]s\n1 failed, 2 passed in 0.1s`, name), true)
				continue
			}
			for range 3 {
				l.call("Bash", fmt.Sprintf(`{"command":"./job %s"}`, name), "Error: "+name+" is broken", true)
			}
		}
	}},
}

// logs writes synthetic Claude Code transcripts. Every session writes notes, which is also on disk.
type logs struct {
	*generator
	notes string
	// session is the latest, and parent its last line.
	session, parent string
	texts           map[string]*bytes.Buffer
}

const notesText = "Keep the limit at 2.\n"

// writeShape writes a shape's transcripts into dir/logs.
func writeShape(s shape, n int, dir string) (*logs, error) {
	l := &logs{generator: newGenerator(4), notes: filepath.Join(dir, "NOTES.md"), texts: map[string]*bytes.Buffer{}}
	s.write(l, n)
	if err := os.MkdirAll(filepath.Join(dir, "logs"), 0o700); err != nil {
		return nil, err
	}
	for session, text := range l.texts {
		if err := os.WriteFile(filepath.Join(dir, "logs", session+".jsonl"), text.Bytes(), 0o600); err != nil {
			return nil, err
		}
	}
	return l, os.WriteFile(l.notes, []byte(notesText), 0o600)
}

func (l *logs) line(kind, format string, args ...any) {
	id := l.uuid()
	fmt.Fprintf(l.texts[l.session], `{"parentUuid":%q,"cwd":"/src","sessionId":%q,"version":"2.1.0","type":%q,"uuid":%q,"timestamp":%q,%s}`+"\n",
		l.parent, l.session, kind, id, l.tick().Format(time.RFC3339Nano), fmt.Sprintf(format, args...))
	l.parent = id
}

func (l *logs) begin() {
	l.session = l.uuid()
	l.texts[l.session] = new(bytes.Buffer)
	l.prompt()
	l.call("Read", `{"file_path":"/src/pkg0/file0.go"}`, `1\tpackage a\n`, false)
	l.call("Write", fmt.Sprintf(`{"file_path":%q,"content":%q}`, l.notes, notesText), "File created successfully.", false)
}

func (l *logs) prompt() {
	l.line("user", `"message":{"role":"user","content":"Raise the limit, and never rename it. %s"}`, l.text(100))
}

func (l *logs) reply(block string) {
	l.line("assistant", `"message":{"id":"msg_%x","role":"assistant","model":"claude-sonnet-4-5","content":[%s],`+
		`"usage":{"input_tokens":4,"cache_read_input_tokens":50000,"output_tokens":120}}`, l.random.Uint64(), block)
}

func (l *logs) call(tool, input, output string, fails bool) {
	id := l.random.Uint64()
	l.reply(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%x","name":%q,"input":%s}`, id, tool, input))
	l.line("user", `"message":{"role":"user","content":[{"tool_use_id":"toolu_%x","type":"tool_result","content":"%s","is_error":%t}]}`, id, output, fails)
}

func (l *logs) compact() {
	l.line("system", `"subtype":"compact_boundary","compactMetadata":{"trigger":"auto"}`)
	l.line("user", `"isCompactSummary":true,"message":{"role":"user","content":"The user wants the limit raised."}`)
}

// work is a prompt and so many calls, of which the last runs the tests.
func (l *logs) work(calls int) {
	l.prompt()
	for range calls - 1 {
		tool, input, fails := l.generator.call()
		l.call(tool, input, string(l.text(300)), fails)
	}
	l.testAndClaim()
}

func (l *logs) testAndClaim() {
	l.call("Bash", `{"command":"go test ./..."}`, `ok  \tapp\t0.01s`, false)
	l.reply(`{"type":"text","text":"That is done, and all tests pass."}`)
}
