// Package git reads commits from a checkout, with the git program.
//
// It runs only plumbing commands, as argument lists, and takes files as they are stored. So no
// pager, external diff, textconv or filter that the checkout configures is ever started.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Repo is a checkout.
type Repo struct {
	// Root is its top folder, with forward slashes.
	Root string
}

// Open returns the checkout that a folder is in.
func Open(ctx context.Context, folder string) (*Repo, error) {
	root, err := (&Repo{folder}).run(ctx, "rev-parse", "--show-toplevel")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not installed, or is not on the PATH")
	} else if err != nil {
		return nil, fmt.Errorf("this folder is not in a git checkout (%w)", err)
	}
	return &Repo{root}, nil
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-pager", "--no-replace-objects", "-C", r.Root}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	return cmd
}

// run returns a command's output, without its last newline.
func (r *Repo) run(ctx context.Context, args ...string) (string, error) {
	output, err := r.command(ctx, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		said, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		err = fmt.Errorf("git: %s", bytes.TrimPrefix(said, []byte("fatal: ")))
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

// fields splits the output of a command that was given -z.
func fields(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Worktrees returns the top folder of each of the repository's working trees, the main one first.
func (r *Repo) Worktrees(ctx context.Context) (roots []string, err error) {
	list, err := r.run(ctx, "worktree", "list", "--porcelain")
	for line := range strings.Lines(list) {
		if root, found := strings.CutPrefix(line, "worktree "); found {
			roots = append(roots, strings.TrimSuffix(root, "\n"))
		}
	}
	return roots, err
}

// Files returns the path of each file in a commit.
func (r *Repo) Files(ctx context.Context, commit string) ([]string, error) {
	list, err := r.run(ctx, "ls-tree", "-r", "-z", "--name-only", commit)
	return fields(list), err
}

// IsUnrelated reports whether a folder is the top of a checkout that shares no history with this
// one. In doubt, as with a shallow clone, it reports false.
func (r *Repo) IsUnrelated(ctx context.Context, folder string) bool {
	if _, err := os.Stat(filepath.Join(folder, ".git")); err != nil {
		return false
	}
	own, others := r.firstCommits(ctx), (&Repo{folder}).firstCommits(ctx)
	return len(own) > 0 && len(others) > 0 && !slices.ContainsFunc(own, func(hash string) bool { return slices.Contains(others, hash) })
}

// firstCommits returns the commits that have no parent, or none if they can't be known.
func (r *Repo) firstCommits(ctx context.Context) []string {
	shallow, err := r.run(ctx, "rev-parse", "--is-shallow-repository")
	if err != nil || shallow != "false" {
		return nil
	}
	list, _ := r.run(ctx, "rev-list", "--max-parents=0", "--all") // A failure lists none.
	return strings.Fields(list)
}
