package runner

import (
	"regexp"
	"strings"
	"sync"
)

// runner describes the output of one program.
//
// A run is made of parts, each of which ends with a closing line: a Go package, a crate,
// or all of a pytest session. Parts are summed until one comes again, which begins
// another run. A part is known by its {part} if it has one, or else by the wrapper's
// label on its lines, such as a workspace package.
type runner struct {
	name     string
	sort     Sort
	language string
	// sums says that parts with no {part} are summed even under the same label.
	sums bool
	// all has the roles that every one of its rules has.
	all   role
	rules []rule
}

// rule recognises one form of line. Of the rules that match a line, the first takes it.
type rule struct {
	// line is a regular expression for the start of the plain line, after its
	// indentation. Its named groups say what to keep. See placeholders.
	line string
	// has lists texts, split by "|", one of which every such line contains. Each is at
	// least cueLength bytes long. A text after "^" is one with which the line begins, and
	// may be shorter. The list may be left out if line begins with literal text.
	has string
	is  role
}

// role is a set of things that a line means.
type role uint32

const (
	// opens marks a banner, which begins a new part.
	opens role = 1 << iota
	// closes marks a line of the closing verdict. Such lines overrule those before them,
	// since a test that failed may have been tried again, or only quoted.
	closes
	// trails marks a line that may come shortly after a closing line, in the same part.
	trails
	// follows marks a line that trails, and is this runner's only after another that is.
	follows
	// nearby, adjacent and afterVerdict narrow follows. The line must come shortly after
	// the part's last line, straight after it, or once the part has closed.
	nearby
	adjacent
	afterVerdict
	// weak marks a line that other programs print too. Weak lines alone make no report.
	weak
	// provisional marks a line that makes a report unless a runner to which it is weak
	// goes on to close. Flake8's errors look like Ruff's, but only Ruff prints a total.
	provisional
	// shared marks a line that later rules may take as well, as they may a weak one.
	shared
	// indented marks a line that may be indented deeply. Any other is then a quotation.
	indented

	// fails, passes and skips give the verdict of the line's {name} or {unit}.
	// With fails, the part has failed too.
	fails
	passes
	skips
	// stands says that the failure is not overruled by a closing line, which is silent on it.
	stands
	// voids says that the part's totals would mislead, so that it gives no report.
	voids
	// named says that the test's name is the rest of the line, less any duration.
	named
	// empty says that the part ran no tests.
	empty
	// starts marks the start of one test, and ends its verdict. A runner that prints no
	// totals is counted by these lines, if there are as many of one as of the other.
	starts
	ends
	// captures marks the start of what a test printed, and resumes the end of that.
	captures
	resumes
)

func (r role) has(anyOf role) bool { return r&anyOf != 0 }

// placeholders are short for the named groups that a rule's line may have. A rule may
// also spell a group out, to give it another pattern. Some have no short form:
//
//   - "tool" is the name of a hook.
//   - "key" tells apart two parts of one name.
//   - "at" is a place, which is an error's if a later line has the group "here".
//   - "plan" is the number of tests to expect. The part closes when so many have ended.
//   - "outOf" is a total of which all that didn't pass failed.
var placeholders = []string{
	"{passed}", `(?P<passed>\d+)`,
	"{failed}", `(?P<failed>\d+)`,
	"{skipped}", `(?P<skipped>\d+)`,
	"{total}", `(?P<total>\d+)`,
	// A tally is a list of counts in words, such as "1 failed, 2 passed". See tally.go.
	"{tally}", `(?P<tally>.*)`,
	"{name}", `(?P<name>\S+)`,
	// A unit has the verdict of its line, and a part has that of its closing line.
	"{unit}", `(?P<unit>\S+)`,
	"{part}", `(?P<part>\S+)`,
	// A row is in the latest path, which may be on an earlier line.
	"{path}", `(?P<path>(?:[A-Z]:)?[^\s:(]+)`,
	"{row}", `(?P<row>\d+)`,
}

// ecosystems has every runner, in the order in which their rules are tried.
func ecosystems() [][]runner {
	return [][]runner{goRunners, rustRunners, javascriptTests, javascriptChecks, pythonRunners, jvmRunners, otherRunners, taskRunners, genericRunners}
}

// matcher is a rule that is ready to use. Its expression is compiled on first use.
type matcher struct {
	runner *runner
	is     role
	regexp func() *regexp.Regexp
	// literal is the length of the text that the rule matches, if it is only literal text.
	literal          int
	startsWithNumber bool
}

func newMatcher(of *runner, r rule) *matcher {
	compile := func() *regexp.Regexp {
		line := r.line
		for i := 0; i < len(placeholders); i += 2 {
			line = strings.ReplaceAll(line, placeholders[i], placeholders[i+1])
		}
		return regexp.MustCompile(`^(?:` + line + `)`)
	}
	m := &matcher{runner: of, is: r.is | of.all, regexp: sync.OnceValue(compile)}
	for _, number := range []string{`\d`, "{passed}", "{failed}", "{skipped}", "{total}", "{row}"} {
		m.startsWithNumber = m.startsWithNumber || strings.HasPrefix(r.line, number)
	}
	if r.has == "" && regexp.QuoteMeta(literalStart(r.line)) == r.line {
		m.literal = len(literalStart(r.line))
	}
	return m
}

// match is a line that a rule matched.
type match struct {
	*matcher
	line *line
	// end is where the match ends, and bounds has where each group starts and ends.
	end    int
	bounds []int
}

func (m *matcher) match(l *line) (match, bool) {
	if m.literal > 0 {
		// The index has compared the text already.
		return match{m, l, m.literal, nil}, true
	}
	bounds := m.regexp().FindStringSubmatchIndex(l.text)
	if bounds == nil {
		return match{}, false
	}
	return match{m, l, bounds[1], bounds}, true
}

// groups yields the name and text of each named group that matched something.
func (m match) groups(yield func(name, text string) bool) {
	if m.bounds == nil {
		return
	}
	for i, name := range m.regexp().SubexpNames() {
		start, end := m.bounds[2*i], m.bounds[2*i+1]
		if name != "" && start < end && !yield(name, m.line.text[start:end]) {
			return
		}
	}
}

// rest returns what follows the match, less a duration such as " (3 ms)" or " [0.30ms]".
func (m match) rest() string {
	rest := strings.TrimSpace(m.line.text[m.end:])
	if !strings.HasSuffix(rest, ")") && !strings.HasSuffix(rest, "]") {
		return rest
	}
	at := strings.LastIndexAny(rest, "([")
	if at > 0 && isDuration(rest[at+1:len(rest)-1]) {
		return strings.TrimSpace(rest[:at])
	}
	return rest
}

func isDuration(text string) bool {
	unit := strings.TrimLeft(text, "0123456789.<")
	switch strings.TrimSpace(unit) {
	case "s", "ms", "µs", "m", "sec", "seconds":
		return unit != text
	}
	return false
}
