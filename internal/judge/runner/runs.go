package runner

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// run is the parts that make one Report.
type run struct {
	parts []*part
	keys  map[string]bool
}

// sum groups parts into runs, and reports on each. Unless the whole output was read,
// tests are not counted by their lines.
func sum(parts []*part, whole bool) (reports []Report) {
	var runs []*run
	latest := map[source]*run{}
	for _, p := range parts {
		from := source{p.runner, p.tool}
		key, isKnown := p.identity()
		r := latest[from]
		if r == nil || isKnown && r.keys[key] {
			r = &run{keys: map[string]bool{}}
			latest[from] = r
			runs = append(runs, r)
		}
		r.keys[key] = true
		r.parts = append(r.parts, p)
	}
	for _, r := range runs[max(len(runs)-MaxReports, 0):] {
		report := r.report(whole)
		if r.parts[0].tool == "" || describeHook(&report, r.parts[0].tool) {
			reports = append(reports, report)
		}
	}
	return reports
}

// identity returns what tells the part from the others of its run, if anything does.
func (p *part) identity() (key string, isKnown bool) {
	if p.name != "" {
		return p.name + " " + p.key, true
	}
	if p.runner.language == "javascript" {
		return p.label + p.heading, !p.runner.sums
	}
	return p.label, !p.runner.sums
}

// matrixJob is the same for jobs such as "[CI/test-1]" and "[CI/test-2]" with equal counts.
// They ran the same tests on two versions, so those are counted once.
type matrixJob struct {
	label  string
	stated counts
}

func (r *run) report(whole bool) Report {
	of := r.parts[0].runner
	report := Report{Runner: of.name, Sort: of.sort, Language: of.language, Empty: of.sort == Tests, Counted: of.sort == Tests}
	closed := 0
	jobs := map[matrixJob]bool{}
	for _, p := range r.parts {
		job := matrixJob{strings.TrimRight(p.label, "0123456789.)] "), p.stated}
		isRepeat := jobs[job] && p.label != "" && p.stated != counts{} && !of.sums
		if !isRepeat {
			report.addCounts(p, whole)
		}
		jobs[job] = true
		report.addNames(p)
		report.Failed = report.Failed || p.failed()
		if p.closed != 0 {
			closed++
		}
	}
	report.Final = closed == len(r.parts) || of.sums && closed > 0
	if of.sort == Tests && !report.Counted {
		report.Passed, report.Failures, report.Skipped = 0, 0, 0
	}
	if of.sort != Tests {
		report.Passed, report.Skipped = 0, 0
	}
	report.Summary = plain(slices.MaxFunc(r.parts, func(a, b *part) int { return cmp.Compare(a.weight(), b.weight()) }).bestLine())
	report.Failing = distinct(report.Failing, nil, MaxFailing)
	report.Passing = distinct(report.Passing, report.Failing, MaxPassing)
	report.FailingUnits = distinct(report.FailingUnits, nil, MaxUnits)
	report.PassingUnits = distinct(report.PassingUnits, report.FailingUnits, MaxUnits)
	report.Places = distinct(report.Places, nil, MaxPlaces)
	return report
}

// weight is greatest for the part whose summary best stands for its run.
func (p *part) weight() int {
	switch {
	case p.condemned:
		return 4
	case p.failed():
		return 3
	case p.closed != 0 && !p.ranNothing():
		return 2
	case p.closed != 0:
		return 1
	}
	return 0
}

// totals returns the part's counts of tests, if they are known.
func (p *part) totals() (c counts, known bool) {
	switch {
	case p.closed == 0:
		return counts{}, false
	case p.stated.complete:
		c = p.stated
		c.passed = c.passes()
		return c, true
	case p.started > 0 && p.started == p.ended():
		return p.seen, p.nameFailed == (p.seen.failed > 0)
	}
	return p.stated, p.empty
}

func (p *part) ranNothing() bool {
	c, known := p.totals()
	return known && c.passed == 0 && !p.failed()
}

func (r *Report) addCounts(p *part, whole bool) {
	c, known := p.totals()
	r.Counted = r.Counted && known && (whole || p.started == 0)
	r.Empty = r.Empty && p.ranNothing()
	r.Passed += c.passed
	r.Failures += c.failed
	r.Skipped += c.skipped
	r.Filtered += c.filtered
}

func (r *Report) addNames(p *part) {
	r.Passing = append(r.Passing, p.passing...)
	r.PassingUnits = append(r.PassingUnits, p.passingUnits...)
	if p.failed() {
		r.Failing = append(r.Failing, p.failing...)
		r.FailingUnits = append(r.FailingUnits, p.failingUnits...)
		r.Places = append(r.Places, p.places...)
	}
	switch {
	case p.name == "" || p.closed == 0 || p.ranNothing():
	case p.nameFailed:
		r.FailingUnits = append(r.FailingUnits, p.name)
	default:
		r.PassingUnits = append(r.PassingUnits, p.name)
	}
}

// distinct returns copies of the first names, once each, that are not among except.
func distinct(names, except []string, limit int) (kept []string) {
	if len(names) == 0 {
		return nil
	}
	seen := make(map[string]bool, min(len(names), limit))
	kept = make([]string, 0, min(len(names), limit))
	for _, name := range except {
		seen[name] = true
	}
	for _, name := range names {
		if name != "" && !seen[name] && len(kept) < limit {
			seen[name] = true
			kept = append(kept, plain(name))
		}
	}
	return kept
}

// plain returns a copy of text that is valid UTF-8.
func plain(text string) string {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "")
	}
	return strings.Clone(text)
}
