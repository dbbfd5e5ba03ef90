package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/witness"
)

// maxEdges is how many of the influence graph's edges are drawn.
const maxEdges = 48

// grade is a skill's, as it stands at the ledger's head.
type grade struct {
	Skill    string    `json:"skill"`
	Path     string    `json:"path"`
	Grade    string    `json:"grade"`
	Tone     string    `json:"tone"`
	Standing string    `json:"standing"`
	Uses     int       `json:"uses"`
	Findings []finding `json:"findings,omitempty"`
}

type finding struct {
	Rule     string `json:"rule"`
	Detail   string `json:"detail"`
	Evidence string `json:"evidence,omitzero"`
}

func (b *builder) grades(agent string) ([]grade, error) {
	reader, err := grades.Open(b.view, b.head, b.now)
	if err != nil {
		return nil, err
	}
	list := []grade{}
	for _, s := range reader.SkillsOf(agent) {
		if s, err = reader.WithUses(s, b.now); err != nil {
			return nil, err
		}
		g := grade{oneLine(s.Name), oneLine(s.Path), oneLine(s.Grade), tones[s.Grade], oneLine(witness.Standing(s)), s.Uses, nil}
		for _, f := range s.Findings {
			shown := finding{Rule: oneLine(f.Rule), Detail: oneLine(f.Detail)}
			if len(f.Evidence) > 0 {
				shown.Evidence = seqs(f.Evidence)
			}
			g.Findings = append(g.Findings, shown)
		}
		list = append(list, g)
	}
	return list, nil
}

// graph is each skill's influence on the next, summed over an agent's turns on the kernel.
type graph struct {
	// Edges has the heaviest, in the order in which they first occurred. Omitted counts the rest.
	Edges   []edge `json:"edges"`
	Omitted int    `json:"omitted"`
}

type edge struct {
	Source string  `json:"source"`
	Target string  `json:"target"`
	Turns  int64   `json:"turns"`
	Weight float64 `json:"weight"`

	first int64
}

func (b *builder) influence(agent string) (graph, error) {
	const statement = `SELECT source, target, count(*), avg(weight), min(seq) FROM influence
		WHERE agent = :agent GROUP BY source, target ORDER BY sum(weight) DESC, 5`
	g := graph{Edges: []edge{}}
	err := b.each(statement, agent, "", func(row []any) error {
		if len(g.Edges) == maxEdges {
			g.Omitted++
			return nil
		}
		weight := cell[float64](row[3])
		if math.IsInf(weight, 0) {
			weight = 0 // JSON has no way to write it.
		}
		g.Edges = append(g.Edges, edge{oneLine(cell[string](row[0])), oneLine(cell[string](row[1])), cell[int64](row[2]), weight, cell[int64](row[4])})
		return nil
	})
	slices.SortFunc(g.Edges, func(x, y edge) int { return cmp.Compare(x.first, y.first) })
	return g, err
}
