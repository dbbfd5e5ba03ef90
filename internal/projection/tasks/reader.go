package tasks

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/org"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Reader reads the events in a view up to a seq. Like its view, it is not safe for concurrent use.
type Reader struct {
	index kv.Reader
	seq   uint64
}

// Open returns a reader of the events in view up to seq.
func Open(view *ledger.View, seq uint64) (*Reader, error) {
	index, err := view.Index(Indexer())
	if err != nil {
		return nil, err
	}
	return &Reader{index, min(seq, view.Head().Seq)}, nil
}

// ReadAgenda returns an agent's agenda at a moment, by the events up to seq.
func ReadAgenda(view *ledger.View, seq uint64, agent string, at time.Time) (Agenda, error) {
	r, err := Open(view, seq)
	if err != nil {
		return Agenda{}, err
	}
	tasks, err := r.At(agent, at)
	return AgendaOf(tasks, at), err
}

// Agents lists those that have had tasks.
func (r *Reader) Agents() (agents []string, err error) {
	for pair, err := range kv.Scan(r.index, kv.Prefix(kv.Tag(familyAgents))) {
		if err != nil {
			return nil, err
		}
		agents = append(agents, string(pair.Key[1:]))
	}
	return agents, nil
}

// version is an entry of the index.
type version struct {
	id, seq uint64
	micros  int64
	body    []byte
}

func versionOf(prefix kv.Key, pair kv.Pair) (v version) {
	rest := pair.Key[len(prefix):]
	v.id, rest = rest.CutUint()
	v.micros, rest = rest.CutInt()
	v.seq, _ = rest.CutUint()
	v.body = pair.Value
	return v
}

func (v version) gone() bool { return string(v.body) == gone }

func (v version) task() (t Task) {
	// A member of the wrong type, which only an event written by hand can have, stays zero.
	_ = json.Unmarshal(v.body, &t)
	t.ID, t.Seq, t.Line, t.Since = v.id, v.seq, 0, t.Noted
	return t
}

// maxSkipped is how many of a task's old versions are passed over before a seek is cheaper.
const maxSkipped = 16

// At returns an agent's tasks at a valid time, by ID. It costs a seek or a few
// entries for each task that there has been, however many beats there were.
func (r *Reader) At(agent string, valid time.Time) (tasks []Task, err error) {
	prefix := agentKey(familyVersions, agent)
	var (
		last    version // the last that counted
		settled bool    // whether its task's older versions no longer matter
	)
	for end := prefix.End(); end != nil; {
		keys, skipped := kv.Range{From: prefix, To: end, Reverse: true}, 0
		end = nil
		for pair, err := range kv.Scan(r.index, keys) {
			if err != nil {
				return nil, err
			}
			v := versionOf(prefix, pair)
			if over := v.id == last.id && settled; over || v.micros > valid.UnixMicro() {
				skipped++
				if skipped < maxSkipped {
					continue
				}
				end = prefix.Uint(v.id)
				if !over {
					end = end.Int(valid.UnixMicro() + 1)
				}
				break
			} else if v.seq > r.seq || v.id == last.id && v.micros == last.micros {
				continue
			}
			t := v.task()
			if v.id != last.id && !v.gone() {
				tasks = append(tasks, t)
			}
			// A wait that no note dates goes back as far as its state does.
			settled = v.gone()
			if !settled {
				newest := &tasks[len(tasks)-1]
				settled = !org.IsWaiting(newest.State) || !newest.Noted.IsZero() || t.State != newest.State
				if !settled {
					newest.Since = when.FromMicros(v.micros)
				}
			}
			last, skipped = v, 0
		}
	}
	slices.Reverse(tasks)
	return tasks, nil
}

// Period is a version of a task, and when it held. To is zero if it still does.
type Period struct {
	Task
	From, To time.Time
}

// History yields every version of an agent's tasks, by ID and then by time.
func (r *Reader) History(agent string) iter.Seq2[Period, error] {
	return func(yield func(Period, error) bool) {
		prefix := agentKey(familyVersions, agent)
		var versions []version
		for pair, err := range kv.Scan(r.index, kv.Prefix(prefix)) {
			if err != nil {
				yield(Period{}, err)
				return
			}
			v := versionOf(prefix, pair)
			if v.seq > r.seq {
				continue
			}
			if n := len(versions); n > 0 && versions[0].id != v.id {
				if !periods(versions, yield) {
					return
				}
				versions = versions[:0]
			} else if n > 0 && versions[n-1].micros == v.micros {
				versions = versions[:n-1]
			}
			versions = append(versions, v)
		}
		periods(versions, yield)
	}
}

func periods(versions []version, yield func(Period, error) bool) bool {
	// A beat that came late can have seen the same as the one after it.
	versions = slices.CompactFunc(versions, func(a, b version) bool { return string(a.body) == string(b.body) })
	var state string
	var since time.Time
	for i, v := range versions {
		if v.gone() {
			continue
		}
		p := Period{Task: v.task(), From: when.FromMicros(v.micros)}
		if i == 0 || versions[i-1].gone() || p.State != state {
			state, since = p.State, p.From
		}
		p.Since = cmp.Or(p.Noted, since)
		if i+1 < len(versions) {
			p.To = when.FromMicros(versions[i+1].micros)
		}
		if !yield(p, nil) {
			return false
		}
	}
	return true
}

// LastID returns a number that none of an agent's tasks has exceeded.
func (r *Reader) LastID(agent string) (uint64, error) {
	prefix := agentKey(familyVersions, agent)
	pair, found, err := kv.First(r.index, kv.Range{From: prefix, To: prefix.End(), Reverse: true})
	if !found {
		return 0, err
	}
	return versionOf(prefix, pair).id, nil
}

// BeatsAfter yields the seqs of an agent's beats later than t, in order of valid time.
func (r *Reader) BeatsAfter(agent string, t time.Time) iter.Seq2[uint64, error] {
	prefix := agentKey(familyBeats, agent)
	return r.seqs(kv.Range{From: prefix.Int(t.UnixMicro() + 1), To: prefix.End()})
}

// Groomed reports whether one of an agent's beats groomed on a date, given as its midnight in UTC.
func (r *Reader) Groomed(agent string, date time.Time) (bool, error) {
	return r.has(kv.Prefix(agentKey(familyGroomings, agent).Int(date.Unix())))
}

// Alerted reports whether an alert was delivered for a task and a reason, with a mark from first to last.
func (r *Reader) Alerted(agent string, id uint64, reason string, first, last int64) (bool, error) {
	prefix := alertsKey(agent, id, reason)
	return r.has(kv.Range{From: prefix.Int(first), To: prefix.Int(last).End()})
}

func (r *Reader) has(keys kv.Range) (bool, error) {
	for _, err := range r.seqs(keys) {
		return err == nil, err
	}
	return false, nil
}

// seqs yields those that end the keys.
func (r *Reader) seqs(keys kv.Range) iter.Seq2[uint64, error] {
	return func(yield func(uint64, error) bool) {
		for pair, err := range kv.Scan(r.index, keys) {
			if seq, _ := pair.Key[max(len(pair.Key)-8, 0):].CutUint(); seq <= r.seq && !yield(seq, err) {
				return
			}
		}
	}
}
