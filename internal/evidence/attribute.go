package evidence

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/sys/git"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/ledger"
)

// attributor links commits to sessions.
type attributor struct {
	*project
	trail   *streams.Trail
	streams []streams.Stream
	// recent has the latest sessions that worked in the checkout.
	recent   []streams.Stream
	families map[[2]string]*family
}

// Attribute finds the sessions that made each commit, or wrote its lines.
func Attribute(ctx context.Context, view *ledger.View, repo *git.Repo, commits []git.Commit) ([]Linked, error) {
	p, err := openProject(ctx, repo)
	if err != nil {
		return nil, err
	}
	a := &attributor{project: p, families: map[[2]string]*family{}}
	if a.trail, err = streams.Open(view, view.Head().Seq, latest); err != nil {
		return nil, err
	}
	if a.streams, err = a.trail.Streams(); err != nil {
		return nil, err
	}
	if err := a.findRecent(); err != nil {
		return nil, err
	}
	all := []Linked{}
	for _, commit := range commits {
		linked, err := a.link(ctx, commit)
		if err != nil {
			return nil, err
		}
		all = append(all, linked)
	}
	return all, nil
}

// findRecent serves commits whose dates were set by hand, or by another clock than the log's.
func (a *attributor) findRecent() error {
	const most, among = 20, 500
	for _, s := range slices.Backward(a.streams[max(len(a.streams)-among, 0):]) {
		folder, err := files.Open(a.trail.Reader, s.Info).Folder()
		if err != nil || len(a.recent) == most {
			return err
		}
		if a.holds(folder) {
			a.recent = append(a.recent, s)
		}
	}
	return nil
}

// familyOf returns the family that a session or a subagent is in.
func (a *attributor) familyOf(agent, session string) (*family, error) {
	top, err := topOf(a.trail.Reader, agent, session)
	key := [2]string{agent, top}
	if err == nil && a.families[key] == nil {
		a.families[key], err = loadFamily(a.trail, agent, top)
	}
	return a.families[key], err
}

func (a *attributor) link(ctx context.Context, commit git.Commit) (Linked, error) {
	changes, err := changesOf(ctx, a.repo, commit)
	if err != nil {
		return Linked{}, err
	}
	linked := Linked{Summary: summarise(commit, changes), Links: []Link{}}
	shares, err := a.sharesOf(ctx, commit, changes)
	if err != nil {
		return Linked{}, err
	}
	for _, share := range shares {
		linked.Accounted.add(share.Lines)
	}
	if err := cmp.Or(a.addTwins(shares), a.addMakers(commit, shares)); err != nil {
		return Linked{}, err
	}
	for f, share := range shares {
		slices.SortFunc(share.edits, trail.Position.Compare)
		s := spanner{family: f, commit: commit, paths: linked.Files, edits: share.edits, made: f.maker(commit)}
		last, err := s.last(a.trail.Reader)
		if err != nil {
			return Linked{}, err
		}
		linked.Links = append(linked.Links, Link{
			Agent: f.members[0].Agent(), Session: f.members[0].Session(), MadeCommit: s.made != nil, Wrote: share.Lines, First: pointAt(s.first()), Last: pointAt(last),
		})
	}
	slices.SortFunc(linked.Links, func(a, b Link) int {
		return cmp.Or(a.First.Position().Compare(b.First.Position()), cmp.Compare(a.Session, b.Session), cmp.Compare(a.Agent, b.Agent))
	})
	return linked, nil
}

func summarise(commit git.Commit, changes []fileChange) Summary {
	s := Summary{Hash: commit.Hash, Subject: secret.Mask(commit.Subject), Time: commit.Authored, Merge: len(commit.Parents) > 1, Shallow: commit.Shallow, Files: []string{}}
	for _, change := range changes {
		s.Files = append(s.Files, secret.Mask(change.Path))
		s.Changed.add(Lines{len(change.added), len(change.removed)})
		if change.Opaque {
			s.Opaque++
		}
	}
	return s
}

// addTwins adds the other record of a session that is there twice, as from its log and its
// telemetry. A line is traced to only one of them, and that may be the one that lacks the claims.
func (a *attributor) addTwins(shares map[*family]*share) error {
	for f, s := range maps.Clone(shares) {
		for _, other := range a.streams {
			if !files.IsRecordedTwice(f.members[0].Info, other.Info) {
				continue
			}
			twin, err := a.familyOf(other.Agent(), other.Session())
			if err != nil {
				return err
			}
			if shares[twin] == nil {
				shares[twin] = s
			}
		}
	}
	return nil
}

// addMakers adds the families that made a commit, and wrote none of it.
func (a *attributor) addMakers(commit git.Commit, shares map[*family]*share) error {
	const near = 5 * time.Minute
	candidates := slices.Clone(a.recent)
	for _, s := range a.streams {
		wasActive := func(at time.Time) bool { return s.MayHave(0, a.trail.Reader.Seq, at.Add(-near), at.Add(near)) }
		if wasActive(commit.Authored) || wasActive(commit.Committed) {
			candidates = append(candidates, s)
		}
	}
	for _, s := range candidates {
		f, err := a.familyOf(s.Agent(), s.Session())
		if err != nil {
			return err
		}
		if shares[f] == nil && f.maker(commit) != nil {
			shares[f] = &share{}
		}
	}
	return nil
}
