package organism

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections"
)

const (
	// maxRetries is how often the watcher retries one stage's failures.
	maxRetries = 2
	// minRepeatWords keeps two stages that both answer "yes" from seeming stagnant.
	minRepeatWords = 4
)

// Watcher watches a run for signals, and the first that matches wins:
//
//  1. A threat halts the run.
//  2. So does a spent budget, pain that blocks, or exhaustion.
//  3. A nucleus's poor or stagnant output escalates a fast stage, and halts a deep
//     one. Output is stagnant if it repeats, in four words or more, what a nucleus
//     last answered in this run.
//  4. A failure is retried twice, and then halts the run.
//
// The zero Watcher has no budget and knows no threats.
type Watcher struct {
	// TokenBudget is the most tokens that a run may use, or 0 for no limit.
	TokenBudget int64
	// MinLength is the fewest characters in a nucleus's output that isn't poor. An
	// empty one always is.
	MinLength int
	// Threats must match neither the task, nor a stage's output, shared state or facts.
	Threats []*regexp.Regexp
}

// Component returns the watcher, to attach to a workflow.
func (w Watcher) Component() Component {
	return Component{Name: "watcher", BeforeStage: w.before, AfterStage: w.after}
}

func (w Watcher) before(_ context.Context, in Input) Decision {
	if d := w.threat("the task", in.Task); d.Action != "" {
		return d
	}
	switch spent, c := tokensOf(in.Earlier), in.Condition; {
	case in.Tier != "" && w.TokenBudget > 0 && spent >= w.TokenBudget:
		return w.overBudget(spent)
	case c.Pain.Severity == projections.PainBlock:
		return Decision{Action: Halt, Signal: Somatic, Reason: fmt.Sprintf("pain blocks the agent: %s: %s", c.Pain.Lesions[0].Action, c.Pain.Lesions[0].Signature)}
	case c.Fatigue.Level == "exhausted":
		return Decision{Action: Halt, Signal: Somatic, Reason: fmt.Sprintf("the agent is exhausted: its fatigue is %.2f", c.Fatigue.Score)}
	}
	return Decision{}
}

func (w Watcher) after(_ context.Context, in Input, out Outcome) Decision {
	for _, rule := range []func(Input, Outcome) Decision{w.threats, w.budget, w.stagnation, failure} {
		if d := rule(in, out); d.Action != "" {
			return d
		}
	}
	return Decision{}
}

func (w Watcher) threat(where, text string) Decision {
	for _, pattern := range w.Threats {
		if pattern.MatchString(text) {
			return Decision{Action: Halt, Signal: Species, Reason: fmt.Sprintf("%s matches the threat %s", where, pattern)}
		}
	}
	return Decision{}
}

func (w Watcher) threats(_ Input, out Outcome) Decision {
	if len(w.Threats) == 0 {
		return Decision{}
	}
	texts := []string{out.Text}
	for _, write := range out.Facts {
		texts = appendTexts(append(texts, write.Subject, write.Predicate, write.Reason), encoded(write.Value))
	}
	for _, text := range appendTexts(texts, encoded(out.Shared)) {
		if d := w.threat("the output", text); d.Action != "" {
			return d
		}
	}
	return Decision{}
}

func encoded(value any) rawjson.Value {
	// What can't be encoded has failed the attempt already, and is never written.
	v, _ := rawjson.Marshal(value)
	return v
}

// appendTexts adds the strings in v, unescaped so that an escape can't hide a threat.
func appendTexts(texts []string, v rawjson.Value) []string {
	for key, member := range v.Members() {
		texts = appendTexts(append(texts, string(key)), member)
	}
	for _, element := range v.Elements() {
		texts = appendTexts(texts, element)
	}
	if v.Kind() == rawjson.String {
		texts = append(texts, v.Text())
	}
	return texts
}

func (w Watcher) budget(in Input, out Outcome) Decision {
	if spent := tokensOf(in.Earlier) + out.Usage.tokens(); w.TokenBudget > 0 && spent > w.TokenBudget {
		return w.overBudget(spent)
	}
	return Decision{}
}

func (w Watcher) overBudget(spent int64) Decision {
	return Decision{Action: Halt, Signal: Somatic, Reason: fmt.Sprintf("the run has used %d tokens of a budget of %d", spent, w.TokenBudget)}
}

func (w Watcher) stagnation(in Input, out Outcome) Decision {
	d := Decision{Action: Escalate, Signal: Epistemic}
	switch length := utf8.RuneCountInString(out.Text); {
	case in.Tier == "" || out.Err != nil && !errors.Is(out.Err, ErrEmptyReply):
		return Decision{}
	case length == 0:
		d.Reason = "the output is empty"
	case length < w.MinLength:
		d.Reason = fmt.Sprintf("the output has %d characters, fewer than %d", length, w.MinLength)
	case repeats(out.Text, in.Earlier):
		d.Reason = "the output repeats the one before"
	default:
		return Decision{}
	}
	if in.Tier == Deep {
		d.Action = Halt
	}
	return d
}

func repeats(text string, earlier []Attempt) bool {
	words := strings.Fields(strings.ToLower(text))
	for _, a := range slices.Backward(earlier) {
		if a.Tier != "" && (a.Status == Accepted || a.Status == Rejected) {
			return len(words) >= minRepeatWords && slices.Equal(words, strings.Fields(strings.ToLower(a.Output)))
		}
	}
	return false
}

func failure(in Input, out Outcome) Decision {
	if out.Err == nil {
		return Decision{}
	}
	retries := 0
	for _, a := range in.Earlier {
		if a.Stage == in.Stage && a.Status == Failed && a.Intervention.Action == Retry {
			retries++
		}
	}
	if retries < maxRetries {
		return Decision{Action: Retry, Signal: Epistemic, Reason: out.Err.Error()}
	}
	return Decision{Action: Halt, Signal: Epistemic, Reason: fmt.Sprintf("it failed %d times: %v", retries+1, out.Err)}
}
