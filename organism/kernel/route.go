package kernel

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/words"
)

const (
	// routed is the most skills that a turn runs.
	routed = 5
	// describedTerms is how many words of a skill's name and description route to it.
	describedTerms = 256
	// nameWeight is how many times a word counts if it is in the skill's name.
	nameWeight = 2
)

// vagueStems are in requests of all sorts, so they tell nothing even if only one skill has them.
var vagueStems = words.Split("make need want help work before after always out up").Stems()

// cue is a word or phrase that routes to a skill.
type cue struct {
	stems words.Text
	// intent is the keyword as it was listed, or "" for a word of the description.
	intent string
	weight float64
}

// weigh makes the registry route by how telling the shared words are. described has the
// text, if any, whose words route to a skill as its keywords do.
func (r *Registry) weigh(described map[string]string) {
	r.cues = make([][]cue, len(r.routes))
	skillsWith := map[string]int{}
	for i, entry := range r.routes {
		seen := map[string]bool{}
		add := func(keyword words.Text, intent string) {
			stems := keyword.Stems()
			if phrase := strings.Join(stems, " "); !seen[phrase] {
				seen[phrase] = true
				skillsWith[phrase]++
				r.cues[i] = append(r.cues[i], cue{stems: stems, intent: intent})
			}
		}
		for _, keyword := range entry.keywords {
			add(keyword, strings.Join(keyword, " "))
		}
		for _, term := range withoutFiller(words.Split(described[entry.name])).Terms(describedTerms) {
			if !slices.Contains(vagueStems, words.Stem(term)) {
				add(words.Text{term}, "")
			}
		}
	}
	for i, entry := range r.routes {
		name := words.Split(strings.ReplaceAll(entry.name, "_", " ")).Stems()
		for j := range r.cues[i] {
			c := &r.cues[i][j]
			// This is BM25's inverse document frequency.
			n := float64(skillsWith[strings.Join(c.stems, " ")])
			c.weight = math.Log(1 + (float64(len(r.routes))-n+0.5)/(n+0.5))
			if name.Count(c.stems) > 0 {
				c.weight *= nameWeight
			}
		}
	}
}

// match is how well a text fits a skill.
type match struct {
	name  string
	hits  int
	score float64
}

// byCount scores every skill by how many of its keywords are in the text or equal to the intent.
func (r *Registry) byCount(text words.Text, intent string) []match {
	matches, has := make([]match, len(r.routes)), map[string]bool{intent: true}
	for i, entry := range r.routes {
		matches[i].name = entry.name
		for _, keyword := range entry.keywords {
			phrase := strings.Join(keyword, " ")
			if _, looked := has[phrase]; !looked {
				has[phrase] = text.Count(keyword) > 0
			}
			if has[phrase] {
				matches[i].hits++
				matches[i].score++
			}
		}
	}
	return matches
}

// byWeight scores the skills that share a cue with the text.
func (r *Registry) byWeight(text words.Text, intent string) (matches []match) {
	stems := text.Stems()
	for i, entry := range r.routes {
		m := match{name: entry.name}
		for _, c := range r.cues[i] {
			if c.intent == intent || stems.Count(c.stems) > 0 {
				m.hits++
				m.score += c.weight
			}
		}
		if m.hits > 0 {
			m.score = round(m.score, 9)
			matches = append(matches, m)
		}
	}
	return matches
}

// route picks the skills that fit best, with ties by name, and puts each in the first group
// after all that it depends on.
func (r *Registry) route(text words.Text, intent string) []SkillRun {
	score := r.byCount
	if r.cues != nil {
		score = r.byWeight
	}
	matches := score(text, intent)
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	runs := []SkillRun{}
	for _, m := range matches[:min(len(matches), routed)] {
		runs = append(runs, SkillRun{Name: m.name, Hits: m.hits, InfluencedBy: []string{}})
	}
	depths := map[string]int{}
	for i := range runs {
		runs[i].Group = r.depth(runs[i].Name, runs, depths)
	}
	slices.SortStableFunc(runs, func(a, b SkillRun) int { return a.Group - b.Group })
	return runs
}

// depth returns the length of the longest chain of chosen skills that must run
// before one, also by way of skills that were not chosen.
func (r *Registry) depth(name string, chosen []SkillRun, known map[string]int) (depth int) {
	if depth, ok := known[name]; ok {
		return depth
	}
	for _, earlier := range r.after[name] {
		d := r.depth(earlier, chosen, known)
		if slices.ContainsFunc(chosen, func(run SkillRun) bool { return run.Name == earlier }) {
			d++
		}
		depth = max(depth, d)
	}
	known[name] = depth
	return depth
}
