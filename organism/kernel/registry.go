package kernel

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/words"
)

// Skill is one entry of a registry's classification.
type Skill struct {
	Name         string `json:"name"`
	SourceModule string `json:"source_module"`
	RecoveryHint string `json:"recovery_hint"`
	// Pure says that running it changes nothing.
	Pure bool `json:"pure"`
}

// Registry is the skills that a kernel can route to. It never changes.
type Registry struct {
	skills map[string]Skill
	// routes has each name of the classification or the routing set, in order.
	routes []route
	after  map[string][]string
	// cues is nil unless the registry routes by how telling its words are. It has those of each route.
	cues [][]cue
	// programs has what each SKILL.md names under "run", and badRuns what is wrong with any.
	programs map[string]program
	badRuns  error
}

type route struct {
	name     string
	keywords []words.Text
}

// NewRegistry makes a registry of a classification, each skill's keywords, and the
// skills that each must run after. It refuses a duplicate or a cycle by name. A name
// that has keywords but no classification can be routed to, and counts as missing.
func NewRegistry(skills []Skill, keywords, after map[string][]string) (*Registry, error) {
	r := &Registry{skills: make(map[string]Skill, len(skills)), after: make(map[string][]string, len(after))}
	for _, s := range skills {
		if other, taken := r.skills[s.Name]; taken {
			return nil, fmt.Errorf("the skill %.60q is there twice, from %.200q and %.200q", s.Name, other.SourceModule, s.SourceModule)
		}
		r.skills[s.Name] = s
		if strings.TrimSpace(s.Name) == "" {
			return nil, errors.New("a skill has no name")
		}
	}
	if len(skills) == 0 {
		return nil, errors.New("there are no skills")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(keywords)), maps.Keys(r.skills))))) {
		entry := route{name: name}
		for _, keyword := range keywords[name] {
			entry.keywords = append(entry.keywords, words.Split(keyword))
		}
		r.routes = append(r.routes, entry)
	}
	for name, earlier := range after {
		r.after[name] = slices.Clone(earlier)
	}
	done := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if cycle := r.cycle([]string{name}, done); cycle != nil {
			return nil, fmt.Errorf("the graph has a cycle: %.400s", strings.Join(cycle, " runs after "))
		}
	}
	return r, nil
}

// cycle follows the graph from the end of path, and returns the first cycle that it meets.
func (r *Registry) cycle(path []string, done map[string]bool) []string {
	name := path[len(path)-1]
	if finished, seen := done[name]; finished {
		return nil
	} else if seen {
		return path[slices.Index(path, name):]
	}
	done[name] = false
	for _, earlier := range r.after[name] {
		if cycle := r.cycle(append(path, earlier), done); cycle != nil {
			return cycle
		}
	}
	done[name] = true
	return nil
}

// Census counts a registry's skills.
type Census struct {
	Loaded int `json:"loaded"`
	Pure   int `json:"pure"`
	// Missing counts the names that can be routed to, but have no classification.
	Missing int `json:"missing"`
}

// Census counts the skills.
func (r *Registry) Census() Census {
	c := Census{Loaded: len(r.skills), Missing: len(r.routes) - len(r.skills)}
	for _, s := range r.skills {
		if s.Pure {
			c.Pure++
		}
	}
	return c
}
