package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	headlines  = 10_000
	agendaRuns = 7
)

// agenda measures the whole process, on a file in which every headline is a task
// with a deadline in the year around the moment asked about.
func (b *bench) agenda() error {
	b.corpus = "a synthetic Org file"
	at := time.Date(2025, 7, 1, 12, 0, 0, 0, time.UTC)
	var text bytes.Buffer
	for i := range headlines {
		keyword, day := []string{"TODO", "DONE", "WAITING", "DONE"}[i%4], at.AddDate(0, 0, i%365-182)
		fmt.Fprintf(&text, "%s %s [#B] Task number %d [1/3] :work:\nDEADLINE: <%s +1w>\n:LOGBOOK:\n- State %q from \"TODO\" [%s]\n:END:\nA line of notes about it.\n",
			"***"[:1+i%3], keyword, i, day.Format("2006-01-02 Mon"), keyword, day.Format("2006-01-02 Mon 15:04"))
	}
	path := filepath.Join(b.dir, "tasks.org")
	binary, err := b.binary()
	if err = errors.Join(err, os.WriteFile(path, text.Bytes(), 0o600)); err != nil {
		return err
	}
	var output []byte
	times, err := race(agendaRuns*b.rounds, func() (err error) {
		output, err = exec.CommandContext(context.Background(), binary, "agenda", path, "--json", "--tz", "Europe/Paris", "--at", at.Format(time.RFC3339)).Output()
		return err
	})
	var listed struct{ Overdue []struct{} }
	if err = errors.Join(err, json.Unmarshal(output, &listed)); err != nil {
		return err
	} else if len(listed.Overdue) == 0 {
		return errors.New("ansdb agenda found nothing overdue")
	}
	b.add(result{Measure: "ansdb agenda, 10,000 headlines", Unit: "ms", Ansdb: times[0] * 1e3}.under(100))
	return nil
}
