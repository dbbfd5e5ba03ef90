package physiology

import (
	"cmp"
	"maps"
	"slices"
	"strings"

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

func (d *describer) pain(s *State) (Pain, error) {
	p := Pain{Severity: Clear, Lesions: []Lesion{}, Since: when.FromMicros(max(s.Begun, s.PainChanged, when.Min))}
	described, signals := d.described, d.signals
	d.described, d.signals = map[*openLesion]Lesion{}, map[uint64]Lesion{}
	var err error
	for _, open := range s.Lesions {
		l, isKnown := described[open]
		if !isKnown {
			l, err = describe(open)
		}
		if err != nil {
			return p, err
		}
		d.described[open] = l
		l.Severity = s.SeverityOf(open).String()
		p.Lesions = append(p.Lesions, l)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Signals)) {
		signal := s.Signals[name]
		if signal.Level == 0 {
			continue
		}
		l, isKnown := signals[signal.Set.Seq]
		if !isKnown {
			l, err = d.signalLesion(name, signal)
		}
		if err != nil {
			return p, err
		}
		d.signals[signal.Set.Seq] = l
		l.Since = when.FromMicros(max(signal.Set.Time, s.Resumed))
		p.Lesions = append(p.Lesions, l)
	}
	slices.SortStableFunc(p.Lesions, func(a, b Lesion) int {
		return cmp.Or(CompareSeverity(b.Severity, a.Severity), b.Depth-a.Depth)
	})
	if len(p.Lesions) > 0 {
		p.Severity = p.Lesions[0].Severity
	}
	p.Urgent = p.Severity == Ache || p.Severity == Block
	return p, nil
}

// describe gives all of a lesion but its severity, which goes by the settings.
func describe(open *openLesion) (Lesion, error) {
	defer calls.Forget(open.Last)
	ended, err := Examine(open.Last)
	l := Lesion{
		ID: open.ID.String(), Lane: Internal, Cause: string(open.Cause), Depth: open.Depth, Streak: open.Streak, Flaky: open.Flaky,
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

func (d *describer) signalLesion(name string, signal signalState) (Lesion, error) {
	body, err := d.streams.Body(signal.Set.Seq)
	level, severity := trail.Levels[signal.Level], Watch
	if level == "critical" {
		severity = Block
	}
	return Lesion{
		ID: SignalID(name).String(), Action: name, Sort: SortSignal, Lane: External, Cause: "signal", Severity: severity, Depth: 1, Streak: 1,
		Signature: strings.TrimSuffix(level+": "+cmp.Or(body.Get("detail").Display(), body.Get("value").Display()), ": "),
		Evidence:  []uint64{signal.Set.Seq}, Opened: when.FromMicros(signal.Set.Time), Tests: []string{}, Actions: 1,
	}, err
}
