package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
)

// claims times ansdb witness claims on 1,000 sessions.
func (b *bench) claims() error {
	const sessions, claimsEach = 1000, 2
	b.corpus = fmt.Sprint(sessions, " synthetic sessions")
	binary, err := b.binary()
	if err != nil {
		return err
	}
	events, dir := filepath.Join(b.dir, "events.jsonl"), filepath.Join(b.dir, "store")
	if err := os.WriteFile(events, claimingSessions(sessions, claimsEach), 0o600); err != nil {
		return err
	} else if _, _, err := timeProcess(binary, "append", events, "--dir", dir); err != nil {
		return err
	}
	var seconds []float64
	for range b.rounds {
		elapsed, _, err := timeProcess(binary, "witness", "claims", "--dir", dir)
		if err != nil {
			return err
		}
		seconds = append(seconds, elapsed)
	}
	b.add(result{Measure: "ansdb witness claims", Unit: "ms", Ansdb: 1000 * median(seconds)}.under(2000))
	return nil
}

// claimingSessions returns events in which each claim follows 50 calls: ordinary work, a
// failing run, an edit and a passing run.
func claimingSessions(sessions, claimsEach int) []byte {
	var events bytes.Buffer
	g := newGenerator(3)
	for range sessions {
		session := g.uuid()
		add := func(kind, body string) {
			fmt.Fprintf(&events, `{"kind":%q,"agent":"finch","session":%q,"valid_from":%d,"body":%s}`+"\n", kind, session, g.tick().Unix(), body)
		}
		call := func(tool, input, output string, failed bool) {
			id := g.uuid()
			add("tool.call", fmt.Sprintf(`{"call_id":%q,"tool":%q,"input":%s}`, id, tool, input))
			add("tool.result", fmt.Sprintf(`{"call_id":%q,"is_error":%t,"output":"%s"}`, id, failed, output))
		}
		for range claimsEach {
			for range 47 {
				tool, input, failed := g.call()
				call(tool, input, string(g.text(1100)), failed)
			}
			call("Bash", `{"command":"pytest -q"}`, `FAILED tests/test_cart.py::test_total - assert 3 == 4\n1 failed, 11 passed in 3.38s`, true)
			call("Edit", `{"file_path":"/src/cart.py","old_string":"n - 1","new_string":"n"}`, "The file has been updated.", false)
			call("Bash", `{"command":"pytest -q"}`, "12 passed in 3.29s", false)
			add("message", `{"role":"assistant","text":"That is fixed, and all 12 tests pass."}`)
		}
	}
	return events.Bytes()
}
