package runner

import "slices"

// source is one runner under one label. It has one part at a time.
type source struct {
	runner *runner
	label  string
}

type gatherer struct {
	latest map[source]*part
	// parts has those with a line that isn't weak.
	parts []*part
	// unsure has, by label, those begun since a runner last closed.
	unsure map[string][]*part
}

// gather returns the parts that lines make, in order.
func gather(lines []line) []*part {
	g := gatherer{latest: map[source]*part{}, unsure: map[string][]*part{}}
	matchers := theIndex().matchers
	possible := possibleRunners(lines)
	for i := range lines {
		for _, position := range lines[i].rules {
			m := matchers[position]
			if m.is.has(weak) && !possible[m.runner] {
				continue
			}
			if g.offer(m, &lines[i]) && !m.is.has(weak|shared) {
				break
			}
		}
	}
	return slices.DeleteFunc(g.parts, func(p *part) bool { return p.void })
}

// possibleRunners returns those that may have a line that isn't weak. The weak lines of
// the others, which are common, need not be matched.
func possibleRunners(lines []line) map[*runner]bool {
	matchers := theIndex().matchers
	possible := map[*runner]bool{}
	var previous *runner
	for _, l := range lines {
		for _, position := range l.rules {
			m := matchers[position]
			if m.runner != previous && !m.is.has(weak) {
				possible[m.runner], previous = true, m.runner
			}
		}
	}
	return possible
}

// offer reports whether the rule takes the line, and if so adds it to a part.
func (g *gatherer) offer(rule *matcher, l *line) bool {
	from := source{rule.runner, l.label}
	p := g.latest[from]
	continues := p != nil && p.continuesWith(rule, l)
	if rule.is.has(follows) && !continues {
		return false
	}
	m, matches := rule.match(l)
	if !matches {
		return false
	}
	if !continues {
		p = &part{runner: rule.runner, label: l.label, heading: l.heading, began: l.number}
		g.latest[from] = p
		g.unsure[l.label] = append(g.unsure[l.label], p)
	}
	if p.first == 0 && !rule.is.has(weak) {
		p.first = l.number
		g.parts = append(g.parts, p)
	}
	p.add(m)
	if rule.is.has(closes) && !rule.is.has(weak|shared) {
		g.forgetUnsure(p)
	}
	return true
}

// forgetUnsure drops the parts with only weak or provisional lines, once a runner has closed.
// Those lines were that runner's: Jest and Mocha both print "✓ name", for example.
func (g *gatherer) forgetUnsure(closed *part) {
	for _, p := range g.unsure[closed.label] {
		if p.sure || p.first != 0 && p.last < closed.began {
			continue
		}
		p.void = true
		from := source{p.runner, p.label}
		if g.latest[from] == p {
			delete(g.latest, from)
		}
	}
	delete(g.unsure, closed.label)
}
