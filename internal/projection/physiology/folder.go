package physiology

import (
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// lastingShell is where a shell that keeps its folder from call to call began, and where it is.
type lastingShell struct {
	// Both are "." until they are known.
	Home, Folder string
}

func (sh *lastingShell) hasStrayed() bool { return sh.Folder != sh.Home }

func (s *State) noteHome(step *trail.Step) error {
	body, err := s.pairs.Reader.Body(step.Seq)
	home := body.Get("cwd").Text()
	if home != "" && s.shell.Home == "." {
		s.shell.Home = shell.Resolve("", home)
		s.shell.Folder = shell.Resolve(home, s.shell.Folder)
	}
	return err
}

// follow moves the shell, unless the call's cd may be what failed.
func (sh *lastingShell) follow(e *Ended) {
	if e.movesShell() && (e.Outcome != outcome.Failed || !outcome.ReadError(e.Output).MissesPath) {
		sh.Folder = shell.Resolve(sh.Folder, trail.LastingFolder(e.acts))
	}
}
