package main

import (
	"cmp"
	"os"
	"slices"

	"github.com/ansdb/ansdb/internal/keep/configure"
	"github.com/ansdb/ansdb/internal/keep/redact"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/render"
)

type configCommands struct {
	Get   configGetCommand   `cmd:"" help:"Print one setting."`
	Set   configSetCommand   `cmd:"" help:"Change a setting, from now on."`
	Unset configUnsetCommand `cmd:"" help:"Give a setting its default again."`
	List  configListCommand  `cmd:"" help:"List every setting."`
	Load  configLoadCommand  `cmd:"" help:"Set the keys in a YAML file."`
}

type configMoment struct {
	At string `placeholder:"TIME" help:"The moment (default: now)."`
}

func (c *configMoment) settings(a *app) ([]settings.Setting, error) {
	at, err := a.moment("--at", c.At)
	if err != nil {
		return nil, err
	}
	view, err := a.view()
	if err != nil {
		return nil, err
	}
	_, list, err := settings.Read(view, view.Head().Seq, cmp.Or(at, view.Now()))
	return list, err
}

type configGetCommand struct {
	Key string `arg:"" help:"The setting."`
	configMoment
}

func (*configGetCommand) Help() string {
	return `Example:

	ansdb config get ans.hybridization.mode --at yesterday`
}

func (c *configGetCommand) Run(a *app) error {
	if err := settings.Unknown(c.Key); err != nil {
		return usageError{err}
	}
	list, err := c.settings(a)
	if err != nil {
		return err
	}
	setting := list[slices.IndexFunc(list, func(s settings.Setting) bool { return s.Key == c.Key })]
	if a.json {
		return render.Object(os.Stdout, setting)
	}
	return render.Value(os.Stdout, setting.Value)
}

type configListCommand struct{ configMoment }

func (*configListCommand) Help() string {
	return `A setting's seq is the event that set it. One with none has its default.

Example:

	ansdb config list`
}

func (c *configListCommand) Run(a *app) error {
	list, err := c.settings(a)
	if err != nil {
		return err
	} else if a.json {
		return render.Object(os.Stdout, list)
	}
	return configure.Print(os.Stdout, list, styleOf(os.Stdout))
}

func (a *app) applySettings(changes []configure.Change) error {
	db, err := a.create()
	if err != nil {
		return err
	}
	if err := configure.Apply(a.ctx, db, changes); err != nil {
		return err
	}
	dir, err := a.dir()
	if err == nil {
		_, err = redact.Note(a.ctx, db, dir)
	}
	return err
}

func (a *app) set(key string, value rawjson.Value) error {
	change, err := configure.Check(key, value)
	if err != nil {
		return usageError{err}
	}
	changes := []configure.Change{change}
	if err := a.applySettings(changes); err != nil {
		return err
	}
	change = changes[0]
	if change.Seq == 0 {
		return a.print(change, "%s was already %s", key, change.Value)
	}
	return a.print(change, "%s is %s, from seq %d on", key, change.Value, change.Seq)
}

type configSetCommand struct {
	Key   string `arg:"" help:"The setting."`
	Value string `arg:"" help:"Its value. A list has commas between its items."`
}

func (*configSetCommand) Help() string {
	return `A setting is an event, so an answer about the past keeps the settings of its time.

Example:

	ansdb config set ans.hybridization.mode slow_bias`
}

func (c *configSetCommand) Run(a *app) error { return a.set(c.Key, rawjson.Quote(c.Value)) }

type configUnsetCommand struct {
	Key string `arg:"" help:"The setting."`
}

func (*configUnsetCommand) Help() string {
	return `Example:

	ansdb config unset ans.slow_think.current_direction`
}

func (c *configUnsetCommand) Run(a *app) error { return a.set(c.Key, rawjson.Value("null")) }

type configLoadCommand struct {
	File string `arg:"" help:"YAML, with nested or dotted keys."`
}

func (*configLoadCommand) Help() string {
	return `If any key or value is bad, none is set. Keys that the file doesn't name stay as they are.

Example:

	ansdb config load config/ans.yaml`
}

func (c *configLoadCommand) Run(a *app) error {
	changes, err := configure.Load(c.File)
	if err == nil {
		err = a.applySettings(changes)
	}
	if err != nil {
		return err
	}
	total := len(changes)
	changes = slices.DeleteFunc(append([]configure.Change{}, changes...), func(c configure.Change) bool { return c.Seq == 0 })
	return a.print(struct {
		Changed   []configure.Change `json:"changed"`
		Unchanged int                `json:"unchanged"`
	}{changes, total - len(changes)}, "changed %d of the file's %s", len(changes), render.Count(total, "setting"))
}
