package page

import (
	"cmp"
	"math"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/query"
)

// maxEdges is how many of the influence graph's edges are drawn.
const maxEdges = 48

// Skills is an agent's grades, and each skill's influence on the next over its turns on the kernel.
type Skills struct {
	Agent  string  `json:"agent"`
	Grades []Grade `json:"grades"`
	// Edges has the heaviest, in the order in which they first occurred. Omitted counts the rest.
	Edges   []Edge `json:"edges"`
	Omitted int    `json:"omitted"`
}

// Grade is a skill's.
type Grade struct {
	grades.Skill
	Standing string `json:"standing"`
}

// Edge is one skill's influence on another.
type Edge struct {
	Source string  `json:"source"`
	Target string  `json:"target"`
	Turns  int64   `json:"turns"`
	Weight float64 `json:"weight"`

	first int64
}

// Skills reads an agent's. mayQuote, unless it is nil, says which sessions' grades may be given.
func (r *Reader) Skills(agent string, mayQuote func(session string) bool) (Skills, error) {
	s := Skills{Agent: agent, Grades: []Grade{}, Edges: []Edge{}}
	reader, err := grades.Open(r.View, r.View.Head().Seq, r.Now())
	if err != nil {
		return s, err
	}
	for _, skill := range reader.SkillsOf(agent) {
		if mayQuote != nil && !mayQuote(skill.Session) {
			continue
		}
		skill, err := reader.WithUses(skill, r.Now())
		if err != nil {
			return s, err
		}
		s.Grades = append(s.Grades, Grade{skill, witness.Standing(skill)})
	}
	return s, r.addInfluence(&s)
}

func (r *Reader) addInfluence(s *Skills) error {
	const statement = `SELECT source, target, count(*), avg(weight), min(seq) FROM influence
		WHERE agent = :agent GROUP BY source, target ORDER BY sum(weight) DESC, 5`
	result, err := query.Run(r.ctx, r.View, statement, query.Param("agent", s.Agent))
	if err != nil {
		return err
	}
	for row, err := range result.Rows() {
		if err != nil {
			return err
		}
		if len(s.Edges) == maxEdges {
			s.Omitted++
			continue
		}
		weight := cell[float64](row[3])
		if math.IsInf(weight, 0) {
			weight = 0 // JSON has no way to write it.
		}
		s.Edges = append(s.Edges, Edge{cell[string](row[0]), cell[string](row[1]), cell[int64](row[2]), weight, cell[int64](row[4])})
	}
	slices.SortFunc(s.Edges, func(x, y Edge) int { return cmp.Compare(x.first, y.first) })
	return nil
}

// cell returns a query's value, or zero for NULL.
func cell[T any](value any) T {
	typed, _ := value.(T)
	return typed
}
