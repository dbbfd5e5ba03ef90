package sessions

import (
	"path"
	"regexp"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// Project is where a session worked.
type Project struct {
	// Folder is the one that the session began in, or "".
	Folder string
	// InRepository says that its log names a git branch.
	InRepository bool
}

// ProjectOf returns a session's project. A subagent that names no folder has its parent's.
func ProjectOf(r *trail.Reader, session trail.Info) (Project, error) {
	state, err := trail.StateOf[*fold](r, snapshots, session)
	if err != nil {
		return Project{}, err
	}
	top, _, isSubagent := strings.Cut(session.Session, "/")
	if state.folder != "" || !isSubagent {
		// Outside a repository, Claude Code gives HEAD for the branch.
		return Project{state.folder, state.branch != "" && state.branch != "HEAD"}, nil
	}
	parent, err := r.Find(session.Agent, top)
	if err != nil {
		return Project{}, err
	}
	return ProjectOf(r, parent)
}

// Name returns the project as the sessions table names it.
func (p Project) Name() string { return projectOf(p.Folder) }

// commonFolder matches the folders in which work on anything may begin.
var commonFolder = regexp.MustCompile(`(?i)^(?:[a-z]:)?(?:|/root|(?:/private|/var)?/tmp|/(?:home|users)(?:/[^/]+(?:/desktop|/documents|/downloads)?)?)/?$`)

// Root returns the folder that tells the project from all others, or "" if none does.
// That of a worktree is the repository's.
func (p Project) Root() string {
	root := path.Clean(worktree.ReplaceAllString(files.Clean(p.Folder), "/"))
	if !shell.IsAbs(root) || commonFolder.MatchString(root) {
		return ""
	}
	return root
}

// Is reports whether two projects are known to be one: they have one root, or one is a
// repository that holds the other. Sharing a name is not enough.
func (p Project) Is(other Project) bool {
	own, others := p.Root(), other.Root()
	if own == "" || others == "" {
		return false
	}
	return own == others || p.InRepository && strings.HasPrefix(others, own+"/") || other.InRepository && strings.HasPrefix(own, others+"/")
}
