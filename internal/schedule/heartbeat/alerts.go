package heartbeat

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/gofrs/flock"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/sense/agenda"
	"github.com/ansdb/ansdb/internal/sense/wake"
	"github.com/ansdb/ansdb/internal/sys/process"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// Alert is an attempt to deliver one.
type Alert struct {
	Task   uint64 `json:"task"`
	Title  string `json:"title"`
	Reason string `json:"reason"`
	Sent   bool   `json:"sent"`
	Error  string `json:"error,omitempty"`
}

// Deliver runs the command in ans.alert.send for each of the beat's alerts that has
// not been delivered, and records those for which it succeeds. It gives up once
// failures have taken as long as one delivery may. dir is the store's folder.
//
// A lock keeps two beats from delivering at once. A claim in the ledger would do
// that too, but would outlive a beat that was killed, and lose its alert.
func (b *Beat) Deliver(ctx context.Context, db *ansdb.DB, dir string, timeout time.Duration) (err error) {
	if b.Empty() {
		return nil
	}
	command, err := alertCommand(ctx, db)
	if err != nil || command == "" {
		return err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	} else if err := os.MkdirAll(filepath.Join(dir, "alerts"), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "alerts", fmt.Sprintf("%.16x", sha256.Sum256([]byte(b.Agent)))))
	if held, err := lock.TryLock(); err != nil || !held {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()

	items, err := b.undelivered(ctx, db)
	if err != nil {
		return err
	}
	var wasted time.Duration
	for _, item := range items {
		started := time.Now()
		job := process.Job{Command: process.Shell(command), Env: b.environment(item, dir), Input: item.Reason + ": " + b.describe(item) + "\n", Timeout: timeout, Discard: true}
		_, failure := job.Run(ctx)
		alert := Alert{Task: item.ID, Title: item.Title, Reason: item.Reason, Sent: failure == nil}
		if failure != nil {
			alert.Error, wasted = failure.Error(), wasted+time.Since(started)
		} else {
			// It has gone out, so an interrupt must not keep that from being recorded.
			err = b.recordAlert(context.WithoutCancel(ctx), db, item)
		}
		b.Alerts = append(b.Alerts, alert)
		if err != nil || ctx.Err() != nil || wasted >= timeout {
			break
		}
	}
	if i := slices.IndexFunc(b.Alerts, func(a Alert) bool { return !a.Sent }); i >= 0 {
		err = errors.Join(err, wake.RecordUnsent(ctx, db, b.Agent, b.Seq, "an alert was not sent: "+b.Alerts[i].Error))
	}
	return errors.Join(err, ctx.Err())
}

// alertCommand is today's, also for a beat of another time.
func alertCommand(ctx context.Context, db *ansdb.DB) (string, error) {
	view, err := db.View(ctx)
	if err != nil {
		return "", err
	}
	settings, _, err := settings.Read(view, view.Head().Seq, view.Now())
	return strings.TrimSpace(settings.AlertSend), err
}

func (b *Beat) undelivered(ctx context.Context, db *ansdb.DB) (items []agenda.Item, err error) {
	view, err := db.View(ctx)
	if err != nil {
		return nil, err
	}
	reader, err := tasks.Open(view, view.Head().Seq)
	if err != nil {
		return nil, err
	}
	for _, list := range agenda.Lists(b.Agenda, b.At) {
		for _, item := range list.Items {
			first, last := mark(item), mark(item)
			if item.Reason == agenda.Stalled {
				// A late beat can show that a wait began earlier, which makes it no new one.
				last = math.MaxInt64
			}
			if sent, err := reader.Alerted(b.Agent, item.ID, item.Reason, first, last); err != nil {
				return nil, err
			} else if !sent {
				items = append(items, item)
			}
		}
	}
	return items, nil
}

// mark tells a task's alerts of one reason apart. For a stamp it is the time as
// written, so that a change of zone repeats none.
func mark(item agenda.Item) int64 {
	if item.Reason == agenda.Stalled && item.Noted.IsZero() {
		return item.Time.Unix()
	}
	_, offset := item.Time.Zone()
	return item.Time.Unix() + int64(offset)
}

func (b *Beat) recordAlert(ctx context.Context, db *ansdb.DB, item agenda.Item) error {
	entry, err := entryOf(kind.Alert, b.Agent, b.At, struct {
		Task   uint64 `json:"task"`
		Reason string `json:"reason"`
		Mark   int64  `json:"mark"`
		Beat   uint64 `json:"beat"`
	}{item.ID, item.Reason, mark(item), b.Seq})
	if err == nil {
		// It changes no task, so it need not make another beat start again.
		entry.Subject = ""
		_, err = db.Append(ctx, []ledger.Entry{entry})
	}
	return err
}

func (b *Beat) environment(item agenda.Item, dir string) []string {
	// A notifier may well print these on a terminal.
	plain := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return ' '
			}
			return r
		}, text)
	}
	return []string{
		"ANSDB_AGENT=" + b.Agent, "ANSDB_DIR=" + dir, "ANSDB_ALERT_REASON=" + item.Reason, "ANSDB_ALERT_TITLE=" + plain(item.Title),
		"ANSDB_ALERT_FILE=" + plain(item.File), fmt.Sprint("ANSDB_ALERT_LINE=", item.Line), "ANSDB_ALERT_TIME=" + item.Time.Format(time.RFC3339),
	}
}
