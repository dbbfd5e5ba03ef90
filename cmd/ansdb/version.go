package main

import (
	"fmt"

	"github.com/ansdb/ansdb/internal/sys/version"
)

type versionCommand struct{}

func (versionCommand) Help() string {
	return `ansdb --version does the same.

Example:

	ansdb version --json`
}

func (versionCommand) Run(a *app) error {
	v, commit := version.Get(), ""
	if v.Commit != "" {
		commit = fmt.Sprintf("commit %.12s, ", v.Commit)
	}
	return a.print(v, "ansdb %s (%s%s, %s, store format %d)", v.Version, commit, v.GoVersion, v.Platform, v.StoreFormat)
}
