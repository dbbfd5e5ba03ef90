package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MaxCommits is the most that a range may have.
const MaxCommits = 1000

// ErrRevision says that an argument names no commit and no range.
var ErrRevision = errors.New("unknown commit or range")

// Commit is one commit.
type Commit struct {
	Hash    string
	Parents []string
	// Subject is the first line of its message.
	Subject string
	// Authored survives a rebase or an amendment, and Committed doesn't. Both are whole seconds.
	Authored, Committed time.Time
	// Shallow says that the clone lacks its parents, so that its change is unknown.
	Shallow bool
}

// resolve returns the hash of the commit that a name means, or "".
func (r *Repo) resolve(ctx context.Context, name string) string {
	hash, err := r.run(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	if err != nil || strings.HasPrefix(hash, "^") {
		return ""
	}
	return hash
}

// Commits returns one commit, or those of a range such as main..HEAD, oldest first.
func (r *Repo) Commits(ctx context.Context, revision string) ([]Commit, error) {
	if strings.HasPrefix(revision, "-") {
		return nil, fmt.Errorf("%w: %q starts with a dash", ErrRevision, revision)
	}
	args := []string{"rev-list", "--parents", "--topo-order"}
	if strings.Contains(revision, "..") || strings.HasSuffix(revision, "^!") {
		args = append(args, "--max-count="+strconv.Itoa(MaxCommits+1), "--end-of-options", revision, "--")
	} else {
		hash := r.resolve(ctx, revision)
		if hash == "" {
			return nil, fmt.Errorf("%w: this checkout has no commit %q", ErrRevision, revision)
		}
		args = append(args, "--max-count=1", hash, "--")
	}
	list, err := r.run(ctx, args...)
	if err != nil {
		return nil, fmt.Errorf("%w: %q (%w). In a shallow clone, fetch more history", ErrRevision, revision, err)
	}
	lines := slices.Collect(strings.Lines(list))
	if len(lines) > MaxCommits {
		return nil, fmt.Errorf("%s has over %d commits: name a shorter range", revision, MaxCommits)
	}
	var commits []Commit
	for _, line := range slices.Backward(lines) {
		hashes := strings.Fields(line)
		object, err := r.run(ctx, "cat-file", "commit", hashes[0])
		if err != nil {
			return nil, err
		}
		commits = append(commits, parseCommit(hashes[0], hashes[1:], object))
	}
	return commits, nil
}

// parseCommit reads a commit's object. parents are those that the clone has.
func parseCommit(hash string, parents []string, object string) Commit {
	headers, message, _ := strings.Cut(object, "\n\n")
	c := Commit{Hash: hash, Parents: parents, Subject: SubjectOf(message)}
	for header := range strings.Lines(headers) {
		switch name, value, _ := strings.Cut(header, " "); name {
		case "parent":
			c.Shallow = len(parents) == 0
		case "author":
			c.Authored = timeIn(value)
		case "committer":
			c.Committed = timeIn(value)
		}
	}
	return c
}

// SubjectOf returns the first line of a commit's message.
func SubjectOf(message string) string {
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return strings.TrimSpace(subject)
}

// timeIn reads "NAME <ADDRESS> SECONDS ZONE". As in git, a malformed time is the start of 1970.
func timeIn(person string) time.Time {
	const endOf9999 = 253402300799
	digits, _, _ := strings.Cut(strings.TrimSpace(person[strings.LastIndexByte(person, '>')+1:]), " ")
	seconds, _ := strconv.ParseInt(digits, 10, 64)
	return time.Unix(min(max(seconds, 0), endOf9999), 0).UTC()
}

// mainBranches are the usual names of the main branch. A remote's comes first, as a local one may be behind.
var mainBranches = []string{"origin/HEAD", "origin/main", "origin/master", "main", "master"}

// BranchRange returns the range of the commits that the branch's upstream lacks. If there are
// none, it is of those that the main branch lacks. With neither to compare with, it is "HEAD".
func (r *Repo) BranchRange(ctx context.Context) string {
	// Each of these fails, and so is "", if there is no such branch.
	branch, _ := r.run(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	upstream, _ := r.run(ctx, "rev-parse", "--quiet", "--verify", "--abbrev-ref", "@{upstream}")
	revision := "HEAD"
	if upstream != "" && r.resolve(ctx, upstream) != "" {
		revision = upstream + "..HEAD"
		ahead, _ := r.run(ctx, "rev-list", "--max-count=1", "--end-of-options", revision, "--")
		if ahead != "" {
			return revision
		}
	}
	for _, name := range mainBranches {
		if name != branch && r.resolve(ctx, name) != "" {
			return name + "..HEAD"
		}
	}
	return revision
}
