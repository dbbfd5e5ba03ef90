package sentence

import (
	"path"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
)

// addCode appends a code span: the checks of a command line, a test's name, or just a name.
func (s sentence) addCode(code string) sentence {
	if namesATest(code) {
		return append(s, token{word: "`", sort: outcome.Tests, selects: []string{code}})
	}
	before := len(s)
	for line := range strings.SplitSeq(code, "&&") {
		line, _, _ = strings.Cut(line, " | ")
		t, ok := command(strings.Fields(line))
		if !ok {
			continue
		}
		if len(s) > before {
			s = s.add("and")
		}
		s = append(s, t)
	}
	if len(s) == before {
		return append(s, token{word: "`", identifier: code})
	}
	return s
}

// command reads the words of one command, if it runs a check.
func command(words []string) (t token, ok bool) {
	v := vocabulary()
	for len(words) > 1 && (v[words[0]].is(launcher) || strings.Contains(words[0], "=")) {
		words = words[1:]
	}
	if len(words) == 0 {
		return t, false
	}
	program, args := path.Base(words[0]), words[1:]
	first := ""
	if len(args) > 0 {
		first = args[0]
	}
	switch pair := v[program+" "+first]; {
	case pair.is(runner):
		t, args = pair, args[1:]
	case v[program].is(runner), v[program].sort != 0 && len(args) == 0:
		t = v[program]
	case v[program].is(taskRunner):
		t, args = target(program, args)
	case program == "manage.py" && first == "test":
		t, args = token{sort: outcome.Tests}, args[1:]
	case strings.HasPrefix(program, "runtests"), strings.HasPrefix(program, "run_tests"), words[0] == "bin/test":
		t.sort = outcome.Tests
	case program == "pre-commit":
		return v[program], true
	}
	if t.sort == outcome.Tests {
		t.selects = append(t.selects, selection(args)...)
	}
	t.word = "`"
	t.class = t.class&generic | runner
	return t, t.sort != 0 || t.is(generic)
}

// target reads the arguments of a task runner, such as "run test:unit", and returns the rest.
func target(program string, args []string) (t token, rest []string) {
	v := vocabulary()
	for i, arg := range args {
		if i > 0 && takesValue(args[i-1]) || arg[0] == '-' || v[arg].is(launcher) || arg == "clean" {
			continue
		}
		if v[arg].is(runner) {
			return v[arg], args[i+1:]
		}
		name, variant, _ := strings.Cut(strings.ReplaceAll(arg, "_", ":"), ":")
		if v[name].sort == 0 && variant == "" {
			name, variant, _ = strings.Cut(name, "-")
		}
		t = token{sort: v[name].sort, program: program + " " + name}
		switch {
		case name == "format":
			t.sort = outcome.Lint
		case t.sort == 0 && (name == "check" || name == "verify" || name == "validate" || name == "ci" && program != "npm"):
			t.class = generic
		case t.sort == outcome.Tests && variant != "" && variant != "ci" && variant != "all" && variant != "run":
			t.selects = []string{variant}
		}
		return t, append(args[:i:i], args[i+1:]...)
	}
	return t, nil
}

// selection returns the arguments of a test command that choose among the tests.
func selection(args []string) (names []string) {
	for i, arg := range args {
		flag, value, joined := strings.Cut(arg, "=")
		switch {
		case joined && selectsTests(flag):
			arg = value
		case arg[0] == '-', strings.ContainsAny(arg, "<>"), isNumber(arg), wholeProject(arg):
			continue
		case i > 0 && takesValue(args[i-1]) && !selectsTests(args[i-1]):
			continue
		}
		names = append(names, strings.Trim(arg, `"'`))
	}
	return names
}

func selectsTests(flag string) bool {
	switch flag {
	case "-k", "-run", "-t", "-p", "--package", "--filter", "--test", "--tests", "-Dtest", "--grep":
		return true
	}
	return false
}

func takesValue(flag string) bool {
	switch flag {
	case "-n", "-c", "-C", "-j", "-tags", "-timeout", "--timeout", "--features", "--config", "--cwd", "--prefix", "--reporter", "--settings":
		return true
	}
	return selectsTests(flag)
}

func wholeProject(arg string) bool {
	switch strings.Trim(arg, "./") {
	case "", "test", "tests", "src", "run", "discover":
		return true
	}
	return false
}
