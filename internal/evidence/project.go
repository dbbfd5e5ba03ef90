package evidence

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/sys/git"
)

// A session may have worked in a worktree that is gone, or on another machine. So a recorded
// path is taken to be a root followed by the file's path in the commit, and the question is
// whether that root was a checkout of this project.

// project knows which folders are this repository's.
type project struct {
	repo      *git.Repo
	worktrees []string
	// present has the files at HEAD, since a session may have written those of later commits too.
	present []string
	// unrelated caches [git.Repo.IsUnrelated].
	unrelated map[string]bool
}

func openProject(ctx context.Context, repo *git.Repo) (*project, error) {
	worktrees, err := repo.Worktrees(ctx)
	p := &project{repo: repo, unrelated: map[string]bool{}}
	for _, root := range append(worktrees, repo.Root) {
		p.worktrees = append(p.worktrees, files.Clean(root))
	}
	p.present, _ = repo.Files(ctx, "HEAD") // It fails on a branch that has no commit yet.
	return p, err
}

// rootOf returns what comes before a file's path in a recorded one. It is "" for a relative path.
func rootOf(recorded, file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(recorded, file), "/")
}

// isOwn reports whether a folder is one of the repository's working trees, perhaps through a link.
func (p *project) isOwn(root string) bool {
	if !filepath.IsAbs(root) {
		return false
	}
	target, err := filepath.EvalSymlinks(root)
	return slices.Contains(p.worktrees, root) || err == nil && slices.Contains(p.worktrees, files.Clean(target))
}

// holds reports whether a folder is in one of the working trees.
func (p *project) holds(folder string) bool {
	return slices.ContainsFunc(p.worktrees, func(root string) bool { return strings.HasPrefix(folder+"/", root+"/") })
}

// hasName reports whether a folder is named as one of the working trees is.
func (p *project) hasName(root string) bool {
	return slices.ContainsFunc(p.worktrees, func(own string) bool { return path.Base(own) == path.Base(root) })
}

func (p *project) isUnrelated(ctx context.Context, root string) bool {
	unrelated, known := p.unrelated[root]
	if !known {
		unrelated = filepath.IsAbs(root) && p.repo.IsUnrelated(ctx, root)
		p.unrelated[root] = unrelated
	}
	return unrelated
}

// tree has the paths of a commit's files, of those that it deleted or renamed, and of those at HEAD.
type tree map[string]bool

// hasLonger reports whether a recorded path is better explained as another of the tree's files,
// as /app/docs/README.md is by docs/README.md rather than by README.md.
func (t tree) hasLonger(recorded, file string) bool {
	for rest, more := recorded, true; more && len(rest) > len(file); {
		if t[rest] {
			return true
		}
		_, rest, more = strings.Cut(rest, "/")
	}
	return false
}

// fits reports whether most of the files that a family used under a root, up to a time in
// microseconds, are in the tree. Files that it went on to delete were scratch.
func (t tree) fits(f *family, root string, before int64) bool {
	inTree := map[string]bool{}
	for _, u := range f.uses {
		file, inside := files.Within(root, u.Path)
		switch {
		case !inside || u.Action == touch.Disturb || u.Time.UnixMicro() >= before:
		case !t[file] && (u.Action == touch.Delete || u.Action == touch.Rename):
			delete(inTree, file)
		default:
			inTree[file] = t[file]
		}
	}
	known := 0
	for _, isThere := range inTree {
		if isThere {
			known++
		}
	}
	return 2*known > len(inTree)
}
