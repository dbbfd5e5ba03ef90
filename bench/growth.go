package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	// growthFactor is how many times the smaller store's size the larger has.
	growthFactor = 10
	// growthLimit is how many times its cost a command may take there. It leaves room for sorting and for noise.
	growthLimit = 15
)

// dailyCommands returns the commands in the order in which they are run. The first makes the
// store, and the first search makes its index.
func dailyCommands(l *logs) [][]string {
	return [][]string{
		{"import", "logs"},
		{"verify"},
		{"sessions"},
		{"show"},
		{"search", "limit"},
		{"knew", "claude-code"},
		{"witness", "claims"},
		{"pain", "status", "claude-code"},
		{"physiology", "status", "claude-code"},
		{"file", "/src/pkg0/file0.go"},
		{"diff", l.session},
		{"blame", filepath.Base(l.notes)},
		{"context"},
		{"cost"},
		{"fixes"},
		{"report", "--session", l.session, "--output", "report.html"},
		{"query", "SELECT tool, outcome, count(*) FROM tool_calls GROUP BY 1, 2"},
		{"query", "SELECT max(lesions) FROM pain FOR VALID_TIME ALL"},
		{"query", "SELECT count(*) FROM lesions FOR VALID_TIME ALL"},
	}
}

// usage is what a whole process took. The peak is known only on Linux.
type usage struct {
	command                 string
	milliseconds, megabytes float64
}

// growth runs each daily command once on a store of each shape, and once on a larger one.
func (b *bench) growth() error {
	binary, err := b.binary()
	if err != nil {
		return err
	}
	for _, s := range shapes {
		small, err := b.runDaily(binary, s, s.small)
		if err != nil {
			return err
		}
		large, err := b.runDaily(binary, s, s.small*growthFactor)
		if err != nil {
			return err
		}
		b.corpus = fmt.Sprintf("%d synthetic %s, against %d", s.small*growthFactor, s.units, s.small)
		for i, u := range large {
			b.add(grown(u.command, "CPU ms", small[i].milliseconds, u.milliseconds))
			if small[i].megabytes > 0 {
				b.add(grown(u.command, "peak MB", small[i].megabytes, u.megabytes))
			}
		}
	}
	return nil
}

func grown(command, unit string, small, large float64) result {
	return result{
		Measure: fmt.Sprintf("%s, from %s", command, figure(small)), Unit: unit, Ansdb: large,
		Ratio: large / small, Target: fmt.Sprint("at most ", growthLimit, "×"), Met: new(large <= growthLimit*small),
	}
}

func (b *bench) runDaily(binary string, s shape, n int) ([]usage, error) {
	dir := filepath.Join(b.dir, fmt.Sprint(n, " ", s.units))
	l, err := writeShape(s, n, dir)
	if err != nil {
		return nil, err
	}
	var each []usage
	for _, args := range dailyCommands(l) {
		command := exec.CommandContext(context.Background(), binary, append(args, "--human", "--dir", "store")...)
		command.Dir, command.Env = dir, append(os.Environ(), "ANSDB_NO_SERVE=1")
		u, err := usageOf(command)
		if err != nil {
			return nil, fmt.Errorf("on %d %s: %w", n, s.units, err)
		}
		u.command = args[0]
		if args[0] != "report" {
			u.command = strings.Join(args, " ")
		}
		each = append(each, u)
	}
	return each, os.RemoveAll(dir)
}

// usageOf runs a command, and discards what it prints. Its peak is polled often, since many
// take only a few milliseconds.
func usageOf(command *exec.Cmd) (usage, error) {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	peak, err := runWatched(command, 2*time.Millisecond)
	if err != nil {
		return usage{}, fmt.Errorf("%s: %w: %s", command, err, &complaints)
	}
	return usage{milliseconds: 1e3 * cpuSeconds(command), megabytes: peak}, nil
}
