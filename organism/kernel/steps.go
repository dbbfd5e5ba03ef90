package kernel

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/text/words"
	"github.com/ansdb/ansdb/projections"
)

const (
	intentStore    = "store"
	intentRecall   = "recall"
	intentExecute  = "execute"
	intentConverse = "converse"

	strategyIdle   = "IDLE"
	strategyRecall = "RECALL"
	strategySpeak  = "SPEAK"

	// weighed is how many of the last blocks bear on a turn.
	weighed = 5
	// maxShown is how much of the input a trace repeats.
	maxShown = 80
)

const recallKeywords = "recall retrieve remind 回忆 回憶 回想 检索 檢索 提醒"

// intents are in the order in which ties go.
var intents = []struct{ name, keywords string }{
	{intentStore, "store save remember 存储 存儲 储存 儲存 保存 记住 記住"},
	{intentRecall, recallKeywords},
	{intentExecute, "run execute build 运行 運行 执行 執行 构建 構建"},
}

func hits(text words.Text, keywords string) (n int) {
	for keyword := range strings.FieldsSeq(keywords) {
		n += text.Count(words.Text{keyword})
	}
	return n
}

// round goes by the number's exact value, so 0.5·0.7³, a little under 0.1715, is 0.171.
func round(f float64, places int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'f', places, 64), 64)
	return rounded
}

// draft is a turn that is being worked out.
type draft struct {
	*Turn
	past     *past
	text     words.Text
	hash     string
	strength float64
}

func (t *draft) note(step, format string, args ...any) {
	t.Trace = append(t.Trace, Step{step, fmt.Sprintf(format, args...)})
}

// runSteps goes through the six steps. ran is what the skills did, if they have run already.
func (k *Kernel) runSteps(ctx context.Context, p *past, input string, ran []SkillRun) (*Turn, error) {
	t := &draft{Turn: &Turn{Iteration: p.Iteration + 1, Influence: []Influence{}, Recalled: []Recalled{}}, past: p}
	t.observe(input)
	t.cognize()
	t.decide()
	if err := t.speak(ctx, k, ran); err != nil {
		return nil, err
	}
	t.store()
	t.reflect()
	return t.Turn, nil
}

func (t *draft) observe(input string) {
	t.Input = strings.Join(strings.Fields(strings.ToValidUTF8(input, "\uFFFD")), " ")
	t.text, t.hash = words.Split(t.Input), fmt.Sprintf("%x", sha256.Sum256([]byte(t.Input)))[:8]
	sort, shown := "text", fmt.Sprintf("%.*s", maxShown, t.Input)
	if t.Input == "" {
		sort = "empty"
	} else if shown != t.Input {
		shown += "…"
	}
	t.note("OBSERVE", "type=%s raw='%s'", sort, strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(shown))
}

// keywordIntent returns the intent that has the most keywords in a text.
func keywordIntent(text words.Text) string {
	best, most := intentConverse, 0
	for _, intent := range intents {
		if n := hits(text, intent.keywords); n > most {
			best, most = intent.name, n
		}
	}
	return best
}

func (t *draft) cognize() {
	t.Intent = keywordIntent(t.text)
	if isQuestion(t.Input) {
		t.Intent = intentRecall
	}
	for _, block := range t.past.Recent {
		switch {
		case block.ContentHash == t.hash:
			t.strength += 0.8
		case block.Intent == t.Intent:
			t.strength += 0.6
		default:
			t.strength += max(0.1, 0.5-0.05*float64(t.Iteration-block.Iteration))
		}
	}
	t.strength = round(t.strength/float64(max(len(t.past.Recent), 1)), 9)
	t.note("COGNIZE", "intent=%s recall_strength=%.2f recall=%d entries", t.Intent, t.strength, len(t.past.Recent))
}

func (t *draft) decide() {
	t.Strategy, t.Confidence = strategySpeak, round(0.5+t.strength/2, 9)
	if t.Input == "" {
		t.Strategy, t.Confidence = strategyIdle, 1
	} else if t.Intent == intentRecall {
		t.Strategy = strategyRecall
	}
	t.note("DECIDE", "strategy=%s confidence=%.2f", t.Strategy, t.Confidence)
}

func (t *draft) store() {
	var names []string
	for _, run := range t.Execution.Skills {
		names = append(names, run.Name)
	}
	if t.Strategy != strategyIdle {
		block := Block{Type: "skill_execution_trace", Skills: names, Intent: t.Intent, ContentHash: t.hash, Strategy: t.Strategy, Iteration: t.Iteration, Weight: t.strength, DecayFactor: 1}
		t.blocks, block.Type = append(t.blocks, block), "memory_block"
		for i := range names {
			block.Skills = names[i : i+1]
			t.blocks = append(t.blocks, block)
		}
	}
	t.recent = slices.Concat(t.past.Recent, t.blocks)
	t.recent, t.Memory = t.recent[max(len(t.recent)-weighed, 0):], Memory{t.past.Blocks + int64(len(t.blocks)), len(t.blocks)}
	t.note("STORE", "blocks_written=%d", len(t.blocks))
}

func (t *draft) reflect() {
	before, change := t.past.State, 0.05*t.strength
	if t.strength == 0 {
		change = -0.01
	}
	t.CogState = projections.CogState{
		Iteration: t.Iteration, ActiveIntent: t.Intent, LastContentHash: t.hash, AccumulatedWeight: round(min(max(before.AccumulatedWeight+change, 0), 2), 9),
		RecallStrength: t.strength, TotalObservations: before.TotalObservations + 1, LastIntent: before.ActiveIntent, Resets: before.Resets,
	}
	if t.Intent == before.ActiveIntent {
		t.CogState.ConsecutiveSameIntent = max(before.ConsecutiveSameIntent, 1) + 1
	}
	t.note("REFLECT", "iter#%d belief=%.2f intent=%s consec=%d", t.Iteration, t.CogState.AccumulatedWeight, t.Intent, t.CogState.ConsecutiveSameIntent)
}
