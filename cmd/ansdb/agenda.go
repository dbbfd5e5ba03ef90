package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/schedule/heartbeat"
	"github.com/ansdb/ansdb/internal/sense/agenda"
	"github.com/ansdb/ansdb/internal/text/org"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/when"
)

// orgFlags are those of the commands that read Org files.
type orgFlags struct {
	Days int    `default:"3" placeholder:"N" help:"How many days after today count as upcoming (default: 3)."`
	At   string `placeholder:"TIME" help:"The moment (default: now)."`
}

// calendar also returns the moment, which is zero for now.
func (f *orgFlags) calendar(a *app) (c agenda.Calendar, at time.Time, err error) {
	// Org's stamps are the wall clock of whoever wrote them, so UTC is no default here.
	a.zone = a.wallZone
	c = agenda.Calendar{Zone: a.zone, Days: f.Days}
	if err := c.Validate(); err != nil {
		return c, at, usageError{err}
	}
	at, err = a.clockMoment("--at", f.At)
	return c, at, err
}

func warnOfProblems(files *org.Reading) {
	for _, problem := range files.Problems {
		warn(problem.String())
	}
}

type agendaCommand struct {
	Paths []string `arg:"" name:"path" help:"Org files, or folders to search for them."`
	orgFlags
}

func (*agendaCommand) Help() string {
	return `It needs no store. Org's times and --at are read in --tz if that is given, and otherwise in the system's zone. A bad stamp is reported, and the rest is still read.

Example:

	ansdb agenda ~/org --days 7`
}

func (c *agendaCommand) Run(a *app) error {
	calendar, at, err := c.calendar(a)
	if err != nil {
		return err
	}
	// Nothing here needs closing, and reading a pipe must stay open to Ctrl-C.
	a.withoutSignals()
	files, err := org.Read(c.Paths)
	if err != nil {
		return err
	}
	warnOfProblems(files)
	at = when.In(cmp.Or(at, time.Now().Truncate(time.Microsecond)), a.zone)
	lists := calendar.Agenda(files.Files, at)
	if a.json {
		err = render.Object(os.Stdout, struct {
			At    time.Time `json:"at"`
			Files int       `json:"files"`
			tasks.Agenda
			Problems []org.Problem `json:"problems"`
		}{at, len(files.Files), lists, append([]org.Problem{}, files.Problems...)})
	} else {
		err = agenda.Print(os.Stdout, lists, at, styleOf(os.Stdout))
	}
	if n := len(files.Unreadable); err == nil && n > 0 {
		return fmt.Errorf("the agenda is incomplete: %s could not be read", render.Count(n, "path"))
	} else if len(files.Files) == 0 {
		warn("no .org file was found")
	}
	return err
}

type heartbeatCommand struct {
	Agent string   `arg:"" help:"The agent whose tasks they are."`
	More  []string `arg:"" optional:"" name:"path" help:"More paths, as after --org *.org."`
	Org   []string `required:"" sep:"none" placeholder:"PATH" help:"An Org file, or a folder to search for them."`
	orgFlags
	SendTimeout time.Duration `default:"1m" placeholder:"SPAN" help:"How long the delivery of an alert may take (default: 1m)."`
}

func (*heartbeatCommand) Help() string {
	return `It records the beat and what changed in the tasks, gives a prompt if any is overdue, upcoming or stalled, and delivers each new alert once to the shell command in the setting ans.alert.send. Times are read as for agenda.

Example:

	ansdb config set ans.alert.send 'notify-send -- "$ANSDB_ALERT_REASON" "$ANSDB_ALERT_TITLE"'
	ansdb heartbeat finch --org ~/org`
}

func (c *heartbeatCommand) Run(a *app) (err error) {
	r := heartbeat.Request{Agent: c.Agent}
	if r.Calendar, r.At, err = c.calendar(a); err != nil {
		return err
	} else if strings.TrimSpace(c.Agent) == "" {
		return usageError{errors.New("the agent's name is empty")}
	} else if c.SendTimeout <= 0 {
		return usageError{errors.New("--send-timeout must be more than 0")}
	}
	if r.Files, err = heartbeat.Read(append(c.Org, c.More...)); err != nil {
		return err
	}
	if warnOfProblems(r.Files); len(r.Files.Files) == 0 {
		warn("no .org file was found")
	}
	dir, err := a.dir()
	if err != nil {
		return err
	}
	db, err := a.create()
	if err != nil {
		return err
	}
	beat, err := heartbeat.Record(a.ctx, db, r)
	if err != nil {
		return err
	} else if err := beat.Deliver(a.ctx, db, dir, c.SendTimeout); err != nil {
		// The beat is recorded, and its grooming won't come again, so it must be printed.
		warn("alerts were not all delivered: " + err.Error())
	}
	for _, alert := range beat.Alerts {
		if !alert.Sent {
			warn(fmt.Sprintf("the alert for %.60q was not sent, and the next beat will try again: %s", alert.Title, alert.Error))
		}
	}
	return a.respond(statusOK, beat, func(style render.Style) error { return heartbeat.Print(os.Stdout, beat, style) })
}
