// Package revision is the format of an event that corrects or withdraws an earlier one.
//
// A revision's subject names the earlier event, so the link outlives an erasure. Its agent
// and session are the right stream, and its body has the right kind and body. FORMAT.md
// specifies it. The ledger guards it, and the trail index applies it.
package revision

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Kind is a revision's own kind.
const Kind = "ans.revision"

const subjectPrefix = "event:"

// revisable lists the kinds that a log is read into. The others are ansdb's own
// statements, or have corrections of their own, as facts do.
var revisable = []string{"observation", "message", "system", "thinking", "tool.call", "tool.result", "usage", "session", "fork", "compaction", "other"}

// Revisable reports whether an event of that kind can be revised, and be the result of a revision.
func Revisable(kind string) bool { return slices.Contains(revisable, kind) }

// Subject returns the subject of the revisions of an event.
func Subject(seq uint64) string { return subjectPrefix + strconv.FormatUint(seq, 10) }

// Target returns the event that is revised by the one with that seq, kind and subject, or 0.
func Target(seq uint64, kind, subject string) uint64 {
	if kind != Kind {
		return 0
	}
	target, err := strconv.ParseUint(strings.TrimPrefix(subject, subjectPrefix), 10, 64)
	if err != nil || target >= seq || subject != Subject(target) {
		return 0
	}
	return target
}

// Correction returns the body of a revision that gives an event's right kind and body.
func Correction(kind string, body rawjson.Value) rawjson.Value {
	return make(rawjson.Builder, 0, len(body)+64).Text("kind", kind).Raw("body", body).Done()
}

// Withdrawal returns the body of a revision that takes an event out of every derived table.
func Withdrawal(reason string) rawjson.Value {
	return rawjson.Builder{}.Raw("withdrawn", rawjson.Value("true")).Text("reason", reason).Done()
}

// Read returns what a revision's body says that the event is. kind is "" for a withdrawal.
// It is not valid if it is neither, and then it changes nothing.
func Read(revision rawjson.Value) (kind string, body rawjson.Value, valid bool) {
	if revision.Get("withdrawn").True() {
		return "", nil, true
	}
	kind = revision.Get("kind").Text()
	return kind, revision.Get("body"), Revisable(kind)
}

// WithFamilies returns seqs, with the events that any of them revise and all revisions of
// those, in order. They are erased together, since each is a copy of much the same text.
// targetOf applies [Target] to an event up to head.
func WithFamilies(seqs []uint64, head uint64, targetOf func(seq uint64) (uint64, error)) ([]uint64, error) {
	members, first := map[uint64]bool{}, head
	for _, seq := range seqs {
		target, err := targetOf(seq)
		if err != nil {
			return nil, err
		}
		members[seq], first = true, min(first, seq)
		if target != 0 {
			members[target], first = true, min(first, target)
		}
	}
	for seq := first + 1; seq <= head; seq++ {
		target, err := targetOf(seq)
		if err != nil {
			return nil, err
		}
		if members[target] {
			members[seq] = true
		}
	}
	return slices.Sorted(maps.Keys(members)), nil
}

type allowedKey struct{}

// Allow returns a context in which an append may have revisions. Their kind is reserved,
// so only ansdb's own packages can write them.
func Allow(ctx context.Context) context.Context { return context.WithValue(ctx, allowedKey{}, true) }

// Allowed reports whether ctx came from [Allow].
func Allowed(ctx context.Context) bool { return ctx.Value(allowedKey{}) != nil }
