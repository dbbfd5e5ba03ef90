package witness

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/query"
)

// ClaimsQuestion picks claims. A zero field allows any.
type ClaimsQuestion struct {
	// Session is a prefix.
	Agent, Session string
	First, Last    time.Time
	Verdicts       []string
}

// Claim is a row of the claims table.
type Claim struct {
	Seq      uint64    `json:"seq"`
	Time     time.Time `json:"time"`
	Agent    string    `json:"agent"`
	Session  string    `json:"session"`
	Text     string    `json:"text"`
	Verdict  string    `json:"verdict"`
	Evidence []uint64  `json:"evidence"`
	Source   string    `json:"source"`
	Command  string    `json:"command"`
	Summary  string    `json:"summary"`
}

const claimsQuery = `SELECT seq, time, agent, session, text, verdict, evidence, source, command, summary FROM claims
	WHERE time BETWEEN :first AND :last AND (:agent = '' OR agent = :agent) AND starts_with(session, :session) ORDER BY time, seq`

// Claims lists claims, oldest first. An agent or a session that the store doesn't
// have is an error, so that a slip can't pass for a clean record.
func Claims(ctx context.Context, db *ansdb.DB, q ClaimsQuestion, options ...query.Option) ([]Claim, error) {
	view, err := db.View(ctx)
	if err != nil {
		return nil, err
	}
	q.Last = cmp.Or(q.Last, when.FromMicros(when.Max))
	t, err := streams.Open(view, view.Head().Seq, q.Last)
	if err != nil {
		return nil, err
	} else if _, err := t.Choose(q.Agent, q.Session); errors.Is(err, streams.ErrNotFound) {
		return nil, err
	}
	result, err := query.Run(ctx, view, claimsQuery, append(options, query.Param("agent", q.Agent), query.Param("session", q.Session), query.Param("first", q.First), query.Param("last", q.Last))...)
	if err != nil {
		return nil, err
	}
	claims := []Claim{}
	for row, err := range result.Rows() {
		var c Claim
		if err == nil {
			err = c.scan(row)
		}
		if err != nil {
			return nil, err
		} else if q.Verdicts == nil || slices.Contains(q.Verdicts, c.Verdict) {
			claims = append(claims, c)
		}
	}
	return claims, nil
}

func (c *Claim) scan(row []any) error {
	seq, _ := row[0].(int64)
	c.Seq = uint64(seq)
	c.Time, _ = row[1].(time.Time)
	for i, text := range []*string{2: &c.Agent, &c.Session, &c.Text, &c.Verdict, 7: &c.Source, &c.Command, &c.Summary} {
		if text != nil {
			*text, _ = row[i].(string)
		}
	}
	evidence, _ := row[6].(json.RawMessage)
	return json.Unmarshal(evidence, &c.Evidence)
}
