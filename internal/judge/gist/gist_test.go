package gist

import (
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/runner"
)

func TestInstructions(t *testing.T) {
	background := strings.Repeat("The importer was slow last week. ", 10)
	// A prohibition is marked with "!".
	for prompt, want := range map[string][]string{
		"Rename the cart. Never touch billing!":                               {"Rename the cart.", "!Never touch billing!"},
		"Fix the parser, but don’t push":                                      {"!Fix the parser, but don’t push"},
		"I don't know which date parser broke.":                               {"I don't know which date parser broke."},
		"You must not edit vendor/.":                                          {"!You must not edit vendor/."},
		"Fix these warnings. " + strings.Repeat("Keys must be unique.\n", 90): {"Fix these warnings."},
		"Use tabs.":                           {"Use tabs."},
		"yes":                                 nil,
		"push it":                             nil,
		"Why is the parser slow?":             nil,
		"Could you profile the parser?":       {"Could you profile the parser?"},
		"Check formats, e.g. dates and sums.": {"Check formats, e.g. dates and sums."},
		"- Add a cache layer\n2. Drop old tables":          {"Add a cache layer", "Drop old tables"},
		"```\nnever call this twice\n```":                  nil,
		"main.go:12: do not use ioutil\n[warn] a b c":      nil,
		"不要修改账单表。":                                         {"!不要修改账单表。"},
		background + "Profile it. Then add a cache layer.": {"Then add a cache layer."},
		"Follow the migration plan.\n\n" + strings.Repeat(background, 5) + "\nAdd a cache layer.\nAvoid global state.": {"Follow the migration plan.", "!Avoid global state."},
		"Keep the old importer working for as long as anyone still has\nlogs in that format.":                          {"Keep the old importer working for as long as anyone still has logs in that format."},
	} {
		var got []string
		for _, s := range Instructions(prompt) {
			if s.Prohibits {
				s.Text = "!" + s.Text
			}
			got = append(got, s.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%.60q gives %q, want %q", prompt, got, want)
		}
	}
}

func TestHas(t *testing.T) {
	for _, c := range []struct {
		prompt, summary string
		want            bool
	}{
		{"Rename the cart module to basket.", "Renaming cart to basket is half done.", true},
		{"Rename the cart module to basket.", "The cart has a bug.", false},
		{"Never touch the billing tables.", "The billing tables must not be changed.", true},
		{"Never touch the billing tables.", "It touched the billing tables. No test ran.", false},
		{"Stop committing logs.", "The user wants no logs in a commit.", true},
		{"不要修改账单表。", "用户说不要修改账单表。", true},
		{"不要修改账单表。", "正在重命名购物车。", false},
	} {
		if got := NewSummary(c.summary).Has(Instructions(c.prompt)[0]); got != c.want {
			t.Errorf("%q in %q is %v", c.prompt, c.summary, got)
		}
	}
}

func TestMentions(t *testing.T) {
	check := outcome.Check{Report: runner.Report{Runner: "pytest", Sort: runner.Tests, Failing: []string{"a.py::test_mean"}, Places: []string{"src/calc.py:3"}}}
	for summary, want := range map[string]bool{
		"Next, look at test_mean.":          true,
		"Two tests are still failing.":      true,
		"pytest is red.":                    true,
		"There is an error in calc.py.":     true,
		"It ran the tests. The lint fails.": false,
		"calc.py was edited.":               false,
	} {
		if got := NewSummary(summary).Mentions(check); got != want {
			t.Errorf("%q: got %v", summary, got)
		}
	}
}
