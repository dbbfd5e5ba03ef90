package trail

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// ShowsLife reports whether a step is a sign that its stream is in use. The others may bear a
// file's time or a parent's, or be written from outside.
func (s *Step) ShowsLife() bool {
	switch s.Code {
	case Observation, Message, Call, Result, Usage, Compaction, Signal:
		return true
	default:
		return false
	}
}

// NextAtWork returns when another session of a stream's agent first showed life after a time, or
// math.MaxInt64. The stream's own subagents don't count.
func (r *Reader) NextAtWork(stream Info, after int64) (int64, error) {
	sessions, err := r.sessionsOf(stream.Agent)
	if err != nil {
		return 0, err
	}
	first := int64(math.MaxInt64)
	for _, other := range sessions {
		if other.FirstTime >= first {
			break
		}
		if other.LastTime <= after || other.Session == stream.Session || strings.HasPrefix(other.Session, stream.Session+"/") {
			continue
		}
		for step, err := range r.Own(other, Position{Time: after, Seq: math.MaxUint64}) {
			if err != nil {
				return 0, err
			}
			if step.ShowsLife() {
				first = min(first, step.Time)
				break
			}
		}
	}
	return first, nil
}

// sessionsOf returns an agent's sessions, in the order in which they begin.
func (r *Reader) sessionsOf(agent string) ([]Info, error) {
	if r.sessions != nil {
		return r.sessions[agent], nil
	}
	all := map[string][]Info{}
	for info, err := range r.Directory("", false) {
		if err != nil {
			return nil, err
		}
		if info.Session != "" {
			all[info.Agent] = append(all[info.Agent], info)
		}
	}
	for _, sessions := range all {
		slices.SortFunc(sessions, func(a, b Info) int { return cmp.Compare(a.FirstTime, b.FirstTime) })
	}
	r.sessions = all
	return all[agent], nil
}

// Folder returns the folder in which a session began, or "".
func (r *Reader) Folder(stream Info) (string, error) {
	const furthest = 64
	seen := 0
	for step, err := range r.Own(stream, Start) {
		seen++
		if err != nil || seen > furthest {
			return "", err
		}
		if step.Code != Session {
			continue
		}
		body, err := r.Body(step.Seq)
		if cwd := body.Get("cwd").Text(); cwd != "" || err != nil {
			return cwd, err
		}
	}
	return "", nil
}
