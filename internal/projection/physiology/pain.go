package physiology

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
)

var severities = []string{Clear, Watch, Ache, Block}

// CompareSeverity orders two severities, from the least.
func CompareSeverity(a, b string) int {
	return slices.Index(severities, a) - slices.Index(severities, b)
}

// painOf returns a state's pain, with no list of lesions.
func painOf(s *State, open Ranking) Pain {
	severity := open.severity()
	return Pain{Severity: severity.String(), Urgent: severity >= acheLevel, Since: when.FromMicros(max(s.Begun, s.PainChanged, when.Min))}
}

// rankLesion returns nil for a lesion that is not open.
func (s *State) rankLesion(id ID) *ranked {
	filed := s.lesions.byID[id]
	if filed == nil {
		return nil
	}
	open, severity := filed.openLesion, filed.severity(s.Settings.Pain)
	return &ranked{
		rank: rank{severity: severity, depth: open.Depth, order: filed.order}, id: id, since: open.Changed, seq: open.Evidence[len(open.Evidence)-1],
		describe: sync.OnceValues(func() (Lesion, error) { return describe(open, severity) }),
	}
}

func describe(open *openLesion, severity level) (Lesion, error) {
	defer calls.Forget(open.Last)
	ended, err := Examine(open.Last)
	l := Lesion{
		ID: open.ID.String(), Severity: severity.String(), Lane: Internal, Cause: string(open.Cause), Depth: open.Depth, Streak: open.Streak, Flaky: open.Flaky,
		Evidence: open.Evidence, Opened: when.FromMicros(open.Opened), Since: when.FromMicros(open.Changed),
		Tests: append([]string{}, open.Failing.Tests...), Actions: max(len(open.actions), 1),
	}
	if len(l.Tests) == 0 {
		l.Tests = append(l.Tests, open.Failing.Units...)
	}
	if l.Cause != "" {
		l.Lane = External
	}
	switch open.Loop {
	case SortLoop:
		l.Sort, l.Action, l.Signature = SortLoop, strings.TrimSpace(ended.acts.Title()), "the same result again"
	case SortEditLoop:
		l.Sort, l.Action, l.Signature = SortEditLoop, "edit "+open.Path, "back to an earlier state"
	default:
		action, _ := ended.Blamed()
		failure := outcome.ReadError(ended.Output)
		l.Sort, l.Action, l.Signature, l.Error, l.Folder = action.Sort, action.Name, failure.Signature, failure.Printed, open.Path
	}
	return l, err
}

// rankSignal returns nil for a signal that is ok.
func (s *State) rankSignal(name string, streams *trail.Reader) *ranked {
	signal := s.Signals[name]
	if signal.Level == 0 {
		return nil
	}
	level := trail.Levels[signal.Level]
	r := &ranked{rank: rank{severity: watchLevel, depth: 1, signal: name}, id: SignalID(name), since: max(signal.Set.Time, s.Resumed), seq: signal.Set.Seq}
	if level == "critical" {
		r.severity = blockLevel
	}
	r.describe = sync.OnceValues(func() (Lesion, error) {
		body, err := streams.Body(r.seq)
		return Lesion{
			ID: r.id.String(), Action: name, Sort: SortSignal, Lane: External, Cause: "signal", Severity: r.severity.String(), Depth: 1, Streak: 1,
			Signature: strings.TrimSuffix(level+": "+cmp.Or(body.Get("detail").Display(), body.Get("value").Display()), ": "),
			Evidence:  []uint64{r.seq}, Opened: when.FromMicros(signal.Set.Time), Since: when.FromMicros(r.since), Tests: []string{}, Actions: 1,
		}, err
	})
	return r
}
