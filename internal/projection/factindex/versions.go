package factindex

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/facts"
)

func (r *Reader) get(key kv.Key) ([]byte, error) {
	r.reads++
	return kv.Get(r.index, key)
}

// versionAt returns a key's last version up to a point, or nil.
func (r *Reader) versionAt(key listing, at point) (*version, error) {
	r.reads++
	if key.version != nil && !key.last.after(at) {
		return decodeVersion(key.last, key.version)
	}
	id := idOf(key.Key)
	last := versionKey(id, at)
	pair, found, err := kv.First(r.index, kv.Range{From: last[:1+len(id)], To: last.Next(), Reverse: true})
	if !found {
		return nil, err
	}
	return decodePair(pair)
}

// versions yields those of a key after one point, and up to another.
func (r *Reader) versions(id keyID, after, last point) iter.Seq2[*version, error] {
	return func(yield func(*version, error) bool) {
		for pair, err := range kv.Scan(r.index, kv.Range{From: versionKey(id, after).Next(), To: versionKey(id, last).Next()}) {
			var v *version
			if r.reads++; err == nil {
				v, err = decodePair(pair)
			}
			if !yield(v, err) || err != nil {
				return
			}
		}
	}
}

func decodePair(pair kv.Pair) (*version, error) {
	recorded, rest := pair.Key[min(1+len(keyID{}), len(pair.Key)):].CutInt()
	seq, _ := rest.CutUint()
	return decodeVersion(point{recorded, seq}, pair.Value)
}

// body returns a version's event's body.
func (r *Reader) body(v *version) (rawjson.Value, error) {
	if len(v.body) > 0 {
		return v.body, nil
	}
	e, err := r.view.Event(v.seq, ledger.Bodies)
	return rawjson.Value(e.Body), err
}

// fill reads what a version's event says into fact.
func (r *Reader) fill(fact *Fact, v *version) error {
	body, err := r.body(v)
	fact.Session = v.session
	var own [len(inheritable)]rawjson.Value
	for name, value := range body.Members() {
		switch i := slices.Index(inheritable[:], string(name)); {
		case i >= 0:
			own[i] = value
		case string(name) == "value" && v.op != facts.Retract:
			fact.Value = json.RawMessage(bytes.Clone(value))
		case string(name) == "reason":
			fact.Reason = value.Display()
		case string(name) == "supersedes":
			seq, _ := value.Int()
			fact.Supersedes = uint64(max(seq, 0))
		}
	}
	for i, at := range v.donors {
		if at.seq == 0 || err != nil {
			continue
		}
		var donor *version
		if donor, err = getter(r.get).version(idOf(fact.Key), at); err == nil {
			body, err = r.body(donor)
			own[i] = body.Get(inheritable[i])
		}
	}
	source, confidence, tags := own[0], own[1], own[2]
	fact.Source = source.Display()
	if number, ok := confidence.Float(); ok {
		fact.Confidence = &number
	}
	for _, tag := range tags.Elements() {
		fact.Tags = append(fact.Tags, tag.Display())
	}
	return err
}
