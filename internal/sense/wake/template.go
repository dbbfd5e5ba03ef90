package wake

import (
	_ "embed"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"text/template"

	"github.com/ansdb/ansdb/internal/text/yamlfile"
)

//go:embed wake.tmpl
var builtinTemplate string

// templateName stands for the file in text/template's errors, whose format a path could upset.
const templateName = "prompt"

// layout is a parsed template.
type layout struct {
	file   string
	parsed *template.Template
}

// loadLayout reads a template, or takes the built-in one if path is "".
func loadLayout(path string) (l layout, err error) {
	text := []byte(builtinTemplate)
	l.file = "the built-in template"
	if path != "" {
		l.file = path
		if text, err = yamlfile.ReadText(path); err != nil {
			return l, err
		} else if strings.TrimSpace(string(text)) == "" {
			return l, fmt.Errorf("%s, line 1: the template is empty", path)
		}
	}
	l.parsed, err = template.New(templateName).Option("missingkey=error").Funcs(template.FuncMap{"join": join}).Parse(strings.ReplaceAll(string(text), "\r", "\n"))
	if err == nil {
		err = checkFields(l.parsed)
	}
	return l, l.locate(err)
}

func (l layout) fill(d Data) (string, error) {
	var prompt strings.Builder
	err := l.parsed.Execute(&prompt, d)
	return strings.TrimSpace(prompt.String()), l.locate(err)
}

// locate rewrites text/template's errors in the form that other files' have.
func (l layout) locate(err error) error {
	if err == nil {
		return nil
	}
	place := regexp.MustCompile(`(?s)^(?:template: )?` + templateName + `:(\d+)(?::\d+)?: (?:executing "[^"]*" )?(.*)`)
	if parts := place.FindStringSubmatch(err.Error()); parts != nil {
		return fmt.Errorf("%s, line %s: %s", l.file, parts[1], strings.ReplaceAll(parts[2], "started at "+templateName+":", "started on line "))
	}
	return fmt.Errorf("%s: %w", l.file, err)
}

func join(list any, separator string) (string, error) {
	items := reflect.ValueOf(list)
	if items.Kind() != reflect.Slice {
		return "", errors.New("its first argument must be a list")
	}
	texts := make([]string, items.Len())
	for i := range texts {
		texts[i] = fmt.Sprint(items.Index(i).Interface())
	}
	return strings.Join(texts, separator), nil
}
