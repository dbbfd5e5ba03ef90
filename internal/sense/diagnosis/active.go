package diagnosis

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Active reads each session that is active at the question's moment, the worst first. Those are
// the ones that have shown life within the gap of fatigue, and have not said that they ended.
// The question's agent may be "" for all.
func Active(ctx context.Context, db *ansdb.DB, q Question) (readings []*Reading, err error) {
	view, err := db.View(ctx)
	if err != nil {
		return nil, err
	}
	head := view.Head().Seq
	moment := Reading{At: when.In(cmp.Or(q.At, view.Now()), cmp.Or(q.Zone, time.UTC)), View: view, tie: q.Tie}
	moment.Settings, _, err = settings.Read(view, head, moment.At)
	if err != nil {
		return nil, err
	}
	sessions, err := moment.recentSessions(q.Agent)
	if err != nil {
		return nil, err
	}
	reader, err := moment.open(head)
	if err != nil {
		return nil, err
	}
	for _, s := range sessions {
		r := moment
		r.Agent, r.Session = s.Agent(), s.Session()
		r.Status, err = reader.Status(r.Agent, r.Session)
		if err != nil {
			return nil, err
		}
		// An agent's events with no session count in each of its sessions.
		isCounted := r.Session == "" && slices.ContainsFunc(readings, func(other *Reading) bool { return other.Agent == r.Agent })
		if r.Begun && r.Until.After(r.At) && !isCounted {
			r.Condition = r.In(r.At.Location())
			readings = append(readings, &r)
		}
	}
	slices.SortStableFunc(readings, func(a, b *Reading) int {
		return cmp.Or(physiology.CompareSeverity(b.Pain.Severity, a.Pain.Severity), worstDepth(b)-worstDepth(a), b.Until.Compare(a.Until))
	})
	return readings, nil
}

// recentSessions returns the streams that may be active, with those that have no session last.
func (r *Reading) recentSessions(agent string) ([]streams.Stream, error) {
	t, err := streams.Open(r.View, r.View.Head().Seq, r.At)
	if err != nil {
		return nil, err
	}
	if agent != "" {
		// This says so if there is no such agent.
		if _, err := t.Choose(agent, ""); err != nil {
			return nil, err
		}
	}
	all, err := t.Streams()
	all = slices.DeleteFunc(all, func(s streams.Stream) bool {
		return agent != "" && s.Agent() != agent || !s.MayHave(1, t.Reader.Seq, r.At.Add(-r.Settings.Fatigue.Gap), r.At)
	})
	slices.SortStableFunc(all, func(a, b streams.Stream) int { return cmp.Compare(b.Session(), a.Session()) })
	return all, err
}

func worstDepth(r *Reading) int {
	if len(r.Pain.Lesions) == 0 {
		return 0
	}
	return r.Pain.Lesions[0].Depth
}
