package main

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/ledger"
)

const (
	vocabularySize = 20_000
	liveSessions   = 4
	sessionEvents  = 250
)

var corpusStart = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// generator makes synthetic agent-like events. Text is drawn word by word from a
// Zipf vocabulary, and no line is ever reused.
type generator struct {
	random *rand.Rand
	zipf   *rand.Zipf
	words  []string
	now    time.Time
	count  int

	sessions [liveSessions]string
	entries  []ansdb.Entry
}

func newGenerator(seed uint64) *generator {
	g := &generator{random: rand.New(rand.NewPCG(seed, seed)), now: corpusStart}
	g.zipf = rand.NewZipf(g.random, 1.3, 2, vocabularySize-1)
	const consonants, vowels = "tnsrldcmpfgbhvwk", "eaiou"
	separators := []string{" ", " ", " ", " ", " ", "_", ".", "(", ") ", " = ", ", ", "/", ": ", `\n`, `\n    `, `\"`}
	for range vocabularySize {
		var word []byte
		for range 1 + g.random.IntN(4) {
			word = append(word, consonants[g.random.IntN(len(consonants))], vowels[g.random.IntN(len(vowels))])
		}
		g.words = append(g.words, string(word)+separators[g.random.IntN(len(separators))])
	}
	return g
}

// text returns the inside of a JSON string, of log-normal length around median.
func (g *generator) text(median float64) []byte {
	size := int(min(median*math.Exp(g.random.NormFloat64()*0.9), 200_000))
	text := make([]byte, 0, size+32)
	for len(text) < size {
		if text = append(text, g.words[g.zipf.Uint64()]...); g.random.IntN(25) == 0 {
			text = append(strconv.AppendInt(text, g.random.Int64N(2000), 10), ' ')
		}
	}
	return text
}

func (g *generator) uuid() string {
	a, b := g.random.Uint64(), g.random.Uint64()
	return fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", a>>32, uint16(a>>16), uint16(a), b>>48, b&(1<<48-1))
}

func (g *generator) tick() time.Time {
	g.count++
	g.now = g.now.Add(time.Duration(1+g.random.IntN(4000)) * time.Millisecond)
	return g.now
}

func (g *generator) add(slot int, kind, subject, format string, args ...any) {
	g.entries = append(g.entries, ansdb.Entry{
		Kind: kind, Agent: fmt.Sprint("agent-", slot), Session: g.sessions[slot], Subject: subject, ID: g.uuid(),
		ValidFrom: g.tick(), Body: fmt.Appendf(nil, format, args...),
	})
}

// call returns a tool's name and input, and whether it fails.
func (g *generator) call() (tool, input string, fails bool) {
	path := fmt.Sprintf("/src/pkg%d/file%d.go", g.random.IntN(8), g.random.IntN(12))
	switch n := g.random.IntN(10); {
	case n < 1:
		return "Bash", `{"command":"go test ./..."}`, g.random.IntN(3) == 0
	case n < 3:
		return "Bash", fmt.Sprintf(`{"command":"grep -rn 'x%s' /src","description":"%s"}`, g.text(10), g.text(300)), false
	case n < 6:
		return "Read", fmt.Sprintf(`{"file_path":%q}`, path), false
	}
	return "Edit", fmt.Sprintf(`{"file_path":%q,"old_string":"%s","new_string":"%s"}`, path, g.text(350), g.text(450)), g.random.IntN(20) == 0
}

// turn adds one step of one of the sessions that run side by side.
func (g *generator) turn() {
	slot := g.random.IntN(liveSessions)
	if g.sessions[slot] == "" || g.random.IntN(sessionEvents/3) == 0 {
		g.sessions[slot] = g.uuid()
	}
	if g.random.IntN(12) == 0 {
		g.add(slot, "observation", "", `{"text":"%s"}`, g.text(400))
	}
	if g.random.IntN(8) == 0 {
		g.add(slot, "fact", fmt.Sprint("subject-", g.random.IntN(500)), `{"predicate":"p%d","value":"%s","confidence":0.9}`, g.random.IntN(4), g.text(30))
	}
	if g.random.IntN(2) == 0 {
		g.add(slot, "message", "", `{"text":"%s"}`, g.text(800))
		g.add(slot, "usage", "", `{"response_id":"msg_%x","model":"model-1","input_tokens":%d,"cache_read_tokens":%d,"output_tokens":%d}`,
			g.random.Uint64(), g.random.IntN(50), g.random.IntN(150_000), g.random.IntN(900))
	}
	tool, input, fails := g.call()
	id, outcome := g.random.Uint64(), map[bool]string{false: "ok", true: "failed"}[fails]
	g.add(slot, "tool.call", "", `{"call_id":"call_%x","tool":%q,"input":%s}`, id, tool, input)
	g.add(slot, "tool.result", "", `{"call_id":"call_%x","tool":%q,"outcome":%q,"output":"%s"}`, id, tool, outcome, g.text(1100))
}

// batches yields the next n events, as many at a time as one append takes.
func (g *generator) batches(n int) iter.Seq[[]ansdb.Entry] {
	return func(yield func([]ansdb.Entry) bool) {
		for n > 0 && yield(g.next(min(n, ledger.MaxBatchEntries))) {
			n -= ledger.MaxBatchEntries
		}
	}
}

// next returns the next n events.
func (g *generator) next(n int) []ansdb.Entry {
	for len(g.entries) < n {
		g.turn()
	}
	entries := g.entries[:n:n]
	g.entries = g.entries[n:]
	return entries
}
