package trail

import (
	"strings"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// What both the hook and an import saw is stored twice, and must count once. The
// nth time that the hook saw a thing is the twin of the nth time that the
// transcript has it, and from the later one's seq on only the transcript's counts.

// twinsWithin is how far back the hook's first event looks. The hook sees only the
// present, so a transcript can be but a little ahead of it.
const twinsWithin = 4096

// twinKey returns where the sightings of a step's like are counted, or nil if
// only one source can have it.
func twinKey(stream uint64, step *Step, body func() (rawjson.Value, error)) (kv.Key, error) {
	key := kv.Tag(familyTwins).Uint(stream).Bytes([]byte{byte(step.Code)})
	switch step.Code {
	case Call, Result, Compaction:
		return key.Uint(step.Key), nil
	case Observation, Message, System:
		text, err := body()
		return key.Uint(Hash(strings.TrimSpace(text.Get("text").Text()))), err
	default:
		return nil, nil
	}
}

// matchTwins counts a new step of a stream that the hook writes to.
func (b *builder) matchTwins(s *entry, step *Step, body rawjson.Value) error {
	// Most streams never meet the hook, so counting starts only when one does.
	if !s.live {
		s.live = true
		r := b.reader()
		for earlier, err := range r.Backward(s.Info) {
			if err == nil && r.Scanned > twinsWithin {
				break
			} else if err == nil {
				err = b.sight(s, earlier, func() (rawjson.Value, error) { return r.Body(earlier.Seq) })
			}
			if err != nil {
				return err
			}
		}
	}
	return b.sight(s, step, func() (rawjson.Value, error) { return body, nil })
}

func (b *builder) sight(s *entry, step *Step, body func() (rawjson.Value, error)) error {
	key, err := twinKey(s.FirstSeq, step, body)
	if key == nil || err != nil {
		return err
	}
	counts, err := b.Get(key)
	r := binenc.NewReader(counts)
	live, imported := r.Uint(), r.Uint()
	switch {
	case err != nil:
		return err
	case !step.Live:
		if imported++; imported <= live {
			err = b.replace(s, key.Uint(imported))
		}
	case live < imported:
		live, step.replaced = live+1, step.Seq
	default:
		live++
		b.Set(key.Uint(live), stepKey(familySteps, s.FirstSeq, step.Position))
	}
	b.Set(key, binenc.Writer{}.Uint(live).Uint(imported))
	return err
}

// replace ends the hook's step that a sighting points to.
func (b *builder) replace(s *entry, sighting kv.Key) error {
	key, err := b.Get(sighting)
	if err != nil {
		return err
	}
	var old Step
	value, err := b.Get(key)
	if err == nil {
		err = old.decode(value, map[string]string{})
	}
	if err != nil {
		return err
	}
	old.replaced = b.seq
	b.Set(key, old.encode())
	at, _ := positionIn(key)
	return b.spoil(s, at.Time-1)
}
