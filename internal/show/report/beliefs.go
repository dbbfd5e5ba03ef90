package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/cognition"
	"github.com/ansdb/ansdb/internal/projection/factindex"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections/facts"
	"github.com/ansdb/ansdb/query"
)

// beliefs keeps the parts of an answer that are the agent's, whatever the session:
// facts, tasks, grades and cog_state. It reads each only when it can have changed.
type beliefs struct {
	*builder
	agent string

	factReader  *factindex.Reader
	factChanges []factChange
	facts       []facts.Fact

	taskReader  *tasks.Reader
	taskChanges schedule
	tasks       []tasks.Task

	gradeChanges schedule
	skills       []grades.Skill

	states []cognition.State
	state  *cognition.State
}

// factChange is a time at which a key's value may change, on one axis or the other.
type factChange struct {
	time time.Time
	key  facts.Key
}

func (b *builder) beliefs(s streams.Stream, first, last time.Time) (*beliefs, error) {
	l := &beliefs{builder: b, agent: s.Agent(), facts: []facts.Fact{}}
	var errs [6]error
	errs[0] = l.openFacts(first)
	l.taskReader, errs[1] = tasks.Open(b.view, b.head)
	l.taskChanges, errs[2] = b.timesWhere("agent = :agent AND kind = 'tasks'", s)
	l.gradeChanges, errs[3] = b.timesWhere("kind IN ('grade', 'witness.move', 'witness.moved', 'witness.trust')", s)
	var kernel *cognition.Reader
	if kernel, errs[4] = cognition.Open(b.view); errs[4] == nil {
		l.states, errs[5] = collect(kernel.States(l.agent, b.head, first, last))
	}
	return l, cmp.Or(errs[:]...)
}

func (l *beliefs) openFacts(first time.Time) (err error) {
	if l.factReader, err = factindex.Open(l.view); err != nil {
		return err
	}
	filter := facts.Filter{Agents: []string{l.agent}}
	state, stateErr := l.factReader.State(filter, facts.At{Known: when.Given(first)})
	for _, f := range state {
		l.facts = append(l.facts, f.In(l.zone))
	}
	revisions, err := l.factReader.History(filter)
	for _, r := range revisions {
		for _, t := range inOrder([]time.Time{r.Fact.ValidFrom, r.Fact.ValidTo, r.Fact.RecordFrom}) {
			if t.After(first) {
				l.factChanges = append(l.factChanges, factChange{t, r.Fact.Key})
			}
		}
	}
	slices.SortFunc(l.factChanges, func(x, y factChange) int { return x.time.Compare(y.time) })
	return cmp.Or(stateErr, err)
}

func (l *beliefs) update(k *query.Knowledge, at time.Time) (err error) {
	for ; len(l.factChanges) > 0 && !l.factChanges[0].time.After(at) && err == nil; l.factChanges = l.factChanges[1:] {
		err = l.readFact(l.factChanges[0].key, at)
	}
	if err == nil && l.taskChanges.passed(at) {
		l.tasks, err = l.taskReader.At(l.agent, at)
	}
	if err == nil && l.gradeChanges.passed(at) {
		_, l.skills, err = l.skillsAt(l.agent, at)
	}
	for ; len(l.states) > 0 && !l.states[0].Time.After(at); l.states = l.states[1:] {
		l.state = &l.states[0]
		l.state.Time = l.local(l.state.Time)
	}
	k.Facts, k.Tasks, k.Grades, k.CogState = l.facts, tasks.AgendaOf(l.tasks, at), l.skills, l.state
	return err
}

func (l *beliefs) readFact(key facts.Key, at time.Time) error {
	fact, holds, err := l.factReader.Get(key, facts.At{Known: when.Given(at)})
	i, held := slices.BinarySearchFunc(l.facts, key, func(f facts.Fact, key facts.Key) int {
		return cmp.Or(cmp.Compare(f.Subject, key.Subject), cmp.Compare(f.Predicate, key.Predicate))
	})
	switch {
	case holds && held:
		l.facts[i] = fact.In(l.zone)
	case holds:
		l.facts = slices.Insert(l.facts, i, fact.In(l.zone))
	case held:
		l.facts = slices.Delete(l.facts, i, i+1)
	}
	return err
}
