package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ansdb/ansdb/ledger"
)

const readingRuns = 11

// reading times the commands that read a session or a file, as whole processes. The session
// is one of 600 calls among all the others. The worst cases are the session that has a quarter
// of the events, and a file that thousands of calls name and none gives whole.
func (b *bench) reading() (err error) {
	binary, err := b.binary()
	if err != nil {
		return err
	}
	s, err := b.serve(binary, b.events)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	const session = "editing"
	onDisk := filepath.Join(b.dir, "module0.py")
	entries, text := editingSession(session, b.dir)
	if err := errors.Join(s.append(entries), os.WriteFile(onDisk, []byte(text), 0o600)); err != nil {
		return err
	}
	for _, c := range []struct {
		name    string
		args    []string
		isWorst bool
	}{
		{name: "sessions", args: []string{"sessions"}},
		{name: "show", args: []string{"show", session}},
		{name: "file", args: []string{"file", "module0.py"}},
		{name: "diff", args: []string{"diff", session}},
		{name: "blame", args: []string{"blame", onDisk}},
		{name: "context", args: []string{"context", session}},
		{name: "knew, after a compaction", args: []string{"knew", "--session", session}},
		{"show --around, in the longest session", []string{"show", "--around", "1000"}, true},
		{"file, of the busiest file", []string{"file", "/src/pkg0/file0.go"}, true},
	} {
		times, err := race(readingRuns*b.rounds, func() error { return s.run("", c.args...) })
		if err != nil {
			return err
		}
		measured := result{Measure: "ansdb " + c.name, Unit: "ms", Ansdb: times[0] * 1e3}
		if !c.isWorst {
			measured = measured.under(100)
		}
		b.add(measured)
	}
	return nil
}

// editingSession returns a session that reads ten files of 400 lines, and then edits and tests
// them, with a compaction in the middle. It also returns the first file's last text.
func editingSession(session, folder string) (entries []ledger.Entry, first string) {
	const modules, lines, rounds = 10, 400, 295
	add := func(kind, body string) {
		entries = append(entries, ledger.Entry{Kind: kind, Agent: "finch", Session: session, Body: []byte(body)})
	}
	call := func(tool, input, output string) {
		id := fmt.Sprint("call", len(entries))
		add("tool.call", fmt.Sprintf(`{"call_id":%q,"tool":%q,"input":%s}`, id, tool, input))
		add("tool.result", fmt.Sprintf(`{"call_id":%q,"is_error":false,"output":%q}`, id, output))
	}
	pathOf := func(module int) string { return filepath.Join(folder, fmt.Sprintf("module%d.py", module)) }
	lineOf := func(n int, verb string) string { return fmt.Sprintf("value_%d = %s(arguments, %d)", n, verb, n) }
	add("session", fmt.Sprintf(`{"cwd":%q}`, folder))
	var shown strings.Builder
	for n := range lines {
		first += lineOf(n, "compute") + "\n"
		fmt.Fprintf(&shown, "%d\t%s\n", n+1, lineOf(n, "compute"))
	}
	for module := range modules {
		call("Read", fmt.Sprintf(`{"file_path":%q}`, pathOf(module)), shown.String())
	}
	for n := range rounds {
		if n%20 == 0 {
			add("observation", fmt.Sprintf(`{"text":"Cache the values from number %d on, and never rename one."}`, n))
		}
		if n == rounds/2 {
			add("compaction", `{"trigger":"auto"}`)
			add("system", `{"type":"summary","text":"The user wants values cached."}`)
		}
		call("Edit", fmt.Sprintf(`{"file_path":%q,"old_string":%q,"new_string":%q}`, pathOf(n%modules), lineOf(n, "compute"), lineOf(n, "cached")), "The file has been updated.")
		call("Bash", `{"command":"pytest -q"}`, "12 passed in 3.29s")
		if n%modules == 0 {
			first = strings.Replace(first, lineOf(n, "compute"), lineOf(n, "cached"), 1)
		}
	}
	return entries, first
}
