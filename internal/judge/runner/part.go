package runner

import (
	"cmp"
	"slices"
	"strconv"
)

// maxTrail is how many lines may lie between a closed part and a line that trails it.
const maxTrail = 8

// part is what one runner printed up to a closing verdict, and just after it.
type part struct {
	runner         *runner
	label, heading string
	// These are the latest texts of the groups of the same names. name is that of "part".
	name, key, tool, path, at string

	// These are the numbers of its first line, its first that isn't weak, its first
	// closing line and its last line. Each is zero until there is one.
	began, first, closed, last int
	// sure says that a line was neither weak nor provisional, and void that it gives no report.
	sure, void bool
	// closers has the rules of its closing lines. Each can match only once in a part.
	closers []*matcher

	// suspected says that a line told of a failure, and condemned that a closing line did.
	suspected, condemned bool
	empty                bool
	summary              string
	// passedLine is the line that says how many tests passed.
	passedLine string
	// nameFailed is the verdict on the unit that the part is named for. A later line may
	// be about the whole run, as the last "FAIL" of go test is.
	nameFailed bool
	// stated has the runner's own totals. seen counts the tests that ended, and
	// started those that began.
	stated, seen counts
	started      int
	// planned says that started was stated.
	planned bool

	failing, passing, failingUnits, passingUnits, places []string
}

func (p *part) failed() bool { return p.condemned || p.suspected && p.closed == 0 }

// continuesWith reports whether l, if the rule matches it, belongs to this part.
func (p *part) continuesWith(rule *matcher, l *line) bool {
	distance := l.number - p.last
	switch {
	case rule.is.has(opens), rule.is.has(adjacent) && distance > 1, rule.is.has(nearby) && distance > maxTrail:
		return false
	case p.closed == 0:
		return !rule.is.has(afterVerdict)
	}
	return rule.is.has(trails|follows) && distance <= maxTrail && !slices.Contains(p.closers, rule)
}

func (p *part) add(m match) {
	failuresBefore := p.stated.failed
	p.keepGroups(m)
	if m.is.has(named) {
		note(m.is, m.rest(), &p.failing, &p.passing)
	}
	p.countTest(m.is)
	p.last = m.line.number
	p.empty = p.empty || m.is.has(empty)
	p.void = p.void || m.is.has(voids)
	p.sure = p.sure || !m.is.has(weak|provisional)
	if p.stated.statedPassed {
		p.passedLine = cmp.Or(p.passedLine, m.line.text)
	}

	countsFailures := p.stated.failed > failuresBefore
	tellsOfFailure := m.is.has(fails) || countsFailures
	switch {
	case m.is.has(closes):
		p.close(m, tellsOfFailure, countsFailures)
	case p.planned && p.started == p.ended():
		firstFailure := p.summary
		p.close(m, p.seen.failed > 0, false)
		p.summary = cmp.Or(firstFailure, p.summary)
	case tellsOfFailure:
		p.suspected = true
		p.condemned = p.condemned || m.is.has(stands)
		p.summary = cmp.Or(p.summary, m.line.text)
	}
}

func (p *part) keepGroups(m match) {
	for group, text := range m.groups {
		switch group {
		case "name":
			note(m.is, text, &p.failing, &p.passing)
		case "unit":
			note(m.is, text, &p.failingUnits, &p.passingUnits)
		case "part":
			p.name = text
		case "key":
			p.key = text
		case "tool":
			p.tool = text
		case "path":
			p.path = text
		case "row":
			if p.path != "" {
				p.places = append(p.places, p.path+":"+text)
			}
		case "at":
			p.at = text
		case "here":
			p.places = append(p.places, p.at)
		case "plan":
			// A number too large to parse is one that no count will reach.
			p.started, _ = strconv.Atoi(text)
			p.planned = true
		case "tally":
			p.stated.addTally(text)
		default:
			p.stated.add(group, text)
		}
	}
}

// note adds a name to the list for its line's verdict.
func note(is role, name string, failing, passing *[]string) {
	if is.has(fails) {
		*failing = append(*failing, name)
	} else if is.has(passes) {
		*passing = append(*passing, name)
	}
}

func (p *part) countTest(is role) {
	switch {
	case is.has(starts):
		p.started++
	case !is.has(ends):
	case is.has(fails):
		p.seen.failed++
	case is.has(skips):
		p.seen.skipped++
	default:
		p.seen.passed++
	}
}

func (p *part) ended() int { return p.seen.passed + p.seen.failed + p.seen.skipped }

// close takes a closing line. Of several, the summary is the one that counts failures,
// or else the first that tells of one, or else the first.
func (p *part) close(m match, tellsOfFailure, countsFailures bool) {
	if p.closed == 0 || countsFailures || tellsOfFailure && !p.condemned {
		p.summary = m.line.text
	}
	if p.closed == 0 {
		p.closed = m.line.number
		p.nameFailed = tellsOfFailure
	}
	p.closers = append(p.closers, m.matcher)
	p.condemned = p.condemned || tellsOfFailure
}

// bestLine returns the line that says most of the part's outcome.
func (p *part) bestLine() string {
	if p.closed != 0 && !p.failed() {
		return cmp.Or(p.passedLine, p.summary)
	}
	return p.summary
}
