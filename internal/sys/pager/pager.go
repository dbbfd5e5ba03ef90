// Package pager sends long output through the user's pager.
package pager

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
)

// backlog is how many writes may wait for the pager. It lets a command finish with a store, and
// close it, while a person is still on the first screen.
const backlog = 4096

// Pager is a running pager's input.
type Pager struct {
	command *exec.Cmd
	chunks  chan []byte
	// gone is closed once the pager takes no more.
	gone chan struct{}
	// interrupts swallows Ctrl-C, which is meant for the pager. Were this process to end first,
	// the shell and the pager would share the terminal.
	interrupts chan os.Signal
}

// Start runs $PAGER, or else less, on a terminal. It returns nil if $PAGER is empty, or if it is
// unset and there is no less.
func Start(terminal *os.File) (*Pager, error) {
	line, chosen := os.LookupEnv("PAGER")
	if !chosen {
		line = "less"
	}
	words := strings.Fields(line)
	if strings.ContainsAny(line, `|&;<>$"'=~`) {
		words = []string{"sh", "-c", line}
	}
	if len(words) == 0 {
		return nil, nil
	}
	command := exec.Command(words[0], words[1:]...)
	if command.Err != nil && !chosen {
		return nil, nil
	}
	command.Stdout, command.Stderr = terminal, os.Stderr
	// As under git, less shows colours, and leaves at once if one screen is enough.
	if _, set := os.LookupEnv("LESS"); !set {
		command.Env = append(os.Environ(), "LESS=FRX")
	}
	if words[0] == "less" {
		command.Args = append(command.Args, "-R")
	}
	input, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("$PAGER did not start: %w", err)
	}
	p := &Pager{command, make(chan []byte, backlog), make(chan struct{}), make(chan os.Signal, 1)}
	signal.Notify(p.interrupts, os.Interrupt)
	go p.feed(input)
	return p, nil
}

func (p *Pager) feed(input io.WriteCloser) {
	defer close(p.gone)
	for chunk := range p.chunks {
		if _, err := input.Write(chunk); err != nil {
			break
		}
	}
	_ = input.Close() // The pager may have closed its end.
}

// Write implements io.Writer. Once the pager has been quit, it fails as a closed pipe does.
func (p *Pager) Write(chunk []byte) (int, error) {
	select {
	case p.chunks <- bytes.Clone(chunk):
		return len(chunk), nil
	case <-p.gone:
		return 0, syscall.EPIPE
	}
}

// Close waits until the person quits the pager.
func (p *Pager) Close() error {
	defer signal.Stop(p.interrupts)
	close(p.chunks)
	<-p.gone
	err := p.command.Wait()
	// A pager that a signal ended, as Ctrl-C does, has not failed.
	if exit, ok := errors.AsType[*exec.ExitError](err); err == nil || ok && !exit.Exited() {
		return nil
	}
	return fmt.Errorf("the pager failed: %w", err)
}
