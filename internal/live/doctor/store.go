package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/spool"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// examineStore fills in what a store knows of the agents that record into it.
func examineStore(ctx context.Context, store, home string, agents []*Agent) {
	db, err := ansdb.Open(ctx, store, ansdb.MustExist())
	backlogs := importer.Backlogs(ctx, db, store, home)
	if err == nil {
		err = errors.Join(findFirings(ctx, db, agents), db.Close())
	} else if errors.Is(err, ledger.ErrNoStore) {
		err = checkRoom(store)
	}
	for _, a := range agents {
		a.Import = backlogs[a.Name]
		if err != nil {
			a.complain("the store can't be used: " + err.Error())
		}
		if a.Hook == Installed && a.LastFired.IsZero() && a.approval != "" {
			a.Notes = append(a.Notes, a.approval)
		}
	}
}

// checkRoom returns why a hook could not make its store when it first fires, or nil.
func checkRoom(store string) error {
	entries, err := os.ReadDir(store)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && len(entries) > 0 && !spool.Holds(store) {
		return fmt.Errorf("%s is not a store, and is not empty", store)
	}
	return err
}

func findFirings(ctx context.Context, db *ansdb.DB, agents []*Agent) error {
	view, err := db.View(ctx)
	if err != nil {
		return err
	}
	for _, a := range agents {
		a.LastFired, err = lastFired(view, a.recordedAs)
		if err != nil {
			return err
		}
	}
	return nil
}

// lastFired returns the time of the hook's latest event for an agent, or zero.
func lastFired(view *ledger.View, agent string) (time.Time, error) {
	// The hook opens each session with an event, and those are far fewer to search than all.
	opened, err := latestFromHook(view, agent, headers.Kind, kind.Session)
	if err != nil || opened.IsZero() {
		return opened, err
	}
	return latestFromHook(view, agent, headers.Agent, agent)
}

// latestFromHook is lastFired among the events with that header.
func latestFromHook(view *ledger.View, agent string, field headers.Field, value string) (time.Time, error) {
	for seq, err := range headers.With(view, field, []string{value}, headers.Span{First: 1, Last: view.Head().Seq, Reverse: true}) {
		if err != nil {
			return time.Time{}, err
		}
		event, err := view.Event(seq, ledger.Headers)
		if err != nil {
			return time.Time{}, err
		}
		if event.Agent == agent && strings.HasPrefix(event.ID, kind.LivePrefix) {
			return event.ValidFrom.UTC(), nil
		}
	}
	return time.Time{}, nil
}
