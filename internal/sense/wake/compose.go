// Package wake composes the prompt that wakes an agent, records it, and sends it.
package wake

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/sense/reflex"
	"github.com/ansdb/ansdb/internal/sense/sensor"
	"github.com/ansdb/ansdb/ledger"
)

// Composer has rules and a template that were found to be sound.
type Composer struct {
	rules  reflex.Rules
	layout layout
	// condition is "" and injected nil, unless OnlyIf and Inject set them.
	condition string
	injected  *reflex.Rule
}

// NewComposer reads the rules and the template. For a path that is "" it takes the
// work root's file, or else what is built in. extra names a sensor file's own keys.
func NewComposer(root sensor.Root, rulesPath, templatePath string, extra ...string) (c Composer, err error) {
	c.rules = reflex.Builtin()
	if path := cmp.Or(rulesPath, root.Config("reflexes.yaml")); path != "" {
		c.rules, err = reflex.Load(path, extra...)
		if err != nil {
			return c, err
		}
	}
	c.layout, err = loadLayout(cmp.Or(templatePath, root.Config("wake.tmpl")))
	return c, err
}

// Prompt is a composed prompt.
type Prompt struct {
	Agent    string   `json:"agent"`
	Session  string   `json:"session"`
	Trigger  string   `json:"trigger"`
	Mode     string   `json:"mode"`
	Text     string   `json:"prompt"`
	Reflexes []string `json:"matched_reflexes"`
	Tokens   int      `json:"estimated_prompt_tokens"`
}

// Compose matches the rules against a state, and fills in the template. The view is
// for the rules' subqueries.
func (c Composer) Compose(ctx context.Context, view *ledger.View, s *sensor.State, trigger string) (Prompt, error) {
	matched, err := c.rules.Match(ctx, view, reflex.Wake, Variables(s, trigger))
	if err != nil {
		return Prompt{}, err
	}
	matched = c.withInjected(matched)
	data := dataOf(s, trigger, matched)
	if err := data.addQuarantined(view, s.At); err != nil {
		return Prompt{}, err
	}
	text, err := c.fill(data)
	return Prompt{s.Agent, s.Session, trigger, s.Mode, text, reflex.Names(matched), estimateTokens(text)}, err
}

// Variables returns what a rule can name at a wake.
func Variables(s *sensor.State, trigger string) reflex.Variables {
	lesions, depth := s.Lesions(), 0
	for _, l := range lesions {
		depth = max(depth, l.Depth)
	}
	vars := reflex.Variables{
		"session": s.Session, "at": s.At, "severity": s.Pain.Severity, "urgent": s.Pain.Urgent, "lesions": len(lesions), "depth": depth,
		"score": s.Fatigue.Score, "level": s.Fatigue.Level, "mode": s.Mode, "pressure": s.Pressure, "inbox_unread": s.Inbox.Unread,
		"pain": reflex.JSON(s.Pain), "fatigue": reflex.JSON(s.Fatigue), "signals": reflex.JSON(s.Signals),
		"inbox": reflex.JSON(s.Inbox), "telemetry": reflex.JSON(s.Telemetry),
		"overdue": len(s.Agenda.Overdue), "upcoming": len(s.Agenda.Upcoming), "stalled": len(s.Agenda.Stalled), "agenda": reflex.JSON(s.Agenda),
	}
	if s.SlowContract != "" {
		vars["slow_contract"] = s.SlowContract
	}
	for name, value := range s.Extra {
		vars[strings.ToLower(name)] = value
	}
	vars["agent"], vars["trigger"] = s.Agent, trigger
	return vars
}

// estimateTokens is a rule of thumb: four ASCII characters to a token, and one of any other.
func estimateTokens(text string) int {
	quarters := 0
	for _, r := range text {
		if r < utf8.RuneSelf {
			quarters++
		} else {
			quarters += 4
		}
	}
	return (quarters + 3) / 4
}
