package crontab

import (
	"fmt"
	"slices"
	"strings"
)

// Variable is an environment line. Cron expands nothing in its value.
type Variable struct {
	Name, Value string
	// text is the line as it was written.
	text string
}

// Environment is the environment lines above an entry, in order.
type Environment []Variable

// Get returns a variable's last value.
func (env Environment) Get(name string) (value string, set bool) {
	for _, v := range slices.Backward(env) {
		if v.Name == name {
			return v.Value, true
		}
	}
	return "", false
}

// Lacks returns the variables in force in want that env doesn't set to the same value.
func (env Environment) Lacks(want Environment) (lacking Environment) {
	seen := map[string]bool{}
	for _, v := range slices.Backward(want) {
		if value, set := env.Get(v.Name); !seen[v.Name] && (!set || value != v.Value) {
			lacking = append(lacking, v)
		}
		seen[v.Name] = true
	}
	slices.Reverse(lacking)
	return lacking
}

func parseVariable(text string) (v Variable, ok bool, err error) {
	name, value, found := strings.Cut(text, "=")
	name = strings.TrimRight(name, blanks)
	if !found || name == "" || strings.ContainsAny(name[:1], "#@*") {
		return v, false, nil
	}
	if v.Name, ok = unquote(name); !ok || v.Name == "" || v.Name == name && strings.ContainsAny(name, blanks) {
		return v, false, nil
	}
	if v.Value, ok = unquote(strings.Trim(value, blanks)); !ok {
		return v, false, fmt.Errorf("the value of %.60s must end with the quote that opens it", v.Name)
	}
	v.text = text
	return v, true, nil
}

func unquote(text string) (string, bool) {
	if text == "" || text[0] != '"' && text[0] != '\'' {
		return text, true
	}
	return strings.CutSuffix(text[1:], text[:1])
}
