package ledger

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Erasure says what [Ledger.Erase] is to remove.
type Erasure struct {
	// Seqs are the events whose bodies go. Those that are already erased are left out.
	// An event and its revisions go together, whichever of them is named.
	Seqs []uint64
	// Reason is recorded in the erase event, and so can never be erased itself.
	Reason string
	// Secret, if set, is the text that the erasure is about. It is kept out of the erase event.
	Secret string
	// Mask, if set, returns JSON without what is to go, or nil if nothing of it may stay. Each
	// target that can be revised is then revised with its masked body, in the erase event's
	// batch. So the limits of a batch apply to those copies.
	Mask func(json.RawMessage) json.RawMessage
}

// Erased is the outcome of an erasure.
type Erased struct {
	// Seqs are the events whose bodies went, in order.
	Seqs []uint64
	// Head is the erase event, or zero if there was nothing left to erase.
	Head Head
}

// Erase appends an erase event, and removes its targets' bodies and salts, and every
// index, from the store's files. The chain and old anchors still verify.
//
// It copies the log into new files, so it needs that much free disk, and appends wait
// meanwhile. It happens whole or not at all. If the process dies after the copy, the
// next to open the store deletes the old files. Indexes catch up when they are read.
func (l *Ledger) Erase(ctx context.Context, erasure Erasure) (Erased, error) {
	if strings.TrimSpace(erasure.Reason) == "" {
		return Erased{}, errors.New("an erasure needs a reason")
	} else if erasure.Secret != "" && strings.Contains(erasure.Reason, erasure.Secret) {
		return Erased{}, errors.New("the reason has the text that is to be erased, and a reason stays for ever")
	}
	erased, err := l.eraseOnce(ctx, erasure, math.MaxUint64)
	if err != nil || erased.Seqs == nil {
		return erased, err
	}
	// A revision may have been appended after its event was picked. None can be now.
	erasure.Mask = nil
	late, err := l.eraseOnce(context.WithoutCancel(ctx), erasure, erased.Head.Seq)
	if late.Seqs != nil {
		erased = Erased{append(erased.Seqs, late.Seqs...), late.Head}
	}
	return erased, err
}

// eraseOnce spares the revisions after seq last, which are an erasure's own masked copies.
func (l *Ledger) eraseOnce(ctx context.Context, erasure Erasure, last uint64) (Erased, error) {
	view, err := l.View(ctx)
	if err != nil {
		return Erased{}, err
	}
	seqs, err := view.withRevisions(erasure.Seqs)
	if err != nil {
		return Erased{}, err
	}
	var (
		erased  Erased
		targets []rawjson.Value
		copies  = maskedCopies{}
	)
	for _, seq := range seqs {
		switch e, err := view.event(seq, Bodies); {
		case err != nil:
			return Erased{}, err
		case e.Kind == kindErase:
			return Erased{}, fmt.Errorf("seq %d is an erase event, which can't be erased", seq)
		case !e.Erased && seq <= last:
			erased.Seqs, targets = append(erased.Seqs, seq), append(targets, remnantOf(e, erasure))
			copies.add(e, erasure)
		}
	}
	if targets == nil {
		return erased, nil
	}
	r := &request{drafts: []draft{{Entry: Entry{Kind: kindErase, Body: eraseBody(erasure.Reason, targets)}}}}
	r.drafts = append(r.drafts, copies.drafts()...)
	for i := range r.drafts {
		_, _ = rand.Read(r.drafts[i].salt[:]) // It never fails.
	}
	if err := r.prepare(); err != nil {
		return Erased{}, fmt.Errorf("erasing %d events at once: %w", len(targets), err)
	}
	result, err := l.send(ctx, r)
	if err != nil {
		return Erased{}, err
	}
	erased.Head = Head{result.Receipts[0].Seq, result.Receipts[0].Hash}
	// The owner has let the store go, and opening it again deletes the old files.
	if _, err := l.View(context.WithoutCancel(ctx)); err != nil {
		return Erased{}, fmt.Errorf("the erasure is recorded as seq %d, but the old files stay until the store can be opened: %w", erased.Head.Seq, err)
	}
	return erased, nil
}

// spares reports whether a value has nothing that the erasure is about.
func (e Erasure) spares(v rawjson.Value) bool {
	return !e.isHeldBy(v) && (e.Mask == nil || bytes.Equal(e.Mask(json.RawMessage(v)), v))
}

func (e Erasure) isHeldBy(text []byte) bool { return e.Secret != "" && rawjson.Holds(text, e.Secret) }

func eraseBody(reason string, targets []rawjson.Value) []byte {
	return rawjson.Builder{}.Text("reason", reason).Raw("targets", rawjson.NewArray(targets)).Done()
}

// remnantOf returns what an erase event keeps of its target: enough to tell which fact
// or call it was, so that erasing it revives no older value and leaves no call running.
func remnantOf(e *Event, erasure Erasure) rawjson.Value {
	body, remnant := rawjson.Value(e.Body), rawjson.Builder{}.Int("seq", int64(e.Seq))
	if kind, right, valid := revision.Read(body); e.Kind == revision.Kind && valid {
		remnant, body = remnant.Text("kind", kind).Raw("withdrawn", body.Get("withdrawn")), right
	}
	for _, key := range []string{"predicate", "call_id"} {
		if name := body.Get(key); name.Given() && erasure.spares(name) {
			remnant = remnant.Raw(key, name)
		}
	}
	if body.Get("call_id").Given() && body.Get("input").Given() {
		remnant = remnant.Raw("had_input", rawjson.Value("true"))
	}
	return remnant.Done()
}

// erasures has what the log's erase events say of their targets, by the target's seq.
type erasures map[uint64]erasedBy

type erasedBy struct {
	seq     uint64
	remnant rawjson.Value
}

// note adds an event's targets, if it is an erase event. Only earlier events can be those.
func (all erasures) note(e *Event) {
	if e.Kind != kindErase {
		return
	}
	for _, target := range rawjson.Value(e.Body).Get("targets").Elements() {
		seq, _ := target.Get("seq").Int()
		if _, known := all[uint64(seq)]; !known && seq > 0 && uint64(seq) < e.Seq {
			all[uint64(seq)] = erasedBy{e.Seq, slices.Clone(target)}
		}
	}
}

// apply removes an event's body if it is a target.
func (all erasures) apply(e *Event) {
	if _, named := all[e.Seq]; named && e.Kind != kindErase {
		e.Erased, e.Body, e.salt = true, nil, salt{}
	}
}

// erasuresIn reads the headers of a whole log, to its very end.
func erasuresIn(log kv.Reader) (erasures, error) {
	all := erasures{}
	for pair, err := range kv.Scan(log, kv.Range{}) {
		var p *page
		if err == nil {
			p, err = openPage(pair)
		}
		if err == nil {
			err = p.decode(Headers)
		}
		if err == nil && slices.ContainsFunc(p.events, func(e Event) bool { return e.Kind == kindErase }) {
			err = p.decode(Bodies)
			for i := range p.events {
				all.note(&p.events[i])
			}
		}
		if err != nil {
			return all, err
		}
	}
	return all, nil
}

// lazyErasures returns a function that reads a log's erasures once, when first asked.
func lazyErasures(log func() kv.Reader) func() (erasures, error) {
	var (
		mu    sync.Mutex
		found erasures
	)
	return func() (erasures, error) {
		mu.Lock()
		defer mu.Unlock()
		if found != nil {
			return found, nil
		}
		all, err := erasuresIn(log())
		if err == nil {
			found = all
		}
		return all, err
	}
}
