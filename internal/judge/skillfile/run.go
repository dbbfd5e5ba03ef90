package skillfile

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// shellSyntax is what a shell would act on.
const shellSyntax = "|&;<>()$`\\\"'*?~\n"

var errNoList = errors.New(`run must be a list of a program and its arguments, such as [python3, main.py]`)

// Run returns the program and arguments that the front matter has under "run", or nil if it
// has no such key. Only that key's lines need be valid YAML. Text is split at spaces, unless
// it looks as if it was meant for a shell.
func Run(text string) (args []string, err error) {
	if _, has := FrontMatter(text)["run"]; !has {
		return nil, nil
	}
	var front map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(linesOf("run", text)), &front); err != nil {
		return nil, fmt.Errorf("%w: %w", errNoList, err)
	}
	for _, value := range front {
		if args, err = argumentsOf(&value); err != nil {
			return nil, err
		}
	}
	if len(args) == 0 || strings.TrimSpace(args[0]) == "" {
		return nil, errNoList
	}
	return args, nil
}

func argumentsOf(value *yaml.Node) (args []string, err error) {
	switch {
	case value.Tag == "!!str" && strings.ContainsAny(strings.TrimSpace(value.Value), shellSyntax):
		return nil, fmt.Errorf("%w: no shell reads it, so %.60q can't be split", errNoList, value.Value)
	case value.Tag == "!!str":
		return strings.Fields(value.Value), nil
	case value.Kind != yaml.SequenceNode:
		return nil, errNoList
	}
	for i, item := range value.Content {
		if item.Kind != yaml.ScalarNode || item.Tag == "!!null" || strings.Contains(item.Value, "\x00") {
			return nil, fmt.Errorf("%w: item %d is not text", errNoList, i+1)
		}
		args = append(args, item.Value)
	}
	return args, nil
}

// linesOf returns the lines of the front matter that belong to a top-level key.
func linesOf(key, text string) string {
	_, rest, _ := strings.Cut(strings.TrimLeft(text, "\ufeff\r\n"), "\n")
	var lines strings.Builder
	inside := false
	for line := range strings.Lines(rest) {
		if strings.TrimSpace(line) == "---" {
			break
		}
		if name, _, isKey := strings.Cut(line, ":"); isKey && !strings.ContainsAny(line[:1], " \t-#") {
			inside = strings.EqualFold(strings.TrimSpace(name), key)
		}
		if inside {
			lines.WriteString(line)
		}
	}
	return lines.String()
}
