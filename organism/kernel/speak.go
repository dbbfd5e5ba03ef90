package kernel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/ansdb/ansdb/internal/text/words"
)

// maxOutput is how many characters of a handler's output or error are recorded.
const maxOutput = 64 << 10

const statusMissing = "missing"

func (t *draft) speak(ctx context.Context, k *Kernel, ran []SkillRun) (err error) {
	e, o := &t.Execution, k.options
	e.Skills = []SkillRun{}
	t.fuse(o.Goal)
	if t.Strategy == strategyRecall {
		if t.Recalled, err = t.past.recall(t.text); err != nil {
			return err
		}
	}
	if t.Strategy != strategyIdle {
		e.Skills = o.Skills.route(t.text, t.Intent)
		t.influence()
		if ran != nil {
			e.Skills = ran
		} else {
			t.execute(ctx, k)
		}
	}
	for _, run := range e.Skills {
		e.SkillCount++
		if run.Status == statusMissing {
			e.Missing++
		}
		if run.started {
			e.Ran++
		}
	}
	e.Executed = e.SkillCount - e.Missing
	t.note("SPEAK", "skills=%d items ex=%d miss=%d mode=%s", e.SkillCount, e.Executed, e.Missing, e.Mode)
	return nil
}

// fuse joins the goal, the memory and the accumulated weight into the mode of execution.
func (t *draft) fuse(goal string) {
	e, aim := &t.Execution, words.Split(goal)
	switch {
	case len(aim) == 0:
		e.Alignment = 0.2
	case t.Intent == intentStore && hits(aim, "memory memories 记忆 記憶") > 0:
		e.Alignment = 0.9
	case t.Intent == intentRecall && hits(aim, "retrieval retrieve retrieving 检索 檢索") > 0:
		e.Alignment = 0.85
	case t.Intent == intentExecute:
		e.Alignment = 0.6
	default:
		e.Alignment = 0.3
	}
	e.TotalScore = round(e.Alignment+min(0.05*float64(len(t.past.Recent)), 0.5)+0.3*t.past.AccumulatedWeight, 9)
	switch {
	case e.TotalScore > 0.8:
		e.Mode = "high_confidence_execution"
	case e.TotalScore > 0.4:
		e.Mode = "contextual_execution"
	default:
		e.Mode = "low_confidence_stub"
	}
}

func (t *draft) influence() {
	runs := t.Execution.Skills
	for i := 1; i < len(runs); i++ {
		weight := round(0.5*math.Pow(0.7, float64(i-1)), 3)
		runs[i].InfluenceScore, runs[i].InfluencedBy = weight, []string{runs[i-1].Name}
		t.Influence = append(t.Influence, Influence{runs[i-1].Name, runs[i].Name, weight, "sequential_dependency"})
	}
}

// execute runs the skills group by group.
func (t *draft) execute(ctx context.Context, k *Kernel) {
	runs := t.Execution.Skills
	for start := 0; start < len(runs); {
		// All are prepared before any starts, since a program's input is the turn as it stands.
		var prepared []func()
		end := start
		for ; end < len(runs) && runs[end].Group == runs[start].Group; end++ {
			if work := t.prepare(ctx, k, &runs[end], runs[:start]); work != nil {
				prepared = append(prepared, work)
			}
		}
		var group sync.WaitGroup
		for _, work := range prepared {
			group.Go(work)
		}
		group.Wait()
		start = end
	}
}

// prepare returns a skill's work, or nil after setting the status that says why it has none.
func (t *draft) prepare(ctx context.Context, k *Kernel, run *SkillRun, earlier []SkillRun) func() {
	skill, known := k.options.Skills.skills[run.Name]
	handler := k.options.Handlers[run.Name]
	if p, has := k.options.Skills.programs[run.Name]; has && handler == nil && k.options.Execute {
		handler = k.handlerOf(p, t.Turn)
	}
	switch {
	case !known:
		run.Status = statusMissing
	case handler == nil:
		run.Status = "no handler"
	case ctx.Err() != nil:
		run.Status = "cancelled"
	default:
		call := Call{skill, t.Input, t.Intent, t.Execution.Mode, slices.Clone(t.Recalled), slices.Clone(earlier)}
		return func() { run.handle(ctx, handler, call) }
	}
	return nil
}

func (run *SkillRun) handle(ctx context.Context, handler Handler, call Call) {
	fail := func(cause any) {
		run.Status, run.Error, run.RecoveryHint = "failed", fmt.Sprintf("%.*v", maxOutput, fmt.Sprint(cause)), call.Skill.RecoveryHint
	}
	defer func() {
		if cause := recover(); cause != nil {
			fail(fmt.Sprint("panic: ", cause))
		}
	}()
	run.Mode, run.started = call.Mode, true
	output, err := handler(ctx, call)
	run.Status, run.Output = "ok", fmt.Sprintf("%.*s", maxOutput, output)
	run.started = !errors.Is(err, errNotStarted)
	if errors.Is(err, errQuarantined) {
		run.Status = "quarantined"
	} else if err != nil {
		fail(err)
	}
}
