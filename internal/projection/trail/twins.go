package trail

import (
	"slices"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// What both the hook and an import saw is stored twice, and must count once. Events of
// one stream, kind and likeness are twins. If a transcript has n of them, the first n
// that the hook saw are replaced: their steps end, as if they had been withdrawn. So the
// transcript leads, and the hook yields. For an agent whose transcript tells less than its
// hooks, the hook's first event says so, and the two change places.

// twinsWithin is how far back the hook's first event looks. The hook sees only the
// present, so a transcript can be but a little ahead of it.
const twinsWithin = 4096

// twins is the count of one set of twins. Under its key, each that yields has its
// seq, with its valid time for a value, or nothing once a revision has taken it away.
type twins struct {
	key kv.Key
	// leading counts those of the source that leads, and replaced the other's that have ended.
	leading, replaced uint64
	// frontier is the seq that all replaced ones are at or before, and no others.
	frontier uint64
}

// twinsOf returns the sets that a step belongs to, which are none if only one source can have it.
func (b *builder) twinsOf(s *entry, step *Step, body rawjson.Value) (sets []*twins, err error) {
	keys, err := b.likenesses(s, step, body)
	if err != nil {
		return nil, err
	}
	// A hook can't always tell that a prompt is the harness's, as when it is another hook's reason.
	code := step.Code
	if code == System {
		code = Observation
	}
	for _, key := range keys {
		t := &twins{key: kv.Tag(familyTwins).Uint(s.FirstSeq).Bytes([]byte{byte(code)}).Uint(key)}
		counts, err := b.Get(t.key)
		if err != nil {
			return nil, err
		}
		r := binenc.NewReader(counts)
		t.leading, t.replaced, t.frontier = r.Uint(), r.Uint(), r.Uint()
		sets = append(sets, t)
	}
	return sets, nil
}

// yields reports whether a step is from the source whose twins are replaced.
func (s *entry) yields(step *Step) bool { return step.Live != s.hookLeads }

// goLive counts what a stream has had before the hook's first event, whose body is first. Most
// streams never meet the hook, so counting starts only when one does.
func (b *builder) goLive(s *entry, first rawjson.Value) error {
	s.live, s.hookLeads = true, first.Get("outranks_log").True()
	r := b.reader()
	var earlier []Step
	for step, err := range r.Backward(s.Info) {
		if err != nil {
			return err
		} else if r.Scanned > twinsWithin {
			break
		}
		earlier = append(earlier, *step)
	}
	// A call must be seen before its result.
	for _, step := range slices.Backward(earlier) {
		var (
			body rawjson.Value
			err  error
		)
		if step.Code == Observation || step.Code == Message || step.Code == System || step.Code == Call {
			body, err = r.Body(step.Seq)
		}
		if err == nil {
			err = b.sight(s, &step, body)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sight counts a step that has just been put.
func (b *builder) sight(s *entry, step *Step, body rawjson.Value) error {
	return b.recount(s, step, body, func(t *twins) error {
		if !s.yields(step) {
			t.leading++
			return nil
		}
		b.Set(t.key.Uint(step.Seq), binenc.Writer{}.Int(step.Time))
		if step.Seq > t.frontier {
			return nil
		}
		t.replaced++
		return b.end(s, step)
	})
}

// forgetSighting undoes sight, for a step that a revision has ended.
func (b *builder) forgetSighting(s *entry, step *Step, body rawjson.Value) error {
	return b.recount(s, step, body, func(t *twins) error {
		switch {
		case s.yields(step):
			b.Set(t.key.Uint(step.Seq), []byte{})
			if step.Seq <= t.frontier && t.replaced > 0 {
				t.replaced--
			}
		case t.leading > 0:
			t.leading--
		}
		return nil
	})
}

// recount changes and balances each set of twins that a step is in.
func (b *builder) recount(s *entry, step *Step, body rawjson.Value, change func(*twins) error) error {
	sets, err := b.twinsOf(s, step, body)
	for i := 0; i < len(sets) && err == nil; i++ {
		err = change(sets[i])
		if err == nil {
			err = b.balance(s, sets[i])
		}
	}
	return err
}

// balance replaces as many steps as the source that leads has twins, and saves the count.
func (b *builder) balance(s *entry, t *twins) error {
	for t.replaced != t.leading {
		replacing := t.replaced < t.leading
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
	b.Set(t.key, binenc.Writer{}.Uint(t.leading).Uint(t.replaced).Uint(t.frontier))
	return nil
}

// besideFrontier returns the first step that yields after the frontier, or the last up to it, or nil.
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
