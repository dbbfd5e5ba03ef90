package main

import (
	"os"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/sense/sensor"
	"github.com/ansdb/ansdb/internal/text/render"
)

// senseFlags are those of the commands that gather a sensor state.
type senseFlags struct {
	sessionChoice
	conditionMoment
}

func (f *senseFlags) question(a *app) (diagnosis.Question, error) {
	return a.conditionAt(momentFlags(f.conditionMoment), f.Agent, f.Session)
}

// sensors checks the work root, and then opens the store.
func (a *app) sensors(open func() (*ansdb.DB, error)) (s sensor.Sensors, err error) {
	if s.Root, err = sensor.OpenRoot(a.workRoot); err != nil {
		return s, err
	} else if s.Dir, err = a.dir(); err != nil {
		return s, err
	}
	s.DB, err = open()
	return s, err
}

type sensorCommand struct{ senseFlags }

func (*sensorCommand) Help() string {
	return `It runs each executable file in WORK_ROOT/sensors, records the signals that they print as JSON, and reports pain, fatigue, the mode, the inbox and token figures. A script that hangs or fails becomes a warning. It prints JSON when piped.

Example:

	ansdb sensor finch --work-root ~/ops`
}

func (c *sensorCommand) Run(a *app) error {
	q, err := c.question(a)
	if err != nil {
		return err
	}
	sensors, err := a.sensors(a.create)
	if err != nil {
		return err
	}
	state, reading, err := sensors.Sense(a.ctx, q)
	if err != nil {
		return err
	}
	return a.respond(statusOK, struct {
		Agent string        `json:"agent"`
		State *sensor.State `json:"sensor_state"`
	}{state.Agent, state}, func(style render.Style) error { return sensor.Print(os.Stdout, state, reading, style) })
}
