package physiology

import (
	"time"

	"github.com/ansdb/ansdb/internal/projection/knew"
)

// knewPart gives the session's condition, and adds to the span each moment at which that changed.
func knewPart(s *knew.Span) (knew.Update, error) {
	agent, session := s.Stream.Agent(), s.Stream.Session()
	atFirst := &Reader{streams: s.Trail.At(s.Seq, s.First.UnixMicro())}
	status, err := atFirst.Brief(agent, session)
	if err != nil {
		return nil, err
	}
	var later []Moment
	if !s.Instant() {
		for m, err := range (&Reader{streams: s.Trail}).History(agent, session, s.First) {
			if err != nil {
				return nil, err
			}
			s.Add(m.Fatigue.Since)
			later = append(later, m)
		}
	}
	// A ranking is described once, however many moments share it.
	var listed Ranking
	lesions := []Lesion{}
	show := func(a *knew.Answer, c Condition, open Ranking) (err error) {
		if open != listed {
			most := s.Lesions
			if s.Counts {
				most = open.Len()
			}
			listed = open
			lesions, err = open.Worst(most)
		}
		c.Pain.Lesions = lesions
		c = c.In(s.Zone)
		a.Pain, a.Fatigue, a.Mode, a.Reasons, a.OpenLesions = &c.Pain, &c.Fatigue, c.Routing.Mode, c.Routing.Reasons, open.Len()
		return err
	}
	return func(a *knew.Answer, at time.Time) error {
		var err error
		if at.Equal(s.First) {
			a.Reasons = []string{}
			if status.Begun || status.Open.Len() > 0 {
				err = show(a, status.Condition, status.Open)
			}
		}
		for ; err == nil && len(later) > 0 && !later[0].Fatigue.Since.After(at); later = later[1:] {
			err = show(a, later[0].Condition, later[0].Open)
		}
		return err
	}, nil
}
