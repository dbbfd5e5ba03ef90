package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/live/hook"
	"github.com/ansdb/ansdb/internal/live/telemetry"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/when"
)

type serveCommand struct {
	Idle      string `placeholder:"DURATION" help:"End after this long without a request, such as 5m (default: never)."`
	OTLP      string `name:"otlp" placeholder:"ADDR" help:"Also receive OpenTelemetry's traces and logs over HTTP at this address, such as 127.0.0.1:4318."`
	TokenFile string `placeholder:"FILE" help:"Take only telemetry that has the bearer token in this file. An address that isn't loopback needs one."`
	// Background is for the hook, whose owner must be the only one, and never create a store.
	Background bool `hidden:""`
}

func (*serveCommand) Help() string {
	return `Any command that has the store open serves the others, over a Unix socket that only you can reach. This one does that, answers hooks, and keeps the indexes up to date. It ends at Ctrl-C, when the store's folder is deleted, or when a newer release takes over.

Example:

	ansdb serve --idle 5m &
	ansdb serve --otlp 127.0.0.1:4318`
}

func (c *serveCommand) Run(a *app) error {
	var idle time.Duration
	if c.Idle != "" && c.Idle != "0" {
		micros, err := when.ParseSpan(c.Idle)
		if err != nil || micros < 0 {
			return usageError{fmt.Errorf("--idle %.40q is not a length of time, such as 30s or 5m", c.Idle)}
		}
		const century = 100 * 365 * 24 * time.Hour
		idle = time.Duration(min(micros, century.Microseconds())) * time.Microsecond
	}
	dir, err := a.dir()
	if err != nil {
		return err
	}
	if c.Background {
		return serveInBackground(a, dir, idle)
	}
	receiver, err := c.listen(idle)
	if err != nil {
		return err
	}
	db, err := a.create()
	if err != nil {
		return err
	}
	var services []func(context.Context) error
	started := serving{Dir: dir, PID: os.Getpid()}
	if receiver != nil {
		started.OTLP = receiver.URL()
		services = append(services, func(ctx context.Context) error { return receiver.Serve(ctx, db, warn) })
	}
	if err := started.print(a); err != nil {
		return err
	}
	services = append(services, func(ctx context.Context) error {
		// A background owner may have the hooks for now.
		if owner := hook.Claim(ctx, dir, time.Second); owner != nil {
			if err := errors.Join(owner.Serve(ctx, db, warn), owner.Release()); err != nil {
				warn("hooks are not answered here: " + err.Error())
			}
		}
		<-ctx.Done()
		return nil
	})
	return serve(a, db, idle, services...)
}

// listen takes the port for telemetry. It returns nil without --otlp.
func (c *serveCommand) listen(idle time.Duration) (*telemetry.Server, error) {
	switch {
	case c.OTLP == "" && c.TokenFile != "":
		return nil, usageError{errors.New("--token-file needs --otlp")}
	case c.OTLP == "":
		return nil, nil
	case idle > 0:
		return nil, usageError{errors.New("--idle can't go with --otlp, since telemetry that is sent afterwards would be lost")}
	}
	endpoint, err := telemetry.NewEndpoint(c.OTLP, c.TokenFile)
	if err != nil {
		return nil, usageError{err}
	}
	return endpoint.Listen()
}

// serving is what a server says once it is ready.
type serving struct {
	Dir  string `json:"dir"`
	PID  int    `json:"pid"`
	OTLP string `json:"otlp,omitempty"`
}

func (s serving) print(a *app) error {
	if a.json {
		return render.Object(os.Stdout, s)
	}
	fmt.Fprintln(os.Stderr, "serving", render.Safe(s.Dir))
	if s.OTLP != "" {
		fmt.Fprintln(os.Stderr, "receiving OTLP at", s.OTLP)
	}
	return nil
}

func serveInBackground(a *app, dir string, idle time.Duration) error {
	// A hook that is only looking holds the lock for a moment.
	briefly, stop := context.WithTimeout(a.ctx, 100*time.Millisecond)
	defer stop()
	owner := hook.Claim(briefly, dir, 5*time.Millisecond)
	if owner == nil {
		return nil
	}
	defer func() { _ = owner.Release() }() // The process is ending, which releases it anyway.
	db, err := a.open()
	if err != nil {
		return err
	}
	return serve(a, db, idle, func(ctx context.Context) error { return owner.Serve(ctx, db, warn) })
}

// serve runs the store's server and some services beside it, until any of them returns.
func serve(a *app, db *ansdb.DB, idle time.Duration, services ...func(context.Context) error) error {
	limitMemory()
	ctx, stop := context.WithCancel(a.ctx)
	defer stop()
	var group errgroup.Group
	for _, service := range append(services, func(ctx context.Context) error { return db.Serve(ctx, idle) }) {
		group.Go(func() error {
			defer stop()
			return service(ctx)
		})
	}
	return group.Wait()
}
