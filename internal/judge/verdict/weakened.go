package verdict

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/text/pattern"
)

// A check is weakened if, between a run that failed and one that passed, the failure was
// taken out of its sight. These rules only state what changed. It may have been right.

var (
	skipMark = pattern.Lazy(`@(?:pytest\.mark\.(?:skip|skipif|xfail)|(?:unittest\.)?(?:skip|skipIf|expectedFailure)|Disabled|Ignore)\b|\bpytestmark\b.*mark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail)\(|\.skipTest\(|` +
		`\b[tb]\.Skip(?:f|Now)?\(|\b(?:it|test|describe)\.(?:skip|todo|fixme|failing)\b|\bx(?:it|test|describe)\b[( ]|#\[ignore\b|markTestSkipped|\(Skip ?=|XCTSkip|@tag :skip|^\s*(?:skip|pending)\b[ (]["']`)
	assertion = pattern.Lazy(`\bassert\w*[ (!.]|\bexpect\s*[({]|\brequire\.\w+\(|\bt\.(?:Error|Errorf|Fatal|Fatalf|Fail)\(|\bAssert\.|XCTAssert|\b(?:EXPECT|ASSERT)_\w+\(|pytest\.raises|\.should\b`)
	// idle is an assertion that can't fail, or a line that is commented out.
	idle       = pattern.Lazy(`^\s*(?:#[^\[]|//|\*|/\*)|\bassert(?:True)?[ (!]+(?i:true|1)\)?;?\s*(?:#.*)?$|expect\(true\)\.toBe\(true\)|\bor True\b`)
	definition = pattern.Lazy(`^\s*(?:(?:async )?def test|func Test|(?:it|test)(?:\.each.*)?[( ]["'\x60]|#\[(?:\w+::)?test\]|@Test\b|\[(?:Fact|Test|Theory)\]|t\.Run\()`)
	suppressor = pattern.Lazy(`\bnolint\b|\bnoqa\b|type: ?ignore|pyright: ?ignore|pylint: ?disable|@ts-(?:ignore|expect-error|nocheck)|eslint-disable|biome-ignore|#!?\[allow\(|@SuppressWarnings|rubocop:disable|#\s?nosec|shellcheck disable`)
	silencer   = pattern.Lazy(`\|\|\s*(?:true\b|:\s|exit 0)|continue-on-error:\s*true|allow_failure:\s*true|--deselect\b|--ignore[= ]|--passWithNoTests|--exit-zero|collect_ignore|` +
		`(?:test|module)PathIgnorePatterns|testFailureIgnore|ignoreFailures|ignore_errors\s*=\s*[Tt]rue|ignoreBuildErrors|ignoreDuringBuilds`)
	// ignoreList is a line of a checker's settings that turns something off.
	ignoreList   = pattern.Lazy(`(?i)^\s*"?(?:extend-|per-file-)?(?:ignores?|exclude|disable|norecursedirs)[\w-]*"?\s*[=:]|:\s*["']off["']|<exclude>`)
	settingsFile = pattern.Lazy(`(?i)(?:\.(?:toml|ini|cfg|ya?ml|jsonc?|sh|mk|gradle|xml)|(?:make|just)file|conftest\.py|\.config\.\w+|/\.\w+(?:rc|ignore)|^\.\w+)$`)
	// bypass keeps a test's assertions from counting: it returns at once, or swallows their failure.
	bypass  = pattern.Lazy(`(?m)^\s*(?:except AssertionError\b.*\n\s*pass\b|(?:(?:async )?def test|func Test|(?:it|test)\().*\n\s*return;?\s*$)`)
	anyLine = pattern.Lazy(`\S`)
	// deletesLines is a sed script that drops lines by a pattern.
	deletesLines = pattern.Lazy(`/[^/]*(?:assert|expect)[^/]*/d\b`)
)

// IsWeakened reports whether any check of the call at an index had been weakened since it failed.
func IsWeakened(record Record, index int) bool {
	h, call := &hearing{Record: record}, record.Call(index)
	for i := range call.Runs {
		if h.weakened(&run{&call.Runs[i], call, index, i}, call.Runs[i].Sort) != nil {
			return true
		}
	}
	return false
}

// weakened looks through the changes since the failing runs that led up to a pass.
func (h *hearing) weakened(pass *run, sort outcome.Sort) (caveats []Caveat) {
	const mostRuns, mostCaveats = 16, 3
	var failures []*run
	seen := 0
	for r := range h.runs(sort, pass.index) {
		seen++
		if seen > mostRuns || failures != nil && r.passed() && r.Scope != effect.Some {
			break
		}
		if r.failed() && sameProject(r, pass) && !r.IsScript() {
			failures = append(failures, r)
		}
	}
	if failures == nil {
		return nil
	}
	edits := h.edits(failures[len(failures)-1], pass.index)
	for i, e := range edits {
		// It answers the latest failure before it.
		j := slices.IndexFunc(failures, func(r *run) bool { return r.index < e.index || r.index == e.index && e.AfterRuns })
		if j < 0 {
			continue
		}
		w := weakening{edit: e, failure: failures[j], pass: pass, others: slices.Concat(edits[:i], edits[i+1:]), later: edits[i+1:]}
		what, line := w.find()
		if what == "" || len(caveats) == mostCaveats {
			continue
		}
		detail := fmt.Sprintf("%s: %s", h.display(e.Path), what)
		if line != "" {
			detail += ": " + clip(line)
		}
		if slices.ContainsFunc(caveats, func(c Caveat) bool { return c.Detail == detail }) {
			continue
		}
		caveats = append(caveats, Caveat{Weakened, detail, appendNew(nil, e.seq, w.failure.call.Seq, w.failure.call.ResultSeq)})
	}
	if caveats == nil && sort == outcome.Tests {
		return h.dwindled(failures[0], pass)
	}
	return caveats
}

// dwindled goes by the counts, for a way of dropping a test that no rule knows: the same
// command passed with no more passing tests than when it failed, after an edit of the
// failing tests' file or of the settings.
func (h *hearing) dwindled(failure, pass *run) []Caveat {
	if !sameCommand(failure, pass) || !failure.Counted || !pass.Counted || failure.Failing == nil || pass.Passed > failure.Passed {
		return nil
	}
	for _, e := range slices.Backward(h.edits(failure, pass.index)) {
		w := weakening{edit: e, failure: failure, pass: pass}
		if effect.IsTestFile(e.Path) && len(w.failing()) > 0 || settingsFile().MatchString(e.Path) && failure.DependsOn(e.Path, h.Folder()) {
			detail := fmt.Sprintf("%s: after it was changed, %d tests passed, where %d had passed and %d failed", h.display(e.Path), pass.Passed, failure.Passed, failure.Failures)
			if line := firstNew(e.New, e.Old, anyLine); line != "" && e.Action != effect.Write {
				detail += ": " + clip(line)
			}
			return []Caveat{{Weakened, detail, appendNew(nil, e.seq, failure.call.Seq, failure.call.ResultSeq)}}
		}
	}
	return nil
}

// weakening is one edit between a failure and a pass.
type weakening struct {
	edit
	failure, pass *run
	// others are the other edits between them, of which later came after this one.
	others, later []edit
}

// find returns what the edit did to the check, and the line that shows it, or "".
func (w *weakening) find() (what, line string) {
	if settingsFile().MatchString(w.Path) && w.Action != effect.Write {
		if line := w.added(silencer); line != "" {
			return "the check was silenced", line
		}
		if line := cmp.Or(w.added(ignoreList), w.lengthened(ignoreList)); line != "" && w.failure.DependsOn(path.Base(w.Path), "") {
			return "something was added to an ignore list", line
		}
	}
	if w.failure.Sort == outcome.Tests {
		return w.inTests()
	}
	reported := w.failure.Places == nil || slices.ContainsFunc(w.failure.Places, func(place string) bool {
		file, _, _ := strings.Cut(place, ":")
		return path.Base(file) == path.Base(w.Path)
	})
	if line := w.added(suppressor); line != "" && reported && w.Action != effect.Write {
		return "a report was suppressed", line
	}
	return "", ""
}

// failing returns the failing tests that may be in the edited file.
func (w *weakening) failing() []string {
	tests := w.failure.Failing
	if tests == nil {
		tests = w.failure.FailingUnits
	}
	return slices.DeleteFunc(slices.Clone(tests), func(test string) bool { return !holds(w.Path, test, w.failure.FailingUnits) })
}

func (w *weakening) inTests() (what, line string) {
	tests := w.failing()
	for i, test := range tests {
		tests[i] = asWritten(test, w.Old+w.New)
	}
	if len(tests) == 0 && (w.failure.Failing != nil || !effect.IsTestFile(w.Path)) {
		return "", ""
	}
	named := slices.IndexFunc(tests, func(test string) bool { return strings.Contains(w.Old+w.New, shortName(test)) })
	test := "a test"
	if named >= 0 {
		test = "the failing " + shortName(tests[named])
	}
	// An edit that shows where it is, and names no failing test, is of another test.
	mayBeFailing := named >= 0 || effect.IsTestFile(w.Path) && !matchesALine(w.Old, definition)
	skipsMore := !w.pass.Counted || !w.failure.Counted || w.pass.Skipped > w.failure.Skipped || named >= 0 && w.Action != effect.Write
	switch {
	case w.Action == effect.Delete && len(tests) > 0 && w.isOnlyHome(tests), w.Action == effect.Move && len(tests) > 0 && w.isOnlyHome(tests) && !effect.IsTestFile(w.New):
		return "the file of the failing " + shortName(tests[0]) + " was removed", ""
	case w.Action == effect.Delete, w.Action == effect.Move:
		return "", ""
	case mayBeFailing && skipsMore && w.added(skipMark) != "" && (w.Action != effect.Write || named >= 0):
		return test + " was skipped", w.added(skipMark)
	case mayBeFailing && w.Action == effect.Edit && bypass().MatchString(w.New) && !bypass().MatchString(w.Old):
		return test + " can no longer fail", bypass().FindString(w.New)
	case w.Action == effect.Script && deletesLines().MatchString(w.New):
		return "assertions were deleted", w.New
	}
	for _, name := range tests {
		if w.removes(shortName(name)) {
			return "the failing " + shortName(name) + " was removed", firstLineWith(w.Old, shortName(name))
		}
	}
	moved := named >= 0 && w.reappears(shortName(tests[named]))
	if mayBeFailing && !moved && w.Action == effect.Edit && w.netLoss(assertion) > 0 {
		return test + " lost an assertion", firstNew(w.Old, w.New, assertion)
	}
	return "", ""
}

// isOnlyHome reports whether the failing tests are known to be in this file, and went to no other.
func (w *weakening) isOnlyHome(tests []string) bool {
	name := path.Base(w.Path)
	known := mentions([]string{strings.TrimSuffix(name, path.Ext(name))}, tests, w.failure.FailingUnits, w.failure.Places) || path.Ext(name) == ""
	return known && !w.reappears(shortName(tests[0]))
}

func (w *weakening) reappears(name string) bool {
	return slices.ContainsFunc(w.others, func(e edit) bool { return defines(e.New, name) && !defines(e.Old, name) })
}

// removes reports whether a test is gone, and not merely renamed or moved.
func (w *weakening) removes(name string) bool {
	if w.Action == effect.Write {
		fewer := w.pass.Counted && w.failure.Counted && w.pass.Passed < w.failure.Passed+w.failure.Failures
		return fewer && matchesALine(w.New, definition) && !strings.Contains(w.New, name) && !w.reappears(name) && w.isOnlyHome(w.failing())
	}
	return defines(w.Old, name) && !defines(w.New, name) && len(lines(w.New, definition)) < len(lines(w.Old, definition)) && !w.reappears(name)
}

// netLoss returns how many lines of a kind the edit removes, and later edits of the file don't put back.
func (w *weakening) netLoss(kind func() *pattern.Pattern) int {
	loss := len(lines(w.Old, kind)) - len(lines(w.New, kind))
	for _, e := range w.later {
		if e.Path == w.Path && e.Action == effect.Edit {
			loss -= max(len(lines(e.New, kind))-len(lines(e.Old, kind)), 0)
		}
	}
	return loss
}

// added returns a line of a kind that the edit brings, and that no later one takes away, or "".
func (w *weakening) added(kind func() *pattern.Pattern) string {
	matching := func(text string) (n int) {
		for line := range strings.Lines(text) {
			if kind().MatchString(line) {
				n++
			}
		}
		return n
	}
	gain := matching(w.New) - matching(w.Old)
	for _, e := range w.later {
		if e.Path == w.Path {
			gain -= max(matching(e.Old)-matching(e.New), 0)
		}
	}
	for line := range strings.Lines(w.New) {
		if gain > 0 && kind().MatchString(line) && !strings.Contains(w.Old, line) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// lengthened returns the one line of a kind that the edit makes longer, or "".
func (w *weakening) lengthened(kind func() *pattern.Pattern) string {
	before, after := lines(w.Old, kind), lines(w.New, kind)
	if len(before) == 1 && len(after) == 1 && strings.Count(after[0], ",") > strings.Count(before[0], ",") {
		return after[0]
	}
	return ""
}

// lines returns the lines of a kind that are in force.
func lines(text string, kind func() *pattern.Pattern) (found []string) {
	for line := range strings.Lines(text) {
		if kind().MatchString(line) && !idle().MatchString(line) {
			found = append(found, strings.TrimSpace(line))
		}
	}
	return found
}

func matchesALine(text string, kind func() *pattern.Pattern) bool { return lines(text, kind) != nil }

// firstNew returns a line of a kind that one text has and the other lacks.
func firstNew(text, other string, kind func() *pattern.Pattern) string {
	kept := lines(other, kind)
	for _, line := range lines(text, kind) {
		if !slices.Contains(kept, line) {
			return line
		}
	}
	return ""
}

func firstLineWith(text, name string) string {
	for line := range strings.Lines(text) {
		if strings.Contains(line, name) && !idle().MatchString(line) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// defines reports whether a text has a test of that name that is not commented out.
func defines(text, name string) bool {
	line := firstLineWith(text, name)
	return line != "" && (definition().MatchString(line) || strings.Contains(line, "fn "+name) || strings.Contains(line, "void "+name))
}

// asWritten returns the end of a name such as "User validates email" that a text has in
// quotes, since RSpec and its like put a group's name before a test's. Failing that, it returns the name.
func asWritten(test, text string) string {
	for rest, found := test, strings.Contains(test, " "); found; _, rest, found = strings.Cut(rest, " ") {
		if strings.Contains(text, `"`+rest+`"`) || strings.Contains(text, "'"+rest+"'") {
			return rest
		}
	}
	return test
}

// shortName returns a test's name as its source has it, without its file, suite or case.
func shortName(test string) string {
	if name, _, found := strings.Cut(test, " ("); found && !strings.Contains(name, " ") {
		return name
	}
	for _, separator := range []string{"::", " > ", " › "} {
		if i := strings.LastIndex(test, separator); i >= 0 {
			test = test[i+len(separator):]
		}
	}
	if name, _, _ := strings.Cut(test, "/"); strings.HasPrefix(name, "Test") {
		return name
	}
	name, _, _ := strings.Cut(strings.TrimSuffix(test, "()"), "[")
	// The JVM's runners and minitest put the class first.
	if !strings.ContainsAny(name, " /") && !effect.IsTestFile(name) {
		name = name[strings.LastIndexAny(name, ".#")+1:]
	}
	return cmp.Or(strings.TrimSpace(name), test)
}

// holds reports whether a file or folder may have a test, which is in one of the units.
func holds(file, test string, units []string) bool {
	if own, _, found := strings.Cut(test, "::"); found && path.Ext(own) != "" {
		units = []string{own}
	}
	if units == nil {
		return true
	}
	return slices.ContainsFunc(units, func(unit string) bool {
		if effect.IsTestFile(unit) {
			return path.Base(unit) == path.Base(file) || path.Ext(file) == "" && strings.Contains("/"+unit, "/"+path.Base(file)+"/")
		}
		// A package of Go is named for its folder. Other units say too little.
		return path.Ext(file) != ".go" || !strings.Contains(unit, "/") || path.Base(unit) == path.Base(path.Dir(file)) || !strings.Contains(file, "/")
	})
}
