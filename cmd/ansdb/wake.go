package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/sense/metrics"
	"github.com/ansdb/ansdb/internal/sense/sensor"
	"github.com/ansdb/ansdb/internal/sense/wake"
	"github.com/ansdb/ansdb/internal/text/render"
)

// promptFlags are those of the commands that compose a prompt.
type promptFlags struct {
	senseFlags
	Trigger  string `required:"" placeholder:"NAME" help:"What caused the wake, such as cron or inbox."`
	Rules    string `placeholder:"FILE" help:"Reflex rules, in place of the built-in ones (default: WORK_ROOT/config/reflexes.yaml)."`
	Template string `placeholder:"FILE" help:"A Go template, in place of the built-in one (default: WORK_ROOT/config/wake.tmpl)."`
}

func (f *promptFlags) composer(a *app, extra ...string) (wake.Composer, error) {
	if strings.TrimSpace(f.Trigger) == "" {
		return wake.Composer{}, usageError{errors.New("--trigger is empty")}
	}
	root, err := sensor.OpenRoot(a.workRoot)
	if err != nil {
		return wake.Composer{}, err
	}
	return wake.NewComposer(root, f.Rules, f.Template, extra...)
}

type composeCommand struct {
	promptFlags
	SensorFile string `placeholder:"FILE" help:"What ansdb sensor printed. The ledger supplies what it lacks."`
}

func (*composeCommand) Help() string {
	return `It runs no sensor and records nothing, so it is the way to try out rules and templates. It prints JSON when piped.

Example:

	ansdb compose finch --trigger cron --rules reflexes.yaml`
}

func (c *composeCommand) Run(a *app) (err error) {
	q, err := c.question(a)
	if err != nil {
		return err
	}
	saved := &sensor.File{}
	if c.SensorFile != "" {
		if saved, err = sensor.ReadFile(c.SensorFile); err != nil {
			return err
		} else if other := saved.Agent(); other != "" && other != c.Agent {
			warn(fmt.Sprintf("%s is about %.60q, not %.60q", c.SensorFile, other, c.Agent))
		}
	}
	composer, err := c.composer(a, saved.ExtraKeys()...)
	if err != nil {
		return err
	}
	sensors, err := a.sensors(a.openOrEmpty)
	if err != nil {
		return err
	}
	state, reading, err := sensors.Recall(a.ctx, q)
	if err != nil {
		return err
	}
	prompt, err := composer.Compose(a.ctx, reading.View, saved.Over(state), c.Trigger)
	if err != nil {
		return err
	}
	return a.respond(statusOK, prompt, func(style render.Style) error { return wake.PrintPrompt(os.Stdout, prompt, style) })
}

type wakeCommand struct {
	promptFlags
	If          *string       `placeholder:"EXPR" help:"Wake only if this expression over the reflexes' variables holds."`
	Inject      *string       `placeholder:"ACTION" help:"Put the reflex rule of this name in the prompt, or else this text."`
	MetricsPath string        `placeholder:"FILE" help:"Also append the wake's metrics to this JSON Lines file."`
	Send        bool          `help:"Pipe the prompt to the shell command in the setting ans.wake.send."`
	SendTimeout time.Duration `default:"1m" placeholder:"SPAN" help:"How long that command may take (default: 1m)."`
}

func (*wakeCommand) Help() string {
	return `It runs the sensors, composes a prompt from the reflexes that match, and records a wake event. It prints JSON when piped, in which sent says whether --send worked.

Example:

	ansdb config set ans.wake.send 'cat >> ~/ops/prompts.txt'
	ansdb wake finch --trigger cron --work-root ~/ops --send`
}

func (c *wakeCommand) Run(a *app) error {
	q, err := c.question(a)
	if err != nil {
		return err
	} else if c.SendTimeout <= 0 {
		return usageError{errors.New("--send-timeout must be more than 0")}
	}
	composer, err := c.composer(a)
	if err != nil {
		return err
	}
	if c.If != nil {
		err = composer.OnlyIf(*c.If)
	}
	if c.Inject != nil && err == nil {
		err = composer.Inject(*c.Inject)
	}
	if err != nil {
		return usageError{err}
	}
	mirror, err := metrics.OpenMirror(c.MetricsPath)
	if err != nil {
		return err
	}
	sensors, err := a.sensors(a.create)
	if err != nil {
		return err
	}
	woken, err := composer.Wake(a.ctx, sensors, q, c.Trigger)
	if err != nil {
		return err
	}
	// The wake is recorded by now, so a full disk under the mirror must not stop it.
	if err := mirror.Add(woken.Metric()); err != nil {
		warn(err.Error())
	}
	if c.Send && woken.Woke {
		if err := woken.Send(a.ctx, sensors.DB, c.SendTimeout); err != nil {
			warn(err.Error())
		}
		if !woken.Sent {
			warn("the prompt was not sent: " + woken.SendError)
		}
	}
	return a.respond(statusOK, woken, func(style render.Style) error { return wake.Print(os.Stdout, woken, style) })
}
