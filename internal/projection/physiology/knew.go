package physiology

import (
	"time"

	"github.com/ansdb/ansdb/internal/projection/knew"
)

// knewPart gives the session's condition, and adds to the span each moment at which that changed.
func knewPart(s *knew.Span) (knew.Update, error) {
	agent, session := s.Stream.Agent(), s.Stream.Session()
	atFirst := &Reader{streams: s.Trail.At(s.Seq, s.First.UnixMicro())}
	status, err := atFirst.Status(agent, session)
	if err != nil {
		return nil, err
	}
	var later []Condition
	if !s.Instant() {
		for m, err := range (&Reader{streams: s.Trail}).History(agent, session, s.First) {
			if err != nil {
				return nil, err
			}
			s.Add(m.Fatigue.Since)
			later = append(later, m.Condition)
		}
	}
	show := func(a *knew.Answer, c Condition) {
		c = c.In(s.Zone)
		a.Pain, a.Fatigue, a.Mode, a.Reasons = &c.Pain, &c.Fatigue, c.Routing.Mode, c.Routing.Reasons
	}
	return func(a *knew.Answer, at time.Time) error {
		if at.Equal(s.First) {
			a.Reasons = []string{}
			if status.Begun || len(status.Pain.Lesions) > 0 {
				show(a, status.Condition)
			}
		}
		for ; len(later) > 0 && !later[0].Fatigue.Since.After(at); later = later[1:] {
			show(a, later[0])
		}
		return nil
	}, nil
}
