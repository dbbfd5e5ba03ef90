package mcp

import (
	"context"
	"errors"
	"fmt"

	"github.com/ansdb/ansdb/internal/show/integrity"
	"github.com/ansdb/ansdb/internal/witness"
)

const witnessDescription = `Grade a skill from A to D against the tool trail of the session that wrote it. ` +
	`D means that the evidence contradicts it: don't call it verified. A grade is recorded, and moves no file. ` +
	`Only a person can trust or release a skill. The action claims sets each statement that a check passes beside the run behind it.`

// maxClaims is how many of the latest claims a reply has.
const maxClaims = 20

type witnessArguments struct {
	Action  string `json:"action" jsonschema:"grade (a skill or a text), report (every grade, worst first), show (one skill's findings), claims (a session's latest, with verdicts, reasons and caveats), verify (the record's chain) or trace (the last calls' names and argument keys)."`
	Skill   string `json:"skill,omitempty" jsonschema:"For grade and show: a graded skill's name, or the path of a SKILL.md or its folder."`
	Text    string `json:"text,omitempty" jsonschema:"For grade: a draft, in place of a skill."`
	Agent   string `json:"agent,omitempty" jsonschema:"For claims and trace, and for grading a text: whose trail."`
	Session string `json:"session,omitempty" jsonschema:"For claims and trace, and for grading a text: the start of the session's name."`
}

func (in witnessArguments) check() error {
	switch in.Action {
	case "grade":
		if (in.Skill == "") == (in.Text == "") {
			return errors.New("grade takes either skill or text")
		} else if in.Skill != "" && in.Agent+in.Session != "" {
			// Else a model could replace a bad grade by picking a kinder trail.
			return errors.New("a skill is graded against the session that saved it; leave out agent and session")
		}
	case "show":
		if in.Skill == "" {
			return errors.New("show needs skill")
		}
	case "report", "claims", "verify", "trace":
	default:
		return fmt.Errorf("there is no action %.40q: use grade, report, show, claims, verify or trace", in.Action)
	}
	return nil
}

func (s *server) witness(ctx context.Context, in witnessArguments) (any, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	open := s.Open
	if in.Action == "grade" {
		open = s.Create
	}
	db, err := s.store(open)
	if err != nil {
		return nil, err
	}
	switch in.Action {
	case "grade":
		return witness.Grade(ctx, db, witness.Request{Skill: in.Skill, Text: in.Text, Agent: in.Agent, Session: in.Session, Gate: false})
	case "show":
		return witness.Show(ctx, db, in.Skill)
	case "report":
		return list(witness.Report(ctx, db))
	case "claims":
		claims, err := witness.Claims(ctx, db, witness.ClaimsQuestion{Agent: in.Agent, Session: in.Session})
		return list(claims[max(len(claims)-maxClaims, 0):], err)
	case "trace":
		return list(witness.Trace(ctx, db, in.Agent, in.Session, 0))
	}
	report, err := db.Verify(ctx)
	return integrity.Of(report), err
}

// list makes an empty list [] and not null.
func list[T any](items []T, err error) (any, error) { return append([]T{}, items...), err }
