package factindex

import (
	"cmp"
	"iter"
	"slices"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// keys yields the keys that filter picks and that had an event by seq.
func (r *Reader) keys(filter Filter, seq uint64) iter.Seq2[Key, error] {
	return func(yield func(Key, error) bool) {
		if len(filter.Agents) == 1 && len(filter.Subjects) == 1 && len(filter.Predicates) == 1 {
			// Its first seek will tell whether the key has events.
			yield(Key{Agent: filter.Agents[0], Subject: filter.Subjects[0], Predicate: filter.Predicates[0]}, nil)
			return
		}
		for prefix, err := range r.prefixes(filter) {
			if err != nil {
				yield(Key{}, err)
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
func (r *Reader) keysUnder(prefix kv.Key, predicates []string, seq uint64, yield func(Key, error) bool) bool {
	var held []Key
	flush := func() bool {
		slices.SortFunc(held, func(a, b Key) int { return cmp.Compare(a.Predicate, b.Predicate) })
		more := !slices.ContainsFunc(held, func(key Key) bool { return !yield(key, nil) })
		held = held[:0]
		return more
	}
	for pair, err := range kv.Scan(r.index, kv.Prefix(prefix)) {
		if err != nil {
			yield(Key{}, err)
			return false
		}
		agent, rest := pair.Key[1:].CutText()
		subject, _ := rest.CutText()
		value := binenc.NewReader(pair.Value)
		first, predicate := value.Uint(), string(value.Rest())
		if first > seq || predicates != nil && !slices.Contains(predicates, predicate) {
			continue
		}
		if len(held) > 0 && (held[0].Agent != agent || held[0].Subject != subject) && !flush() {
			return false
		}
		held = append(held, Key{Agent: agent, Subject: subject, Predicate: predicate})
	}
	return flush()
}
