// Package report writes an agent's sessions as one HTML page that fetches nothing.
//
// Everything that the page says is worked out here, from one view of the ledger, and
// embedded as JSON. The scripts in assets only draw it, and only ever as text.
package report

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query"
)

// The session that was asked for is always whole. Others join it within these limits.
const (
	maxSessions = 12
	maxCalls    = 10_000
	// maxListed is how many sessions are named, whether or not the page holds them.
	maxListed = 200
)

// Options says what to report on.
type Options struct {
	// Agent may be "" for whichever was last active.
	Agent string
	// Session is a prefix, as KNEW takes it. The page then holds that session and its
	// subagents. If it is "", the page opens on the last active one, and holds recent ones.
	Session string
	// Moment is where the page ends. The zero one is now.
	Moment streams.Moment
	Zone   *time.Location
}

// Page is a report, ready to be written.
type Page struct {
	Agent string `json:"agent"`
	// Sessions begins with the one that the page opens on.
	Sessions []*Session `json:"sessions"`
	// Unlisted counts the sessions beyond those.
	Unlisted  int         `json:"unlisted"`
	Grades    []grade     `json:"grades"`
	Influence graph       `json:"influence"`
	Head      ledger.Head `json:"head"`
	Recorded  time.Time   `json:"recorded"`
	Zone      string      `json:"zone"`
	// Texts has each text once. Everything of the type text is a position in it.
	Texts []string `json:"texts"`
}

// Session is one of an agent's, or the agent as a whole if it has none.
type Session struct {
	Name     string    `json:"name"`
	Parent   string    `json:"parent,omitzero"`
	Cwd      string    `json:"cwd,omitzero"`
	Ended    time.Time `json:"ended"`
	Calls    int       `json:"calls"`
	Failures int       `json:"failures"`
	// Arguments name it on a command line.
	Arguments string `json:"arguments"`
	// Recording is nil if the page only lists the session.
	Recording *recording `json:"recording,omitzero"`

	stream streams.Stream
}

// Summary says what a page holds.
type Summary struct {
	Agent string `json:"agent"`
	// Session is the one that it opens on, and Sessions counts all that it holds.
	Session  string      `json:"session"`
	Sessions int         `json:"sessions"`
	Calls    int         `json:"calls"`
	Moments  int         `json:"moments"`
	Head     ledger.Head `json:"head"`
}

// Summary returns what the page holds.
func (p *Page) Summary() Summary {
	opening := p.Sessions[0].stream
	summary := Summary{Agent: opening.Agent(), Session: opening.Session(), Head: p.Head}
	for _, s := range p.Sessions {
		if s.Recording != nil {
			summary.Sessions, summary.Calls, summary.Moments = summary.Sessions+1, summary.Calls+s.Calls, summary.Moments+len(s.Recording.Moments)
		}
	}
	return summary
}

// builder reads one view, as of one instant.
type builder struct {
	ctx   context.Context
	view  *ledger.View
	head  uint64
	now   time.Time
	zone  *time.Location
	trail *streams.Trail
	texts texts
	// end is the page's last event, if one was named.
	end trail.Position
}

func newBuilder(ctx context.Context, view *ledger.View, zone *time.Location) (b *builder, err error) {
	b = &builder{ctx: ctx, view: view, head: view.Head().Seq, now: view.Now(), zone: cmp.Or(zone, time.UTC), texts: newTexts()}
	b.trail, err = streams.Open(view, b.head, b.now)
	return b, err
}

// Build reads a report. Its cost is in proportion to the events of the sessions
// that it lists. It fails if the agent or the session is unknown or ambiguous.
func Build(ctx context.Context, view *ledger.View, o Options) (*Page, error) {
	b, err := newBuilder(ctx, view, o.Zone)
	if err != nil {
		return nil, err
	}
	chosen, err := b.choose(o)
	if err != nil {
		return nil, err
	} else if chosen.Agent()+chosen.Session() == "" {
		return nil, errors.New("no agent has done anything yet, so there is nothing to report: ansdb import PATH reads an agent's logs")
	}
	sessions, err := b.sessions(chosen, o.Session != "")
	if err != nil {
		return nil, err
	}
	p := &Page{
		Agent: oneLine(chosen.Agent()), Sessions: sessions[:min(len(sessions), maxListed)], Unlisted: max(len(sessions)-maxListed, 0),
		Head: view.Head(), Recorded: b.local(view.RecordTime()), Zone: b.zone.String(),
	}
	held, calls := 0, 0
	for i, s := range p.Sessions {
		if i > 0 && (held == maxSessions || calls+s.Calls > maxCalls) {
			continue
		} else if s.Recording, err = b.record(s.stream); err != nil {
			return nil, err
		}
		held, calls = held+1, calls+s.Calls
	}
	if p.Grades, err = b.grades(chosen.Agent()); err == nil {
		p.Influence, err = b.influence(chosen.Agent())
	}
	p.Texts = b.texts.list
	return p, err
}

// choose moves the builder back to the moment that was asked for, and picks the session there.
func (b *builder) choose(o Options) (chosen streams.Stream, err error) {
	o.Moment.At = cmp.Or(o.Moment.At, b.now)
	b.trail, chosen, err = o.Moment.Choose(b.view, o.Agent, o.Session)
	if err == nil {
		b.end = trail.Position{Time: b.trail.Reader.Valid, Seq: o.Moment.Seq}
		b.now = when.FromMicros(b.end.Time)
	}
	return chosen, err
}

// sessions lists the chosen one, and then its agent's others or only its subagents, the latest first.
func (b *builder) sessions(chosen streams.Stream, onlySubagents bool) ([]*Session, error) {
	all, err := b.trail.Streams()
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(s streams.Stream) bool {
		return s.Agent() != chosen.Agent() || s.Session() == "" || s.Session() == chosen.Session() ||
			onlySubagents && !strings.HasPrefix(s.Session(), chosen.Session()+"/")
	})
	var listed []*Session
	for i, stream := range append([]streams.Stream{chosen}, all...) {
		var last sessions.Session
		for last, err = range sessions.History(b.trail, stream) {
			if err != nil {
				return nil, err
			}
		}
		if i == 0 || !last.Ended.IsZero() {
			listed = append(listed, &Session{
				Name: oneLine(stream.Session()), Parent: oneLine(last.Parent), Cwd: oneLine(last.Cwd), Ended: b.local(last.Ended),
				Calls: last.Calls, Failures: last.Failures, Arguments: arguments(stream.Agent(), stream.Session()), stream: stream,
			})
		}
	}
	slices.SortStableFunc(listed[1:], func(x, y *Session) int { return y.Ended.Compare(x.Ended) })
	return listed, nil
}

func (b *builder) local(t time.Time) time.Time { return when.In(t, b.zone) }

// each visits the rows of a statement about one agent and session.
func (b *builder) each(statement, agent, session string, visit func(row []any) error) error {
	result, err := query.Run(b.ctx, b.view, statement, query.Param("agent", agent), query.Param("session", session), query.Param("now", b.now))
	if err != nil {
		return err
	}
	for row, err := range result.Rows() {
		if err == nil {
			err = visit(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cell returns a query's value, or zero for NULL.
func cell[T any](value any) T {
	typed, _ := value.(T)
	return typed
}
