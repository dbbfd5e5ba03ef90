// Package evidence answers a reviewer's questions about commits: which sessions wrote this, what
// were they asked, what did they claim, and what had really been run since the last edit?
//
// It works in two steps. [Attribute] needs the checkout and the whole store, and links each commit
// to a span of each of its sessions. [Describe] needs only those sessions' events, so it gives the
// same answer from a store and from a bundle.
package evidence

import (
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/witness"
)

// Report is the answer. All stored text in it is masked.
type Report struct {
	// Range is what was asked about, such as main..HEAD.
	Range   string   `json:"range"`
	Commits []Commit `json:"commits"`
}

// Summary is what git says of a commit, and how much of it sessions account for.
type Summary struct {
	Hash    string    `json:"hash"`
	Subject string    `json:"subject"`
	Time    time.Time `json:"time"`
	// Merge says that only what differs from every parent is counted.
	Merge bool `json:"merge"`
	// Shallow says that the clone lacks its parent, so that its change is unknown.
	Shallow bool     `json:"shallow"`
	Files   []string `json:"files"`
	// Opaque counts the files that have no lines to trace, such as binary ones.
	Opaque int `json:"opaque_files"`
	// Changed leaves out lines that are blank, or were only moved or indented within a file.
	Changed   Lines `json:"changed"`
	Accounted Lines `json:"accounted"`
}

// Lines counts some of a commit's lines.
type Lines struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

func (l *Lines) add(other Lines) {
	l.Added += other.Added
	l.Removed += other.Removed
}

// Linked is a commit with the sessions that belong to it.
type Linked struct {
	Summary
	Links []Link `json:"sessions"`
}

// Link says why a session, with its subagents, belongs to a commit.
type Link struct {
	Agent   string `json:"agent"`
	Session string `json:"session"`
	// MadeCommit says that it ran the command that made the commit.
	MadeCommit bool  `json:"made_commit"`
	Wrote      Lines `json:"wrote"`
	// First and Last bound its work on the commit, and are both included.
	First Point `json:"first"`
	Last  Point `json:"last"`
}

// Point is an event's place in a session.
type Point struct {
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
}

func pointAt(p trail.Position) Point { return Point{p.Seq, time.UnixMicro(p.Time).UTC()} }

// Position returns the point as the trail has it.
func (p Point) Position() trail.Position { return trail.Position{Time: p.Time.UnixMicro(), Seq: p.Seq} }

// Commit is a commit with the work of its sessions.
type Commit struct {
	Summary
	Sessions []Work `json:"sessions"`
}

// Work is what a session was asked, claimed and ran, in the span of its link.
type Work struct {
	Link
	Prompts []Prompt        `json:"prompts"`
	Claims  []witness.Claim `json:"claims"`
	// LastEdit is its last change to one of the commit's files, or nil.
	LastEdit *Edit `json:"last_edit"`
	// Checks are those that ran after LastEdit.
	Checks []Check `json:"checks"`
}

// Prompt is something that a session was asked.
type Prompt struct {
	Point
	Text string `json:"text"`
}

// Edit is a change to one of a commit's files.
type Edit struct {
	Point
	Path string `json:"path"`
}

// Check is a run of tests, a build, a type checker or a linter, as in the table checks.
type Check struct {
	Point
	Sort    string `json:"sort"`
	Command string `json:"command"`
	Outcome string `json:"outcome"`
	Summary string `json:"summary"`
}

// Claims returns each claim once, though it may be under several commits.
func (r *Report) Claims() (claims []witness.Claim) {
	for _, commit := range r.Commits {
		for _, work := range commit.Sessions {
			for _, claim := range work.Claims {
				if !slices.ContainsFunc(claims, func(had witness.Claim) bool { return had.Seq == claim.Seq && had.Text == claim.Text }) {
					claims = append(claims, claim)
				}
			}
		}
	}
	return claims
}
