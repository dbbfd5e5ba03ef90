package trail

import (
	"strings"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// What both the hook and an import saw is stored twice, and must count once. Events of
// one stream, kind and call id or text are twins. If a transcript has n of them, the
// first n that the hook saw are replaced: their steps end, as if they had been withdrawn.

// twinsWithin is how far back the hook's first event looks. The hook sees only the
// present, so a transcript can be but a little ahead of it.
const twinsWithin = 4096

// twins is the count of one set of twins. Under its key, each that the hook saw has its
// seq, with its valid time for a value, or nothing once a revision has taken it away.
type twins struct {
	key kv.Key
	// imported counts the transcript's, and replaced the hook's that have ended.
	imported, replaced uint64
	// frontier is the seq that all replaced ones are at or before, and no others.
	frontier uint64
}

// twinsOf returns the set that a step belongs to, or nil if only one source can have it.
func (b *builder) twinsOf(s *entry, step *Step, body rawjson.Value) (*twins, error) {
	t := &twins{key: kv.Tag(familyTwins).Uint(s.FirstSeq).Bytes([]byte{byte(step.Code)})}
	switch step.Code {
	case Call, Result, Compaction:
		t.key = t.key.Uint(step.Key)
	case Observation, Message, System:
		t.key = t.key.Uint(Hash(strings.TrimSpace(body.Get("text").Text())))
	default:
		return nil, nil
	}
	counts, err := b.Get(t.key)
	r := binenc.NewReader(counts)
	t.imported, t.replaced, t.frontier = r.Uint(), r.Uint(), r.Uint()
	return t, err
}

// goLive counts what a stream has had before the hook's first event. Most streams never
// meet the hook, so counting starts only when one does.
func (b *builder) goLive(s *entry) error {
	s.live = true
	r := b.reader()
	for step, err := range r.Backward(s.Info) {
		if err != nil || r.Scanned > twinsWithin {
			return err
		}
		var body rawjson.Value
		if step.Code == Observation || step.Code == Message || step.Code == System {
			body, err = r.Body(step.Seq)
		}
		if err == nil {
			err = b.sight(s, step, body)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sight counts a step that has just been put.
func (b *builder) sight(s *entry, step *Step, body rawjson.Value) error {
	t, err := b.twinsOf(s, step, body)
	if t == nil || err != nil {
		return err
	}
	if !step.Live {
		t.imported++
		return b.balance(s, t)
	}
	b.Set(t.key.Uint(step.Seq), binenc.Writer{}.Int(step.Time))
	if step.Seq <= t.frontier {
		t.replaced++
		if err := b.end(s, step); err != nil {
			return err
		}
	}
	return b.balance(s, t)
}

// forgetSighting undoes sight, for a step that a revision has ended.
func (b *builder) forgetSighting(s *entry, step *Step, body rawjson.Value) error {
	t, err := b.twinsOf(s, step, body)
	switch {
	case t == nil || err != nil:
		return err
	case step.Live:
		b.Set(t.key.Uint(step.Seq), []byte{})
		if step.Seq <= t.frontier && t.replaced > 0 {
			t.replaced--
		}
	case t.imported > 0:
		t.imported--
	}
	return b.balance(s, t)
}

// balance replaces as many of the hook's steps as the transcript has twins, and saves the count.
func (b *builder) balance(s *entry, t *twins) error {
	for t.replaced != t.imported {
		replacing := t.replaced < t.imported
		step, err := b.besideFrontier(s, t, replacing)
		if err != nil {
			return err
		} else if step == nil {
			break
		}
		if replacing {
			t.replaced, t.frontier = t.replaced+1, step.Seq
			err = b.end(s, step)
		} else {
			t.replaced, t.frontier = t.replaced-1, step.Seq-1
			step.since, step.until = b.seq, 0
			err = b.put(s, step)
		}
		if err != nil {
			return err
		}
	}
	b.Set(t.key, binenc.Writer{}.Uint(t.imported).Uint(t.replaced).Uint(t.frontier))
	return nil
}

// besideFrontier returns the hook's first step after the frontier, or its last up to it, or nil.
func (b *builder) besideFrontier(s *entry, t *twins, after bool) (*Step, error) {
	sightings := kv.Range{From: t.key.Uint(t.frontier + 1), To: t.key.End()}
	if !after {
		sightings = kv.Range{From: t.key.Uint(0), To: t.key.Uint(t.frontier + 1), Reverse: true}
	}
	for pair, err := range kv.Scan(b.Writer, sightings) {
		if err != nil {
			return nil, err
		}
		if len(pair.Value) > 0 {
			value := binenc.NewReader(pair.Value)
			return b.latest(s, Position{value.Int(), sinceIn(pair.Key[len(t.key):])})
		}
	}
	return nil, nil
}
