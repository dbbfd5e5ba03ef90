package spool

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"sort"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// The hook names a call and its result after the agent's call id, so that hearing of one
// call twice, before and after it runs, stores it once. But some providers number their
// calls afresh in each response. So each further use of an id gets a number, and only the
// store can tell which use a payload is about. That is decided here, both when the hook
// appends and when its spool is taken in.

// redeliveredWithin is how soon an event that is the same in every way must follow to be
// taken for the same one, as from a hook that is installed twice.
const redeliveredWithin = 10 * time.Second

// ID returns the id of a stream's event of that kind and name, such as a call id at its
// first use. It must never change, since a session can outlast the release that began it.
func ID(agent, session, eventKind, name string) string {
	sum := sha256.Sum256([]byte(strings.Join([]string{agent, session, eventKind, name}, "\x00")))
	return fmt.Sprintf("%s%x", kind.LivePrefix, sum[:16])
}

// Append adds the entries of some payloads as one batch. A call and its result get the ids
// of the use that they belong to, and an id that is taken is a duplicate.
func Append(ctx context.Context, store Store, payloads ...[]ledger.Entry) (ledger.Result, error) {
	u := uses{store: store, pending: map[string]*sighting{}}
	var entries []ledger.Entry
	for _, payload := range payloads {
		start := len(entries)
		entries = append(entries, payload...)
		if err := u.number(ctx, entries[start:]); err != nil {
			return ledger.Result{}, err
		}
	}
	return store.Append(ctx, entries, ledger.KeepFirst())
}

// Store is where the hook's events go.
type Store interface {
	View(context.Context) (*ledger.View, error)
	Append(context.Context, []ledger.Entry, ...ledger.AppendOption) (ledger.Result, error)
}

// sighting is an event of the hook's, stored or about to be.
type sighting struct {
	time time.Time
	body []byte
}

// uses looks up the hook's events, and keeps the first error.
type uses struct {
	store   Store
	view    *ledger.View
	pending map[string]*sighting
	err     error
}

func useID(first string, use int) string {
	if use == 0 {
		return first
	}
	return fmt.Sprintf("%s#%d", first, use+1)
}

func (u *uses) find(id string) *sighting {
	if s := u.pending[id]; s != nil || u.err != nil {
		return s
	}
	seq, err := u.view.SeqOfID(id)
	u.err = err
	if seq == 0 {
		return nil
	}
	e, err := u.view.Event(seq, ledger.Bodies)
	u.err = err
	return &sighting{e.ValidFrom, e.Body}
}

func (u *uses) number(ctx context.Context, payload []ledger.Entry) (err error) {
	for i := range payload {
		e := &payload[i]
		if e.Kind == kind.Session || e.Kind == kind.ToolResult || !strings.HasPrefix(e.ID, kind.LivePrefix) {
			continue
		}
		if u.view == nil {
			u.view, err = u.store.View(ctx)
			if err != nil {
				return err
			}
		}
		switch {
		case e.Kind == kind.ToolCall:
			u.numberCall(e, payload[i+1:])
		case e.Kind == kind.Message && rawjson.Value(e.Body).Get(WholeTurn).True():
			u.numberAnswer(e)
		default:
			u.numberByTime(e)
		}
	}
	return u.err
}

// numberByTime takes an event for a copy of one that has its id and is close in time, and
// otherwise for the id's next use.
func (u *uses) numberByTime(e *ledger.Entry) {
	use := u.count(e.ID)
	for earlier := range use {
		stored := u.find(useID(e.ID, earlier))
		if stored != nil && e.ValidFrom.Sub(stored.time).Abs() < redeliveredWithin {
			use = earlier
			break
		}
	}
	e.ID = useID(e.ID, use)
	u.note(e)
}

// numberCall numbers a call, and its result if that is the first of the entries after it.
func (u *uses) numberCall(call *ledger.Entry, after []ledger.Entry) {
	var result *ledger.Entry
	resultID := ID(call.Agent, call.Session, kind.ToolResult, rawjson.Value(call.Body).Get("call_id").Text())
	if len(after) > 0 && after[0].ID == resultID {
		result = &after[0]
	}
	use := u.choose(call, result, resultID)
	call.ID = useID(call.ID, use)
	u.note(call)
	if result != nil {
		result.ID = useID(resultID, use)
		u.note(result)
	}
}

func (u *uses) note(e *ledger.Entry) {
	if u.find(e.ID) == nil {
		u.pending[e.ID] = &sighting{e.ValidFrom.Truncate(time.Microsecond), e.Body}
	}
}

// count returns how often an id has been used, in a logarithmic number of lookups.
func (u *uses) count(first string) int {
	limit := 0
	for u.find(useID(first, limit)) != nil {
		limit = 2*limit + 1
	}
	return sort.Search(limit, func(use int) bool { return u.find(useID(first, use)) == nil })
}

// choose returns the use of its id that a call is. result is nil before the call has run.
func (u *uses) choose(call, result *ledger.Entry, resultID string) int {
	next := u.count(call.ID)
	if next == 0 {
		return 0
	}
	at := call.ValidFrom
	if result != nil {
		at = result.ValidFrom
	}
	// A payload comes again with its own time if it was spooled after an append that did succeed.
	for use := next - 1; use >= 0; use-- {
		id := useID(call.ID, use)
		if result != nil {
			id = useID(resultID, use)
		}
		stored := u.find(id)
		if stored != nil && stored.time.UnixMicro() == at.UnixMicro() {
			return use
		} else if stored != nil && stored.time.Before(at) {
			break
		}
	}
	lastCall, lastResult := u.find(useID(call.ID, next-1)), u.find(useID(resultID, next-1))
	// Two hooks may be given an input's members in different orders.
	sameCall := lastCall != nil && rawjson.Fingerprint(lastCall.body) == rawjson.Fingerprint(call.Body)
	switch {
	case result != nil && rawjson.Value(result.Body).Get(Fallback).True() && !isOtherTool(lastCall, call):
		return next - 1
	// Another hook may have changed the input between the two payloads.
	case lastResult == nil && (sameCall || result != nil):
		return next - 1
	case sameCall && result != nil && bytes.Equal(lastResult.body, result.Body) && at.Sub(lastResult.time).Abs() < redeliveredWithin:
		return next - 1
	// A hook that runs in the background may tell of a call's start after its end.
	case sameCall && result == nil && at.Before(lastResult.time):
		return next - 1
	}
	return next
}

// isOtherTool is false for a stored call that has been erased, since it can't be told.
func isOtherTool(stored *sighting, call *ledger.Entry) bool {
	if stored == nil {
		return false
	}
	tool := rawjson.Value(stored.body).Get("tool").Text()
	return tool != "" && tool != rawjson.Value(call.Body).Get("tool").Text()
}
