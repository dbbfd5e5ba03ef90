package factindex

import (
	"cmp"
	"iter"
	"slices"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// listing is a key's entry in the directory. It has a copy of the last version, so that the
// present state of many keys costs one scan, and not a seek for each.
type listing struct {
	Key
	first uint64
	last  point
	// version is still encoded. It is nil if the directory was not read.
	version []byte
}

func (l listing) encode() []byte {
	w := make(binenc.Writer, 0, 32+len(l.Predicate)+len(l.version)).Uint(l.first).Text(l.Predicate)
	return append(appendPoint(w, l.last), l.version...)
}

func decodeListing(pair kv.Pair) (l listing, err error) {
	agent, rest := pair.Key[1:].CutText()
	subject, _ := rest.CutText()
	r := binenc.NewReader(pair.Value)
	l.first, l.Key = r.Uint(), Key{Agent: agent, Subject: subject, Predicate: r.Text()}
	l.last, l.version = readPoint(&r), r.Rest()
	return l, r.Err()
}

// keys yields the keys that filter picks and that had an event by seq.
func (r *Reader) keys(filter Filter, seq uint64) iter.Seq2[listing, error] {
	return func(yield func(listing, error) bool) {
		if len(filter.Agents) == 1 && len(filter.Subjects) == 1 && len(filter.Predicates) == 1 {
			// Its first seek will tell whether the key has events.
			yield(listing{Key: Key{Agent: filter.Agents[0], Subject: filter.Subjects[0], Predicate: filter.Predicates[0]}}, nil)
			return
		}
		for prefix, err := range r.prefixes(filter) {
			if err != nil {
				yield(listing{}, err)
				return
			} else if !r.keysUnder(prefix, filter.Predicates, seq, yield) {
				return
			}
		}
	}
}

func sorted(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// prefixes yields the parts of the directory that have the filter's agents and subjects.
func (r *Reader) prefixes(filter Filter) iter.Seq2[kv.Key, error] {
	return func(yield func(kv.Key, error) bool) {
		if filter.Agents == nil && filter.Subjects == nil {
			yield(kv.Tag(familyKeys), nil)
			return
		}
		agents, err := r.agents(filter.Agents)
		if err != nil {
			yield(nil, err)
			return
		}
		subjects := sorted(filter.Subjects)
		for _, agent := range agents {
			prefix := kv.Tag(familyKeys).Text(agent)
			if filter.Subjects == nil && !yield(prefix, nil) {
				return
			}
			for _, subject := range subjects {
				if !yield(prefix.Text(subject), nil) {
					return
				}
			}
		}
	}
}

// agents returns those listed, or else all that have facts, at one seek for each.
func (r *Reader) agents(listed []string) (agents []string, err error) {
	if listed != nil {
		return sorted(listed), nil
	}
	for rest := kv.Prefix(kv.Tag(familyKeys)); ; {
		pair, found, err := kv.First(r.index, rest)
		if !found {
			return agents, err
		}
		agent, _ := pair.Key[1:].CutText()
		agents, rest.From = append(agents, agent), kv.Tag(familyKeys).Text(agent).End()
	}
}

// keysUnder sorts each subject's keys, which the directory has by their hashes.
func (r *Reader) keysUnder(prefix kv.Key, predicates []string, seq uint64, yield func(listing, error) bool) bool {
	var held []listing
	flush := func() bool {
		slices.SortFunc(held, func(a, b listing) int { return cmp.Compare(a.Predicate, b.Predicate) })
		more := !slices.ContainsFunc(held, func(key listing) bool { return !yield(key, nil) })
		held = held[:0]
		return more
	}
	for pair, err := range kv.Scan(r.index, kv.Prefix(prefix)) {
		var key listing
		if err == nil {
			key, err = decodeListing(pair)
		}
		if err != nil {
			yield(listing{}, err)
			return false
		}
		if key.first > seq || predicates != nil && !slices.Contains(predicates, key.Predicate) {
			continue
		}
		if len(held) > 0 && (held[0].Agent != key.Agent || held[0].Subject != key.Subject) && !flush() {
			return false
		}
		held = append(held, key)
	}
	return flush()
}
