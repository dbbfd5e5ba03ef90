// Package heartbeat records an agent's Org tasks as they change, and tells the
// agent and its operator of those that need attention.
package heartbeat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/sense/agenda"
	"github.com/ansdb/ansdb/internal/text/org"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

const (
	// subject is that of a beat's events, by which concurrent beats notice each other.
	subject = "agenda"
	// maxAttempts bounds the retries. Each means that another beat got through.
	maxAttempts = 200
)

// Request is a beat to record.
type Request struct {
	Agent string
	// At is zero for now.
	At       time.Time
	Calendar agenda.Calendar
	// Files is from [Read].
	Files *org.Reading
}

// Read reads Org files by their absolute paths, which are the same from any folder.
func Read(paths []string) (_ *org.Reading, err error) {
	paths = slices.Clone(paths)
	for i, path := range paths {
		if path == "" {
			continue // Abs would make it the working folder.
		} else if paths[i], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	return org.Read(paths)
}

// Beat is a beat that was recorded.
type Beat struct {
	Agent string    `json:"agent"`
	At    time.Time `json:"at"`
	Seq   uint64    `json:"seq"`
	tasks.Agenda
	Changes  Counts `json:"changes"`
	Grooming bool   `json:"grooming"`
	// Prompt is "" unless a task needs attention.
	Prompt   string        `json:"prompt,omitempty"`
	Alerts   []Alert       `json:"alerts"`
	Problems []org.Problem `json:"problems"`
}

// body is that of a heartbeat event.
type body struct {
	org.Scope
	Counts
	Overdue  int    `json:"overdue"`
	Upcoming int    `json:"upcoming"`
	Stalled  int    `json:"stalled"`
	Problems int    `json:"problems"`
	Groomed  string `json:"groomed,omitempty"`
}

// Record appends the beat and what changed in the tasks, as one batch.
func Record(ctx context.Context, db *ansdb.DB, r Request) (*Beat, error) {
	for attempt := range maxAttempts {
		view, err := db.View(ctx)
		if err != nil {
			return nil, err
		}
		// The time stays over retries, since it is when the files were read.
		r.At = cmp.Or(r.At, view.Now().Truncate(time.Microsecond))
		beat, entries, err := r.plan(view)
		if err != nil {
			return nil, err
		}
		result, err := db.Append(ctx, entries, ledger.ExpectSubject(r.Agent, subject, view.Head().Seq))
		if err == nil {
			beat.Seq, beat.Prompt = result.Receipts[0].Seq, beat.prompt()
			return beat, nil
		} else if !errors.Is(err, ledger.ErrUnexpectedSeq) {
			return nil, err
		}
		time.Sleep(rand.N(time.Duration(attempt+1) * time.Millisecond))
	}
	return nil, fmt.Errorf("the beat was not recorded, since other beats of %.60q overtook it %d times", r.Agent, maxAttempts)
}

func (r Request) plan(view *ledger.View) (*Beat, []ledger.Entry, error) {
	reader, err := tasks.Open(view, view.Head().Seq)
	if err != nil {
		return nil, nil, err
	}
	d := differ{view: view, reader: reader, agent: r.Agent, at: r.At, changes: map[int64]*tasks.Changes{}, states: map[int64]map[string][]tasks.Task{}}
	if d.lastID, err = reader.LastID(r.Agent); err != nil {
		return nil, nil, err
	}
	current, err := d.compare(r.Calendar.Tasks(r.Files.Files...), r.Files.Scope)
	if err != nil {
		return nil, nil, err
	}
	b := &Beat{Agent: r.Agent, At: when.In(r.At, r.Calendar.Zone), Agenda: tasks.AgendaOf(current, r.At), Changes: d.counts, Alerts: []Alert{}, Problems: r.Files.Problems}
	stored := body{Scope: r.Files.Scope, Counts: d.counts, Overdue: len(b.Overdue), Upcoming: len(b.Upcoming), Stalled: len(b.Stalled), Problems: len(b.Problems)}
	if date, ok := groomingHour(r.At, r.Calendar.Zone); ok {
		groomed, err := reader.Groomed(r.Agent, date)
		if err != nil {
			return nil, nil, err
		}
		b.Grooming = !groomed
		if b.Grooming {
			stored.Groomed = date.Format(time.DateOnly)
		}
	}
	entry, err := entryOf(kind.Heartbeat, r.Agent, r.At, stored)
	if err != nil {
		return nil, nil, err
	}
	changes, err := d.entries()
	return b, append([]ledger.Entry{entry}, changes...), err
}

func entryOf(kind, agent string, at time.Time, body any) (ledger.Entry, error) {
	text, err := json.Marshal(body)
	return ledger.Entry{Kind: kind, Agent: agent, Subject: subject, ValidFrom: when.Given(at), Body: text}, err
}

// groomingHour reports whether t is from 03:00 to 04:00 in zone, and on which date.
// On a night when the clocks skip that hour, the one after the jump stands in.
func groomingHour(t time.Time, zone *time.Location) (date time.Time, ok bool) {
	year, month, day := t.In(zone).Date()
	date = time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	start, end := when.FirstShown(date.Add(3*time.Hour), zone), when.FirstShown(date.Add(4*time.Hour), zone)
	if end.Equal(start) {
		end = start.Add(time.Hour)
	}
	return date, !t.Before(start) && t.Before(end)
}
