package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
)

// maxNamedTests is how many of a lesion's tests a reply names.
const maxNamedTests = 3

// adviseOnPain speaks when a result has taken a lesion to a stage that has other advice.
func (r *router) adviseOnPain() error {
	mayHurt, err := r.mayHurt()
	if err != nil || !mayHurt {
		return err
	}
	l, err := r.lesion()
	if err != nil || l.Severity != physiology.Ache && l.Severity != physiology.Block {
		return err
	}
	if r.Seq != 0 {
		before, err := diagnosis.Read(r.ctx, r.db, diagnosis.Question{Agent: r.Agent, Session: r.Session, Exact: true, Seq: r.Seq - 1})
		if err != nil {
			return err
		}
		isNoWorse := func(was physiology.Lesion) bool { return was.ID == l.ID && !diagnosis.IsWorse(l, was) }
		if slices.ContainsFunc(before.Pain.Lesions, isNoWorse) {
			return nil
		}
	}
	advice := diagnosis.Advise(l)
	r.add("pain-"+l.Severity, fmt.Sprintf("ansdb: pain is at %s. %s\n%s %s %s", l.Severity, describe(l), advice.Containment, advice.Repair, dataNote))
	return nil
}

// mayHurt spares most calls that succeed the reading of pain. One can be part of a loop only if it
// edits a file, or if the index has other recent calls of the same tool and size, and results of the same size.
func (r *router) mayHurt() (bool, error) {
	const recentSteps = 96
	switch {
	case r.ended == outcome.Failed:
		return true, nil
	case r.Seq == 0 || r.ended != outcome.OK && r.ended != outcome.Unknown:
		return false, nil
	case outcome.Describe(r.Tool, r.Input).File == outcome.EditsFile:
		return true, nil
	}
	steps, err := r.lastSteps(recentSteps)
	isCall := func(s trail.Step) bool { return s.Code == trail.Call && s.Name == r.Tool }
	isResult := func(s trail.Step) bool { return s.Code == trail.Result }
	return sizeRecurs(steps, isCall) && sizeRecurs(steps, isResult), err
}

// sizeRecurs reports whether the latest step of some sort has the size of enough others to be a loop.
func sizeRecurs(newestFirst []trail.Step, isOfSort func(trail.Step) bool) bool {
	latest, alike := slices.IndexFunc(newestFirst, isOfSort), 0
	for _, s := range newestFirst {
		if isOfSort(s) && s.Size == newestFirst[latest].Size {
			alike++
		}
	}
	return alike > physiology.LoopRounds
}

// lesion returns the lesion that the payload's result has deepened, or the zero one. For a call
// that is about to run, or is only being tried, it is the worst that the call has had a part in.
func (r *router) lesion() (physiology.Lesion, error) {
	reading, err := r.read()
	if err != nil {
		return physiology.Lesion{}, err
	}
	lesions := reading.LesionsOf(r.Tool, json.RawMessage(r.Input))
	if r.Seq != 0 && r.ended != "" {
		lesions = slices.DeleteFunc(slices.Clone(reading.Pain.Lesions), func(l physiology.Lesion) bool { return !slices.Contains(l.Evidence, r.Seq) })
	}
	if len(lesions) == 0 {
		return physiology.Lesion{}, nil
	}
	return lesions[0], nil
}

func (r *router) breaker() error {
	view, err := r.db.View(r.ctx)
	if err != nil {
		return err
	}
	current, _, err := settings.Read(view, view.Head().Seq, cmp.Or(r.At, view.Now()))
	if err != nil || !current.Breaker {
		return err
	}
	l, err := r.lesion()
	if l.Severity != physiology.Block {
		return err
	}
	r.ask = fmt.Sprintf("ansdb: %s has failed %d times running with the same error. Run it again?", quote(l.Action), l.Streak)
	if l.Sort == physiology.SortLoop {
		r.ask = "ansdb: " + describe(l) + " Run it again?"
	}
	r.add("breaker", fmt.Sprintf("ansdb: this action is blocked, so the user is asked first. %s %s", describe(l), dataNote))
	return nil
}

// describe says what is wrong, on one line.
func describe(l physiology.Lesion) string {
	action, seq := quote(l.Action), l.Evidence[len(l.Evidence)-1]
	var said string
	switch {
	case l.Sort == physiology.SortSignal:
		return fmt.Sprintf("The signal %s is %s (seq %d).", action, quote(l.Signature), seq)
	case l.Sort == physiology.SortLoop:
		return fmt.Sprintf("%s has given the same result %d times, with nothing changed in between (seq %d).", action, l.Depth+1, seq)
	case l.Sort == physiology.SortEditLoop:
		return fmt.Sprintf("Edits have taken %s back to an earlier state %d times (seq %d).", quote(strings.TrimPrefix(l.Action, "edit ")), l.Depth, seq)
	case l.Actions > 1 && l.Folder != "":
		said = fmt.Sprintf("%d commands have missed their paths since a cd left the shell in %s. The last was %s (seq %d)", l.Actions, quote(l.Folder), action, seq)
	case l.Actions > 1 && len(l.Tests) == 0:
		said = fmt.Sprintf("%d different commands have failed with one error. The last was %s (seq %d)", l.Actions, action, seq)
	case l.Depth == 1:
		said = fmt.Sprintf("%s has failed once (seq %d)", action, seq)
	default:
		said = fmt.Sprintf("%s has failed %d times (last at seq %d)", action, l.Depth, seq)
	}
	if l.Error != "" {
		said += ", and printed " + quoteList(strings.Split(l.Error, "\n"), maxNamedTests)
	}
	others := slices.DeleteFunc(slices.Clone(l.Tests), func(test string) bool { return strings.Contains(l.Error, test) })
	if len(others) > 0 {
		said += ". Yet to pass: " + quoteList(others, maxNamedTests)
	}
	return said + "."
}
