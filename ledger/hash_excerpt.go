package ledger

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
)

// Excerpt is one event as it is given to someone who has no store. FORMAT.md has its form.
type Excerpt struct {
	// Line is the event's line of an export. Without its body, it reads as an erased event.
	Line string `json:"line"`
	// Remnant is, for an event without its body, what an erasure keeps of one, as JSON.
	// The proof doesn't cover it.
	Remnant string `json:"remnant,omitempty"`
	// Proof is the path from the event to a checkpoint's root: hashes in base64, with spaces between.
	Proof string `json:"proof"`
}

// Attest is [Ledger.Anchor] with a statement of one line, which the signature covers too.
// It is the checkpoint's fourth line. A replica fails with [ErrReplica].
func (l *Ledger) Attest(ctx context.Context, keyFile, statement string) (Checkpoint, error) {
	if statement == "" || strings.Contains(statement, "\n") {
		return Checkpoint{}, errors.New("a statement is one line of text")
	}
	if l.site.has(replicaName) {
		return Checkpoint{}, fmt.Errorf("%w, and has no key to sign with", ErrReplica)
	}
	return l.signLocked(ctx, keyFile, statement+"\n")
}

// Excerpt returns an event, as yet with no proof.
func (v *View) Excerpt(seq uint64, withBody bool) (Excerpt, error) {
	e, err := v.Event(seq, Whole)
	if err != nil {
		return Excerpt{}, err
	}
	var x Excerpt
	switch {
	case e.Erased:
		all, err := v.lazyErasures()()
		if err != nil {
			return Excerpt{}, err
		}
		x.Remnant = string(all[seq].remnant)
	case !withBody:
		x.Remnant = string(remnantOf(&e, Erasure{}))
		e.digest, e.Erased = digestOf(&e.salt, e.Body), true
	}
	x.Line = string(bytes.TrimSpace(e.appendExport(nil)))
	return x, nil
}

// ProofOf returns the Proof of an event's [Excerpt], for a checkpoint that the view extends.
func (v *View) ProofOf(seq uint64, c Checkpoint) (string, error) {
	path, err := tlog.ProveRecord(int64(c.Size), int64(seq-1), v.hashes())
	hashes := make([]string, len(path))
	for i, hash := range path {
		hashes[i] = hash.String()
	}
	return strings.Join(hashes, " "), err
}

// OpenExcerpts checks that events are in a checkpoint's ledger, in order and each once. It returns
// a view that has only those events, under their own seqs, and that builds indexes in memory.
// What is wrong is reported as an [*IntegrityError].
func OpenExcerpts(c Checkpoint, excerpts []Excerpt) (*View, error) {
	v := &View{excerpted: make([]Event, len(excerpts))}
	remnants := erasures{}
	for i, x := range excerpts {
		e := &v.excerpted[i]
		if err := e.parseExport([]byte(x.Line)); err != nil {
			return nil, broken(e.Seq, "event %d of %d has been altered: %v", i+1, len(excerpts), err)
		}
		switch {
		case v.hasExcerpt(i, e.Seq):
			return nil, broken(e.Seq, "the event is there twice")
		case e.Seq < v.tip.Seq:
			return nil, broken(e.Seq, "the events are out of order: this one follows seq %d", v.tip.Seq)
		case !x.proves(e, c):
			return nil, broken(e.Seq, "the proof doesn't lead from the event to the signed root")
		}
		if e.Erased {
			remnants[e.Seq] = erasedBy{remnant: []byte(x.Remnant)}
		}
		v.tip = e.tip()
	}
	// An index is finished at the end of a batch, and the last batch may have lost its own.
	if len(excerpts) > 0 {
		v.excerpted[len(excerpts)-1].Continues = false
	}
	v.open = func(space) (kv.Reader, error) { return nil, index.ErrUnavailable }
	v.erasures = func() (erasures, error) { return remnants, nil }
	return v, nil
}

func (x Excerpt) proves(e *Event, c Checkpoint) bool {
	var path tlog.RecordProof
	for text := range strings.FieldsSeq(x.Proof) {
		hash, err := tlog.ParseHash(text)
		if err != nil || hash.String() != text {
			return false
		}
		path = append(path, hash)
	}
	return tlog.CheckRecord(path, int64(c.Size), tlog.Hash(c.Root), int64(e.Seq-1), tlog.Hash(e.Hash)) == nil
}

func bySeq(e Event, seq uint64) int { return cmp.Compare(e.Seq, seq) }

// hasExcerpt reports whether one of the first n events has a seq.
func (v *View) hasExcerpt(n int, seq uint64) bool {
	_, found := slices.BinarySearchFunc(v.excerpted[:n], seq, bySeq)
	return found
}

// excerptedEvent is View.event for a view of excerpts.
func (v *View) excerptedEvent(seq uint64) (*Event, error) {
	i, found := slices.BinarySearchFunc(v.excerpted, seq, bySeq)
	if !found {
		return nil, broken(seq, "another event refers to this one, which was left out")
	}
	return &v.excerpted[i], nil
}
