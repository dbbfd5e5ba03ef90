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
	"github.com/ansdb/ansdb/projections"
	"github.com/ansdb/ansdb/query"
)

// ClaimsQuestion picks claims. A zero field allows any.
type ClaimsQuestion struct {
	// Session is a prefix.
	Agent, Session string
	First, Last    time.Time
	// LastSeq, unless it is 0, takes the place of Last: only claims up to that event are
	// listed, and by default those of its session.
	LastSeq uint64
	// Verdicts may also name caveats.
	Verdicts []string

	// exact says that Session is a whole name.
	exact bool
}

// lists applies the conditions that the query leaves out.
func (q ClaimsQuestion) lists(c *Claim) bool {
	isLater := q.LastSeq != 0 && c.Time.Equal(q.Last) && c.Seq > q.LastSeq
	return !isLater && (!q.exact || c.Session == q.Session) && (q.Verdicts == nil || c.Has(q.Verdicts...) != "")
}

// Claim is a row of the claims table.
type Claim struct {
	projections.Claim
	Agent   string `json:"agent"`
	Session string `json:"session"`
	Source  string `json:"source"`
}

// Has returns the first of the names that is the claim's verdict or one of its caveats, or "".
func (c *Claim) Has(names ...string) string {
	for _, name := range names {
		if name == c.Verdict || slices.ContainsFunc(c.Caveats, func(caveat projections.Caveat) bool { return caveat.Name == name }) {
			return name
		}
	}
	return ""
}

const claimsQuery = `SELECT seq, time, evidence, caveats, agent, session, text, verdict, source, command, summary, reason, place FROM claims
	WHERE time BETWEEN :first AND :last AND (:agent = '' OR agent = :agent) AND starts_with(session, :session) ORDER BY time, seq`

// Claims lists claims, oldest first. An agent or a session that the store doesn't
// have is an error, so that a slip can't pass for a clean record.
func Claims(ctx context.Context, db *ansdb.DB, q ClaimsQuestion, options ...query.Option) ([]Claim, error) {
	view, err := db.View(ctx)
	if err != nil {
		return nil, err
	}
	if q.LastSeq != 0 {
		t, own, err := streams.Moment{Seq: q.LastSeq}.Open(view)
		if err != nil {
			return nil, err
		}
		q.Last = when.Given(when.FromMicros(t.Reader.Valid))
		if q.Session == "" && (q.Agent == "" || q.Agent == own.Agent()) {
			q.Agent, q.Session, q.exact = own.Agent(), own.Session(), own.Session() != ""
		}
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
		} else if q.lists(&c) {
			claims = append(claims, c)
		}
	}
	return claims, nil
}

func (c *Claim) scan(row []any) error {
	seq, _ := row[0].(int64)
	c.Seq = uint64(seq)
	c.Time, _ = row[1].(time.Time)
	for i, text := range []*string{&c.Agent, &c.Session, &c.Text, &c.Verdict, &c.Source, &c.Command, &c.Summary, &c.Reason, &c.Place} {
		*text, _ = row[4+i].(string)
	}
	evidence, _ := row[2].(json.RawMessage)
	caveats, _ := row[3].(json.RawMessage)
	return errors.Join(json.Unmarshal(evidence, &c.Evidence), json.Unmarshal(caveats, &c.Caveats))
}
