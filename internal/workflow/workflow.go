// Package workflow reads an organism from a YAML file, whose stages may be programs
// in any language.
package workflow

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/yamlfile"
	"github.com/ansdb/ansdb/organism"
)

// loader builds a workflow.
type loader struct {
	reader
	flow organism.Workflow
	dir  string
	// withheld empties the nuclei's keys for programs, whose output is recorded.
	withheld []string
}

// Load reads a workflow, and checks all that can be checked without running it.
// An error names the line.
func Load(path string) (organism.Workflow, error) {
	file, err := yamlfile.Read(path)
	if err != nil {
		return organism.Workflow{}, err
	} else if file.Root == nil {
		return organism.Workflow{}, fmt.Errorf("%s is empty: a workflow needs a name and stages", path)
	}
	l := &loader{reader: reader{File: file}}
	if l.dir, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return organism.Workflow{}, err
	}
	var nuclei, stages, watcher *yaml.Node
	telemetry := true
	l.mapping("the workflow", file.Root, map[string]field{
		"name": l.text(&l.flow.Name), "nuclei": node(&nuclei), "stages": node(&stages), "watcher": node(&watcher), "telemetry": l.flag(&telemetry),
	})
	if nuclei != nil {
		l.mapping("nuclei", nuclei, map[string]field{"fast": l.nucleus(&l.flow.Fast), "deep": l.nucleus(&l.flow.Deep)})
	}
	if telemetry {
		l.flow.Components = append(l.flow.Components, organism.Telemetry())
	}
	l.watcher(watcher)
	if stages != nil {
		l.stages(stages)
	}
	if err := l.flow.Validate(); err != nil {
		l.fail(file.Root, "%w", err)
	}
	return l.flow, l.err
}

func (l *loader) nucleus(to *organism.Nucleus) field {
	return func(tier string, n *yaml.Node) {
		var e organism.Endpoint
		what := "the " + tier + " nucleus"
		l.mapping(what, n, map[string]field{
			"base_url": l.text(&e.BaseURL), "model": l.text(&e.Model), "api_key_env": l.text(&e.APIKeyEnv),
			"timeout": l.span(&e.Timeout), "max_requests": l.count(&e.MaxRequests), "max_tokens": l.count(&e.MaxTokens),
		})
		var err error
		if *to, err = organism.NewOpenAI(e); err != nil {
			l.fail(n, "%s: %w", what, err)
		} else if e.APIKeyEnv != "" {
			l.withheld = append(l.withheld, e.APIKeyEnv+"=")
		}
	}
}

func (l *loader) watcher(n *yaml.Node) {
	var w organism.Watcher
	on, budget := true, 0
	if n != nil && n.Kind == yaml.ScalarNode {
		l.flag(&on)("watcher", n)
	} else if n != nil {
		l.mapping("the watcher", n, map[string]field{"token_budget": l.count(&budget), "min_length": l.count(&w.MinLength), "threats": l.patterns(&w.Threats)})
	}
	w.TokenBudget = int64(budget)
	if on {
		l.flow.Components = append(l.flow.Components, w.Component())
	}
}

func (l *loader) patterns(to *[]*regexp.Regexp) field {
	return func(key string, n *yaml.Node) {
		var texts []string
		l.texts(&texts)(key, n)
		for _, text := range texts {
			pattern, err := regexp.Compile(text)
			if err != nil {
				l.fail(n, "%s: %w", key, err)
				continue
			}
			*to = append(*to, pattern)
			if text == "" {
				l.fail(n, "%s has an empty pattern, which would match everything", key)
			}
		}
	}
}

func (l *loader) stages(list *yaml.Node) {
	if list.Kind != yaml.SequenceNode {
		l.fail(list, "stages must be a list")
		return
	}
	lines := map[string]int{}
	for _, n := range list.Content {
		s := l.stage(yamlfile.Resolve(n))
		if line, taken := lines[s.Name]; taken {
			l.fail(n, "the stage %.60q is already on line %d", s.Name, line)
		}
		lines[s.Name] = n.Line
		alone := organism.Workflow{Name: "-", Stages: []organism.Stage{s}, Fast: l.flow.Fast, Deep: l.flow.Deep}
		if err := alone.Validate(); err != nil {
			l.fail(n, "%w", err)
		}
		l.flow.Stages = append(l.flow.Stages, s)
	}
}

func (l *loader) stage(n *yaml.Node) (s organism.Stage) {
	var run *yaml.Node
	p := program{dir: l.dir, env: l.withheld}
	l.mapping("a stage", n, map[string]field{
		"name": l.text(&s.Name), "run": node(&run), "timeout": l.span(&p.timeout), "nucleus": l.text((*string)(&s.Tier)),
		"instructions": l.text(&s.Instructions), "read": l.texts(&s.Read), "emit_output_fact": l.flag(&s.EmitOutputFact), "when": l.condition(&s.When),
	})
	switch {
	case strings.TrimSpace(s.Name) == "":
		l.fail(n, "a stage has no name")
	case (run == nil) == (s.Tier == ""):
		l.fail(n, "the stage %.60q needs either run or nucleus", s.Name)
	case run == nil && s.Tier != organism.Fast && s.Tier != organism.Deep:
		l.fail(n, "the stage %.60q names the nucleus %.60q: use fast or deep", s.Name, s.Tier)
	case run == nil && p.timeout != 0:
		l.fail(n, "the stage %.60q has a timeout, which belongs to its nucleus", s.Name)
	case run == nil:
	case s.Instructions != "":
		l.fail(n, "the stage %.60q has instructions, which only a nucleus takes", s.Name)
	case run.Kind != yaml.SequenceNode || len(run.Content) == 0:
		l.fail(run, "run must be a list of a program and its arguments, such as [python3, stage.py]")
	default:
		l.texts(&p.args)("run", run)
		if err := p.find(); err != nil {
			l.fail(run, "the stage %.60q: %w", s.Name, err)
		}
		s.Handler = p.handle
	}
	return s
}

// spells reports whether text, as a person types it in YAML, is that value.
func spells(text string, value rawjson.Value) bool {
	typed, err := strconv.ParseFloat(text, 64)
	if number, ok := value.Float(); ok && err == nil {
		return number == typed
	}
	return text == value.Display() || value.Kind() == rawjson.Bool && strings.EqualFold(text, string(value))
}

// condition reads the values that the shared state must have.
func (l *loader) condition(to *func(organism.Input) bool) field {
	return func(what string, n *yaml.Node) {
		wanted := map[string]string{}
		l.members(what, n, func(key, value *yaml.Node) {
			var text string
			l.text(&text)("a value in when", value)
			wanted[key.Value] = text
		})
		*to = func(in organism.Input) bool {
			for key, want := range wanted {
				value, set := in.Shared[key]
				if text, err := rawjson.Marshal(value); !set || err != nil || !spells(want, text) {
					return false
				}
			}
			return true
		}
	}
}
