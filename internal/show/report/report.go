// Package report packs chosen sessions into the web page, as one file that fetches nothing.
package report

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/show/page"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/ledger"
)

// DefaultSize is about the most that a report holds, in bytes.
const DefaultSize = 32 << 20

// Options says what to report on. With no sessions, time or project, that is the last active
// session and as many of its agent's others as fit.
type Options struct {
	// Agent may be "" for any.
	Agent string
	// Sessions are prefixes, as KNEW takes them. Each comes with its subagents.
	Sessions []string
	// Since and Project choose as they do in a list of sessions.
	Since   time.Time
	Project string
	// Moment is where the page ends. The zero one is now.
	Moment streams.Moment
	// Size is about the most bytes to write, or 0 for [DefaultSize].
	Size int
	Zone *time.Location
}

// Report is what the page is given in the place of a server.
type Report struct {
	page.Ledger
	// Opening is the session that the page opens on.
	Opening page.Name     `json:"opening"`
	Cards   []page.Card   `json:"cards"`
	Claims  []page.Claim  `json:"claims"`
	Held    []*Session    `json:"held"`
	Skills  []page.Skills `json:"skills"`
	// Cut has a sentence for each thing that didn't fit.
	Cut []string `json:"cut"`

	leftOut int
	// secrets are those of the sessions that it holds, which are masked wherever they recur.
	secrets secret.Known
}

// Session is all that the page shows of one stream.
type Session struct {
	Card  page.Card                     `json:"card"`
	Items []page.Item                   `json:"items"`
	Plot  *page.Plot                    `json:"plot"`
	Knew  *page.Recording               `json:"knew"`
	Files map[string][]page.FileVersion `json:"files"`
}

// Summary says what a report holds.
type Summary struct {
	Agent string `json:"agent"`
	// Session is the one that it opens on, and Sessions counts all that it holds.
	Session  string      `json:"session"`
	Sessions int         `json:"sessions"`
	Calls    int         `json:"calls"`
	Moments  int         `json:"moments"`
	Head     ledger.Head `json:"head"`
	// LeftOut counts the sessions that were chosen and didn't fit, and Cut says all that didn't.
	LeftOut int      `json:"left_out"`
	Cut     []string `json:"cut"`
}

// Summary returns what the report holds.
func (r *Report) Summary() Summary {
	s := Summary{Agent: r.Opening.Agent, Session: r.Opening.Session, Sessions: len(r.Held), Head: r.Head, LeftOut: r.leftOut, Cut: r.Cut}
	for _, card := range r.Cards {
		s.Calls += card.Calls
	}
	for _, held := range r.Held {
		s.Moments += len(held.Plot.Seqs)
	}
	return s
}

// WriteTo writes the report as HTML.
func (r *Report) WriteTo(w io.Writer) (int64, error) {
	// Marshal escapes <, > and &, so no text can end the element that holds it.
	data, err := json.Marshal(r)
	if err != nil {
		return 0, err
	}
	n, err := w.Write(page.HTML(r.secrets.MaskJSON(data)))
	return int64(n), err
}

// Build reads a report. Its cost is in proportion to the sessions that it holds. It fails if an
// agent or a session is unknown or ambiguous, or if nothing is chosen.
func Build(ctx context.Context, view *ledger.View, o Options) (*Report, error) {
	reader, err := page.Open(ctx, view, o.Moment, o.Zone)
	if err != nil {
		return nil, err
	}
	chosen, err := choose(reader, o)
	if err != nil {
		return nil, err
	}
	if len(chosen) == 0 {
		return nil, errors.New("no session was chosen, so there is nothing to report: ansdb sessions lists them, and ansdb import PATH reads an agent's logs")
	}
	r := &Report{Ledger: reader.Ledger(), Opening: page.NameOf(chosen[0][0]), Claims: []page.Claim{}, Cut: []string{}}
	room := o.size() - len(page.HTML(nil))
	for i, family := range chosen {
		held, err := readFamily(reader, family)
		if err != nil {
			return nil, err
		}
		// Those that were named are held at any size, and shortened to fit.
		if i >= max(len(o.Sessions), 1) && held.size > room {
			r.leftOut = len(chosen) - i
			r.Cut = append(r.Cut, fmt.Sprintf("%s did not fit.", render.Count(r.leftOut, "earlier session")))
			break
		}
		for _, member := range family {
			if err := reader.Trail.Reader.LearnSecrets(&r.secrets, member.Info); err != nil {
				return nil, err
			}
		}
		room -= held.size
		r.Cards, r.Claims, r.Held = append(r.Cards, held.sessions[0].Card), append(r.Claims, held.claims...), append(r.Held, held.sessions...)
	}
	if room < 0 {
		r.shorten(-room)
	}
	return r, r.addSkills(reader)
}

func (o Options) size() int {
	if o.Size == 0 {
		return DefaultSize
	}
	return o.Size
}

// heldFamily is a session and its subagents, with their size as JSON.
type heldFamily struct {
	sessions []*Session
	claims   []page.Claim
	size     int
}

func readFamily(reader *page.Reader, family page.Family) (held heldFamily, err error) {
	for _, member := range family {
		s, err := readSession(reader, member, family)
		if err != nil {
			return held, err
		}
		held.sessions = append(held.sessions, s)
	}
	held.claims, err = reader.Claims(family, held.sessions[0].Card)
	held.size = sizeOf(held.sessions) + sizeOf(held.claims)
	return held, err
}

func readSession(reader *page.Reader, stream streams.Stream, family page.Family) (*Session, error) {
	own, err := reader.FamilyOf(stream)
	if err != nil {
		return nil, err
	}
	card, cardErr := reader.Card(own)
	window, itemsErr := reader.Items(stream, page.Span{})
	plot, plotErr := reader.Marks(stream)
	versions, filesErr := reader.FileVersions(stream)
	if err := errors.Join(cardErr, itemsErr, plotErr, filesErr); err != nil {
		return nil, err
	}
	// It will be read later, whatever is running now.
	card.IsActive = false
	isHeld := func(session string) bool {
		return session == "" || slices.ContainsFunc(family, func(member streams.Stream) bool { return member.Session() == session })
	}
	knew, err := reader.Record(stream, window.Items, plot, isHeld)
	return &Session{card, window.Items, plot, knew, versions}, err
}

// addSkills leaves out the grades that rest on a session which is not held.
func (r *Report) addSkills(reader *page.Reader) error {
	var agents []string
	isHeld := map[string]bool{"": true}
	for _, s := range r.Held {
		isHeld[s.Card.Session] = true
		agents = append(agents, s.Card.Agent)
	}
	slices.Sort(agents)
	for _, agent := range slices.Compact(agents) {
		skills, err := reader.Skills(agent, func(session string) bool { return isHeld[session] })
		if err != nil {
			return err
		}
		r.Skills = append(r.Skills, skills)
	}
	return nil
}
