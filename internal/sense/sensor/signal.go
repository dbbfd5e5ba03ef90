package sensor

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/projections/kind"
)

// The limits on what one script prints. A signal stays in its agent's state for good.
const (
	maxSignals   = 256
	maxNameBytes = 200
	maxNesting   = 32
)

// healthPrefix starts the name of the signal that says whether a script works.
const healthPrefix = "sensor:"

var levels = map[string]string{"ok": "ok", "warn": "warn", "warning": "warn", "critical": "critical", "crit": "critical"}

// signal is one reading.
type signal struct {
	name, level, detail string
	value               rawjson.Value
}

func (s signal) entry(agent, script string) ansdb.Entry {
	body := rawjson.Builder{}.Text("name", s.name).Raw("value", s.value).Text("level", s.level).Text("detail", s.detail).Text("sensor", script)
	return ansdb.Entry{Kind: kind.Signal, Agent: agent, Body: []byte(body.Done())}
}

// parseSignals reads a script's output. It returns the first mistake together with
// every signal that it could read, since one of those may be critical.
func parseSignals(output []byte) ([]signal, error) {
	in, err := textio.Decode(bytes.NewReader(output))
	if err != nil {
		return nil, err
	}
	var p signalParser
	text, err := io.ReadAll(io.LimitReader(in, 2*int64(len(output))))
	p.fail(err)
	for text = bytes.TrimSpace(text); len(text) > 0; text = bytes.TrimSpace(text) {
		first, rest, _ := rawjson.Cut(text)
		value, err := rawjson.Clean(first, maxNesting)
		if err == nil && (value.Kind() == rawjson.Object || value.Kind() == rawjson.Array) {
			p.read(value)
		} else {
			var line []byte
			line, rest, _ = bytes.Cut(text, []byte("\n"))
			p.fail(fmt.Errorf("it printed %.60q, which is no JSON object or array", line))
			// Each further try could scan all that is left.
			p.skipped++
			if p.skipped > maxSignals {
				break
			}
		}
		text = rest
	}
	return p.signals, p.err
}

type signalParser struct {
	signals []signal
	skipped int
	err     error
}

func (p *signalParser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *signalParser) read(v rawjson.Value) {
	switch list := v.Get("signals"); {
	case v.Kind() == rawjson.Array:
		for _, item := range v.Elements() {
			p.read(item)
		}
	case v.Kind() != rawjson.Object:
		p.fail(fmt.Errorf("a signal must be an object, not %.60s", string(v)))
	case list.Kind() == rawjson.Array || list.Kind() == rawjson.Object:
		p.read(list)
	case v.Get("name") != nil || isReading(v):
		p.addReading(v.Get("name").Text(), v)
	default:
		for name, value := range v.Members() {
			if isReading(value) {
				p.addReading(string(name), value)
			} else {
				p.add(signal{name: string(name), value: value, level: levels[strings.ToLower(value.Text())]})
			}
		}
	}
}

func isReading(v rawjson.Value) bool {
	return v.Kind() == rawjson.Object && (v.Get("level") != nil || v.Get("value") != nil)
}

func (p *signalParser) addReading(name string, v rawjson.Value) {
	given := v.Get("level")
	level, known := levels[strings.ToLower(given.Text())]
	if given.Given() && !known {
		p.fail(fmt.Errorf("the level of %.60q is %.30s, not ok, warn or critical", name, string(given)))
		return
	}
	p.add(signal{name, level, v.Get("detail").Display(), v.Get("value")})
}

func (p *signalParser) add(s signal) {
	switch {
	case strings.TrimSpace(s.name) == "":
		p.fail(errors.New("a signal has no name"))
	case len(s.name) > maxNameBytes:
		p.fail(fmt.Errorf("a signal's name is over the limit of %d bytes", maxNameBytes))
	case strings.HasPrefix(s.name, healthPrefix):
		p.fail(fmt.Errorf("names that start with %q are kept for the scripts' own health", healthPrefix))
	case len(p.signals) == maxSignals:
		p.fail(fmt.Errorf("it printed more than the limit of %d signals", maxSignals))
	default:
		p.signals = append(p.signals, s)
	}
}
