package reflex

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ansdb/ansdb/internal/text/sqltoken"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/internal/text/yamlfile"
)

var ruleKeys = []string{"name", "when", "say", "priority", "on"}

// Load reads a YAML list of rules, and refuses any mistake with its line. extra
// names the variables that the caller will give beyond the standard ones.
func Load(path string, extra ...string) (Rules, error) {
	file, err := yamlfile.Read(path)
	if err != nil || file.Root == nil {
		return Rules{}, err
	} else if file.Root.Kind != yaml.SequenceNode {
		return Rules{}, file.Errorf(file.Root, `this must be a list of rules, each starting with "- name:"`)
	}
	vars := Variables{}
	for _, name := range extra {
		vars[name] = nil
	}
	rules, bound, lines := Rules{file: path}, vars.bind(Wake), map[string]int{}
	for _, node := range file.Root.Content {
		r, err := readRule(file, yamlfile.Resolve(node))
		if err != nil {
			return Rules{}, err
		} else if first, taken := lines[r.Name]; taken {
			return Rules{}, file.Errorf(node, "the rule on line %d is also named %.60q", first, r.Name)
		} else if err := check(r.When, bound); err != nil {
			return Rules{}, rules.locate(r, err)
		}
		lines[r.Name], rules.list = node.Line, append(rules.list, r)
	}
	return rules, nil
}

func readRule(file yamlfile.File, node *yaml.Node) (r placed, err error) {
	if node.Kind != yaml.MappingNode {
		return r, file.Errorf(node, "a rule must have the keys name, when and say")
	}
	seen := map[string]bool{}
	for key, value := range yamlfile.Members(node) {
		if seen[key.Value] {
			return r, file.Errorf(key, "this rule has %s twice", key.Value)
		}
		seen[key.Value] = true
		if err := r.set(file, key, value); err != nil {
			return r, err
		}
	}
	for _, key := range []string{"name", "when", "say"} {
		if !seen[key] {
			return r, file.Errorf(node, "this rule has no %s", key)
		}
	}
	return r, nil
}

func (r *placed) set(file yamlfile.File, key, value *yaml.Node) (err error) {
	switch key.Value {
	case "name":
		r.Name, err = text(file, key, value)
	case "say":
		r.Say, err = text(file, key, value)
	case "when":
		r.When, err = text(file, key, value)
		if r.line, r.verbatim = value.Line, value.Style == yaml.LiteralStyle; r.verbatim || value.Style == yaml.FoldedStyle {
			r.line++
		}
		if err == nil && sqltoken.Blank(r.When) {
			err = file.Errorf(key, "when has no condition")
		}
	case "priority":
		if r.Priority, err = strconv.Atoi(value.Value); err != nil {
			err = file.Errorf(key, "priority must be a whole number")
		}
	case "on":
		r.On, err = readEvents(file, value)
	default:
		err = file.Errorf(key, "a rule has no key %.60q%s: it takes %s", key.Value, suggest.Hint(key.Value, ruleKeys), strings.Join(ruleKeys, ", "))
	}
	return err
}

func text(file yamlfile.File, key, value *yaml.Node) (string, error) {
	if value.Kind != yaml.ScalarNode {
		return "", file.Errorf(key, "%s must be text: put it in quotes", key.Value)
	} else if yamlfile.IsNull(value) || strings.TrimSpace(value.Value) == "" {
		return "", file.Errorf(key, "%s is empty", key.Value)
	}
	return strings.TrimSpace(value.Value), nil
}

func readEvents(file yamlfile.File, value *yaml.Node) (names []string, err error) {
	items := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode && len(value.Content) > 0 {
		items = value.Content
	}
	for _, item := range items {
		name := yamlfile.Resolve(item).Value
		if !slices.Contains(events, name) {
			return nil, file.Errorf(item, "there is no event %.60q%s: on takes %s", name, suggest.Hint(name, events), strings.Join(events, ", "))
		}
		names = append(names, name)
	}
	return names, nil
}
