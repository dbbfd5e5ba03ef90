package mcp

import (
	"context"
	"errors"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/query"
)

const (
	knewDescription = `Say what an agent knew at one moment: its last instruction, its last check and the result, ` +
		`the files that it read and edited, what a compaction lost, and its facts. Each part cites its event.`
	physiologyDescription = `Say whether a session is stuck: what keeps failing (pain), with advice, its fatigue, ` +
		`and whether to think fast or slowly.`
)

// stateArguments pick a session and a moment.
type stateArguments struct {
	Agent   string `json:"agent,omitempty" jsonschema:"The agent. Default: the one last active."`
	Session string `json:"session,omitempty" jsonschema:"The start of the session's name. Default: the one last active."`
	At      string `json:"at,omitempty" jsonschema:"The moment, such as '2025-07-14 23:17' or '2h ago'. Default: now."`
}

type knewArguments struct {
	stateArguments
	AtSeq      *uint64 `json:"at_seq,omitempty" jsonschema:"In the place of at, the moment just after that event, in its session."`
	AsRecorded bool    `json:"as_recorded,omitempty" jsonschema:"Also leave out what was recorded after that moment, such as imported history."`
}

func (s *server) knew(ctx context.Context, in knewArguments) (any, error) {
	at, err := s.moment(ctx, "at", in.At)
	if err != nil {
		return nil, err
	}
	db, err := s.store(s.Open)
	if err != nil {
		return nil, err
	}
	q := ansdb.Question{Agent: in.Agent, Session: in.Session, At: at, AsRecorded: in.AsRecorded}
	if in.AtSeq != nil {
		if *in.AtSeq == 0 {
			return nil, errors.New("at_seq counts from 1")
		}
		q.AtSeq = *in.AtSeq
	}
	return db.Knew(ctx, q, query.Zone(s.Zone))
}

// physiology reads what is recorded. It runs no sensor, since those are programs.
func (s *server) physiology(ctx context.Context, in stateArguments) (any, error) {
	at, err := s.moment(ctx, "at", in.At)
	if err != nil {
		return nil, err
	}
	db, err := s.store(s.Open)
	if err != nil {
		return nil, err
	}
	r, err := diagnosis.Read(ctx, db, diagnosis.Question{Agent: in.Agent, Session: in.Session, At: at, Zone: s.Zone})
	if err != nil {
		return nil, err
	}
	report, err := r.Physiology()
	return struct {
		Agent   string    `json:"agent"`
		Session string    `json:"session"`
		At      time.Time `json:"at"`
		diagnosis.PhysiologyReport
	}{r.Agent, r.Session, r.At, report}, err
}
