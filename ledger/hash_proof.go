package ledger

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ansdb/ansdb/internal/text/when"
)

const proofHeader = "c2sp.org/tlog-proof@v1"

// Prove returns a proof, in the form of c2sp.org/tlog-proof, that the event numbered
// seq is in the ledger. It has the event's leaf, so it shows the headers and times but
// not the body. Its checkpoint is that of [Ledger.Anchor] with keyFile.
func (l *Ledger) Prove(ctx context.Context, seq uint64, keyFile string) ([]byte, error) {
	view, err := l.View(ctx)
	if err != nil {
		return nil, err
	}
	e, err := view.Event(seq, Whole)
	if err != nil {
		return nil, err
	}
	c, err := l.Anchor(ctx, keyFile)
	if err != nil {
		return nil, err
	} else if seq > c.Size {
		return nil, fmt.Errorf("the replica's checkpoint ends at seq %d: pull again", c.Size)
	} else if view, err = l.View(ctx); err != nil {
		return nil, err
	}
	path, err := tlog.ProveRecord(int64(c.Size), int64(seq-1), view.hashes())
	if err != nil {
		return nil, err
	}
	proof := fmt.Appendf(nil, "%s\nextra %s\nindex %d\n", proofHeader, base64.StdEncoding.EncodeToString(e.appendLeaf(nil)), seq-1)
	for _, hash := range path {
		proof = fmt.Appendln(proof, hash)
	}
	proof = append(append(proof, '\n'), c.Signed...)
	// A proof that nobody could accept means that the log has changed under its tree.
	_, _, err = VerifyProof(proof, c.Key, nil)
	return proof, err
}

// VerifyProof checks a proof with a verifier key, and needs no store. It returns the
// event that is proven, and the checkpoint that has it. The event has no Body, unless
// line is given: that is its line of an export, and must be the same event.
// What is wrong is reported as an [*IntegrityError].
func VerifyProof(proof []byte, key string, line []byte) (Event, Checkpoint, error) {
	head, signed, _ := bytes.Cut(asWritten(proof), []byte("\n\n"))
	leaf, position, path, ok := parseProof(string(head))
	if !ok {
		return Event{}, Checkpoint{}, broken(0, "it is not a proof: that starts with the lines %s, extra and index, and then has a hash on each", proofHeader)
	}
	c, err := OpenCheckpoint(signed, key)
	if err != nil {
		return Event{}, Checkpoint{}, err
	}
	var e Event
	switch {
	case tlog.CheckRecord(path, int64(c.Size), tlog.Hash(c.Root), position, tlog.RecordHash(leaf)) != nil:
		return Event{}, Checkpoint{}, broken(0, "the proof doesn't lead from its event to the signed root")
	case !e.parseLeaf(leaf) || e.Seq != uint64(position)+1:
		return Event{}, Checkpoint{}, broken(0, "what the proof has at its index is not that event of a ledger of format %d", formatVersion)
	case line == nil:
		return e, c, nil
	}
	var given Event
	if err := given.parseExport(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))); err != nil {
		return Event{}, Checkpoint{}, broken(e.Seq, "the event that came with the proof is wrong: %v", err)
	} else if given.Hash != e.Hash {
		return Event{}, Checkpoint{}, broken(e.Seq, "the event that came with the proof is not the one that it proves")
	}
	return given, c, nil
}

func parseProof(head string) (leaf []byte, position int64, path tlog.RecordProof, ok bool) {
	lines := strings.Split(head, "\n")
	if len(lines) < 3 || lines[0] != proofHeader {
		return nil, 0, nil, false
	}
	extra, hasExtra := strings.CutPrefix(lines[1], "extra ")
	leaf, err := base64.StdEncoding.Strict().DecodeString(extra)
	position, _ = strconv.ParseInt(strings.TrimPrefix(lines[2], "index "), 10, 64)
	ok = hasExtra && err == nil && position >= 0 && lines[2] == fmt.Sprint("index ", position)
	for _, line := range lines[3:] {
		hash, err := tlog.ParseHash(line)
		path, ok = append(path, hash), ok && err == nil && hash.String() == line
	}
	return leaf, position, path, ok
}

// parseLeaf reads what appendLeaf wrote, and reports whether that is what it is.
func (e *Event) parseLeaf(leaf []byte) bool {
	rest := leaf
	take := func(n int) []byte {
		taken := make([]byte, n)
		rest = rest[copy(taken, rest):]
		return taken
	}
	micros := func() int64 { return int64(binary.BigEndian.Uint64(take(8))) }
	flags := take(2)[1]
	e.Backfilled, e.Continues = flags&flagBackfilled != 0, flags&flagContinues != 0
	e.Seq, e.Prev = binary.BigEndian.Uint64(take(8)), Hash(take(len(e.Prev)))
	e.RecordTime, e.ValidFrom = when.FromMicros(micros()), when.FromMicros(micros())
	if end := micros(); end != noEnd {
		e.ValidTo = when.FromMicros(end)
	}
	for _, text := range e.headers() {
		*text = string(take(int(binary.BigEndian.Uint16(take(2)))))
	}
	e.digest = Hash(take(len(e.digest)))
	e.Hash = e.leafHash()
	return bytes.Equal(e.appendLeaf(nil), leaf)
}
