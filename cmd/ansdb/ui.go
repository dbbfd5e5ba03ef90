package main

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/pkg/browser"

	"github.com/ansdb/ansdb/internal/show/ui"
)

// usualPort lets a bookmark outlast the server.
const usualPort = 7717

type uiCommand struct {
	Port   *uint16 `placeholder:"N" help:"The port on 127.0.0.1, or 0 for any (default: 7717 if it is free)."`
	NoOpen bool    `help:"Open no browser."`
}

func (*uiCommand) Help() string {
	return `The page has every session as a conversation, what the agent knew at any moment, files as they were, claims, search and SQL. It follows sessions as they run, and changes nothing. Only the holder of the printed address can read it. It ends at Ctrl-C.

Example:

	ansdb ui --tz local`
}

func (c *uiCommand) Run(a *app) error {
	server, err := c.listen(a)
	if err != nil {
		return err
	}
	// The page follows a store that is still empty, such as one that is about to be set up.
	db, err := a.create()
	if err != nil {
		return err
	}
	started := struct {
		URL string `json:"url"`
	}{server.URL()}
	if err := a.print(started, "%s", started.URL); err != nil {
		return err
	}
	if isTerminal(os.Stderr) {
		fmt.Fprintln(os.Stderr, "Ctrl-C ends it.")
	}
	if !c.NoOpen {
		go openBrowser(server.LaunchURL())
	}
	return server.Serve(a.ctx, db)
}

func (c *uiCommand) listen(a *app) (*ui.Server, error) {
	if c.Port == nil {
		server, err := ui.Listen(a.ctx, usualPort, a.zone)
		if err == nil {
			return server, nil
		}
		return ui.Listen(a.ctx, 0, a.zone)
	}
	server, err := ui.Listen(a.ctx, *c.Port, a.zone)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("port %d is in use: --port 0 takes any that is free", *c.Port)
	}
	return server, err
}

func openBrowser(address string) {
	browser.Stdout = os.Stderr
	if err := browser.OpenURL(address); err != nil {
		warn("no browser opened, so open the address above yourself: " + err.Error())
	}
}
