package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// binary builds ansdb as it is released.
func (b *bench) binary() (string, error) {
	binary := filepath.Join(b.dir, "ansdb")
	build := exec.CommandContext(context.Background(), "go", "build", "-o", b.dir, "./cmd/ansdb", "./cmd/ansdb-hook")
	build.Dir, build.Env, build.Stderr = "..", append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return "", fmt.Errorf("building ansdb: %w", err)
	}
	return binary, nil
}

// commandLine measures the commands that go through a whole store, a process for each.
func (b *bench) commandLine() error {
	logs := filepath.Join(b.dir, "logs")
	binary, err := b.binary()
	if err = errors.Join(err, os.Mkdir(logs, 0o700)); err != nil {
		return err
	}
	size, err := writeTranscripts(logs, b.events)
	if err != nil {
		return err
	}
	var seconds, peaks [5][]float64
	var events float64
	for range b.rounds {
		dir := filepath.Join(b.dir, "imported")
		for i, args := range [][]string{{"import", logs}, {"verify"}, {"replay"}, {"verify", "--deep"}, {"import", logs}} {
			elapsed, peak, err := timeProcess(binary, append(args, "--dir", dir)...)
			if err != nil {
				return err
			}
			seconds[i], peaks[i] = append(seconds[i], elapsed), append(peaks[i], peak)
		}
		if events, err = countEvents(binary, dir); err != nil {
			return err
		} else if err := os.RemoveAll(dir); err != nil {
			return err
		}
	}
	b.add(result{Measure: "import of transcripts", Unit: "MB/s", Ansdb: float64(size) / 1e6 / median(seconds[0])}.atLeast(100))
	b.add(result{Measure: "import of unchanged transcripts", Unit: "ms", Ansdb: 1000 * median(seconds[4])}.under(1000))
	b.add(result{Measure: "replay", Unit: "events/s", Ansdb: events / median(seconds[2])}.atLeast(150_000))
	for i, name := range []string{"import", "verify", "replay", "verify --deep"} {
		if peak := median(peaks[i]); peak > 0 {
			b.add(result{Measure: "peak memory of ansdb " + name, Unit: "MB", Ansdb: peak}.under(300))
		}
	}
	return b.replayLongSessions(binary)
}

// replayLongSessions replays the corpus, in which many sessions are long enough for
// snapshots of the folds. Those of the transcripts are not.
func (b *bench) replayLongSessions(binary string) error {
	dir := filepath.Join(b.dir, "long")
	if err := load(openers[0], dir, newGenerator(1).batches(b.events)); err != nil {
		return err
	}
	seconds, err := race(b.rounds, func() error {
		_, _, err := timeProcess(binary, "replay", "--dir", dir)
		return err
	})
	if err != nil {
		return err
	}
	b.add(result{Measure: "replay, with long sessions", Unit: "events/s", Ansdb: float64(b.events) / seconds[0]}.atLeast(150_000))
	return nil
}

func countEvents(binary, dir string) (float64, error) {
	output, err := exec.CommandContext(context.Background(), binary, "verify", "--json", "--dir", dir).Output()
	if err != nil {
		return 0, fmt.Errorf("ansdb verify: %w", err)
	}
	var verdict struct{ Events float64 }
	err = json.Unmarshal(output, &verdict)
	return verdict.Events, err
}

// timeProcess returns a command's seconds, and its peak as runWatched does.
func timeProcess(binary string, args ...string) (seconds, peak float64, err error) {
	var output bytes.Buffer
	command := exec.CommandContext(context.Background(), binary, args...)
	command.Stdout, command.Stderr = &output, &output
	started := time.Now()
	peak, err = runWatched(command, 10*time.Millisecond)
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", command, err, &output)
	}
	return time.Since(started).Seconds(), peak, err
}

// runWatched runs a command, and on Linux returns its peak resident megabytes. That is
// polled, since the figure from wait4 starts at the parent's own.
func runWatched(command *exec.Cmd, every time.Duration) (peak float64, err error) {
	if err := command.Start(); err != nil {
		return 0, err
	}
	done := make(chan error)
	go func() { done <- command.Wait() }()
	for poll := time.NewTicker(every); ; {
		select {
		case <-poll.C:
			peak = max(peak, highWaterMark(command.Process.Pid))
		case err := <-done:
			return peak, err
		}
	}
}

// cpuSeconds is for a command that has ended.
func cpuSeconds(command *exec.Cmd) float64 {
	return (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
}

func highWaterMark(pid int) (megabytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	for lines := bufio.NewScanner(bytes.NewReader(status)); lines.Scan(); {
		if fields := strings.Fields(lines.Text()); len(fields) == 3 && fields[0] == "VmHWM:" {
			kibibytes, _ := strconv.ParseFloat(fields[1], 64)
			return kibibytes * 1024 / 1e6
		}
	}
	return 0
}
