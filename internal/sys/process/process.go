// Package process runs an operator's program under a time limit, with bounded
// output, and then ends whatever it started.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	// MaxOutput is the most standard output that is kept. A program that prints more is ended.
	MaxOutput = 1 << 20
	// maxComplaint is how much of the end of standard error is kept.
	maxComplaint = 2048
	// drain is how long a pipe may stay open once the group is dead, which only
	// a process that left the group can cause.
	drain = 500 * time.Millisecond
)

// Job is a program to run.
type Job struct {
	// Command is not yet started. Run sets its standard streams.
	Command *exec.Cmd
	// Env is added to this process's environment.
	Env     []string
	Input   string
	Timeout time.Duration
	// Discard drops standard output, however long it is.
	Discard bool
	// Transcript, if set, gets both standard streams as they come, and Run returns neither.
	Transcript io.Writer
}

// Run returns what the job printed, also if it failed. An error ends with the last
// line of its standard error. The job's process group is dead when Run returns.
func (j Job) Run(ctx context.Context) (output []byte, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, j.Timeout, fmt.Errorf("timed out after %s", j.Timeout))
	defer cancel()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)

	complaint := Tail{Limit: maxComplaint}
	var streams pipes
	cmd := j.Command
	cmd.Env = append(cmd.Environ(), j.Env...)
	cmd.Stdin = streams.feed(j.Input)
	// What can't be read of standard error only makes the message shorter.
	cmd.Stderr = streams.collect(func(r io.Reader) { _, _ = io.Copy(cmp.Or[io.Writer](j.Transcript, &complaint), r) })
	if j.Transcript != nil {
		cmd.Stdout = cmd.Stderr
	} else if !j.Discard {
		cmd.Stdout = streams.collect(func(r io.Reader) {
			output, _ = io.ReadAll(io.LimitReader(r, MaxOutput+1))
			if len(output) > MaxOutput {
				abort(errFlood)
			}
		})
	}
	if err = streams.err; err == nil {
		err = supervise(ctx, cmd)
	}
	streams.finish()
	if len(output) > MaxOutput {
		return nil, errFlood
	} else if last := complaint.lastLine(); err != nil && last != "" {
		err = fmt.Errorf("%w: %.200s", err, last)
	}
	return output, err
}

var errFlood = errors.New("it printed more than the limit of 1 MiB")

func supervise(ctx context.Context, cmd *exec.Cmd) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	killGroup, err := start(cmd)
	if err != nil {
		return err
	}
	exited := make(chan struct{})
	var waitErr error
	go func() { waitErr = cmd.Wait(); close(exited) }()
	select {
	case <-exited:
		killGroup()
		return waitErr
	case <-ctx.Done():
		killGroup()
	}
	// A process that is stuck in the kernel can't be reaped, and must not hold us.
	select {
	case <-exited:
	case <-time.After(drain):
	}
	return context.Cause(ctx)
}

// pipes are made here because with its own, exec waits for every background child
// that inherited one.
type pipes struct {
	ours, theirs []*os.File
	busy         sync.WaitGroup
	err          error
}

func (p *pipes) feed(input string) *os.File {
	r, w, err := os.Pipe()
	if err != nil {
		p.err = err
		return nil
	}
	p.ours, p.theirs = append(p.ours, w), append(p.theirs, r)
	p.busy.Go(func() {
		// A program may exit without reading, and its exit code says how it went.
		_, _ = w.WriteString(input)
		_ = w.Close()
	})
	return r
}

func (p *pipes) collect(read func(io.Reader)) *os.File {
	r, w, err := os.Pipe()
	if err != nil {
		p.err = err
		return nil
	}
	p.ours, p.theirs = append(p.ours, r), append(p.theirs, w)
	p.busy.Go(func() { read(r) })
	return w
}

func (p *pipes) finish() {
	closeAll(p.theirs)
	giveUp := time.AfterFunc(drain, func() { closeAll(p.ours) })
	p.busy.Wait()
	giveUp.Stop()
	closeAll(p.ours)
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // It may be closed already, and a pipe has nothing to flush.
	}
}

// Tail keeps the last Limit bytes that are written to it.
type Tail struct {
	Limit int
	text  []byte
}

func (t *Tail) Write(text []byte) (int, error) {
	t.text = append(t.text, text...)
	t.text = t.text[max(len(t.text)-t.Limit, 0):]
	return len(text), nil
}

// String returns what is kept, as valid UTF-8.
func (t *Tail) String() string { return strings.ToValidUTF8(string(t.text), "\ufffd") }

func (t *Tail) lastLine() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.text), ""))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
