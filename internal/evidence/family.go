package evidence

import (
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/sys/git"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
)

// These bound a question about all of a session.
var earliest, latest = when.FromMicros(when.Min), when.FromMicros(when.Max)

// Members returns a session's stream, and then those of its subagents at any depth.
func Members(r *trail.Reader, agent, session string) ([]streams.Stream, error) {
	top, err := r.Find(agent, session)
	members := []streams.Stream{{Info: top}}
	if err != nil || session == "" {
		return members, err
	}
	for info, err := range r.Directory(session+"/", false) {
		if err != nil {
			return nil, err
		}
		if info.Agent == agent {
			members = append(members, streams.Stream{Info: info})
		}
	}
	return members, nil
}

// topOf returns the session that started a subagent, or else the session itself.
func topOf(r *trail.Reader, agent, session string) (string, error) {
	for i, c := range session {
		if c != '/' || i == 0 {
			continue
		}
		parent, err := r.Find(agent, session[:i])
		if err != nil || parent.FirstSeq != 0 {
			return session[:i], err
		}
	}
	return session, nil
}

// family is what a session and its subagents were asked and did, each list in order.
type family struct {
	members []streams.Stream
	folder  string
	prompts []trail.Position
	uses    []files.Use
	commits []commitCall
}

// commitCall is a call that may have made commits.
type commitCall struct {
	begun, ended trail.Position
	succeeded    bool
	// subjects are those that it gave, and hashes the starts of those that git reported.
	subjects, hashes []string
}

func positionOf(u *files.Use) trail.Position {
	return trail.Position{Time: u.Time.UnixMicro(), Seq: u.Seq}
}

func isChange(u *files.Use) bool { return u.Action != touch.Read && u.Action != touch.Disturb }

func loadFamily(t *streams.Trail, agent, session string) (*family, error) {
	members, err := Members(t.Reader, agent, session)
	if err != nil {
		return nil, err
	}
	f := &family{members: members}
	if f.folder, err = files.Open(t.Reader, members[0].Info).Folder(); err != nil {
		return nil, err
	}
	for step, err := range t.Reader.Lineage(members[0].Info, trail.Start) {
		if err != nil {
			return nil, err
		}
		if step.Code == trail.Observation && step.Name != "system" {
			f.prompts = append(f.prompts, step.Position)
		}
	}
	for _, member := range members {
		if err := f.addCalls(t, member); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(f.uses, func(a, b files.Use) int { return positionOf(&a).Compare(positionOf(&b)) })
	slices.SortFunc(f.commits, func(a, b commitCall) int { return a.begun.Compare(b.begun) })
	return f, nil
}

func (f *family) addCalls(t *streams.Trail, member streams.Stream) error {
	session := files.Open(t.Reader, member.Info)
	for call, err := range calls.Of(t, member, earliest, latest) {
		if err != nil {
			return err
		}
		uses, err := session.UsesOf(call)
		if err != nil {
			return err
		}
		// Only what was done to which file is kept, since the texts can be large.
		for _, u := range uses {
			u.Touch = touch.Touch{Path: u.Path, To: u.To, Action: u.Action}
			f.uses = append(f.uses, u)
		}
		if err := f.addCommit(call); err != nil {
			return err
		}
	}
	return nil
}

// committed finds git's report of a new commit, as in "[main (root-commit) 1a2b3c4] Subject".
var committed = pattern.Lazy(`(?m)^\[[^\]\n]+ ([0-9a-f]{7,64})\] `)

func (f *family) addCommit(call *calls.Call) error {
	request, err := call.Request()
	acts := calls.Acts(request)
	// What a reading program prints, such as an old log, is no report of the call's own.
	if err != nil || call.ResultSeq == 0 || !acts.Shell || acts.Role() == outcome.Inert {
		return err
	}
	reply, err := call.Reply()
	if err != nil {
		return err
	}
	ended, err := call.Outcome()
	c := commitCall{begun: calls.Begun(call), ended: trail.Position{Time: call.Ended.UnixMicro(), Seq: call.ResultSeq}}
	for _, text := range effect.Published(acts, rawjson.Value(request.Input)) {
		if text.Place == effect.InCommit && ended != string(outcome.Rejected) {
			c.subjects = append(c.subjects, git.SubjectOf(text.Text))
		}
	}
	for _, match := range committed().FindAllStringSubmatch(reply.Output, -1) {
		c.hashes = append(c.hashes, match[1])
	}
	c.succeeded = c.hashes != nil || ended == string(outcome.OK)
	if c.subjects != nil || c.hashes != nil {
		f.commits = append(f.commits, c)
	}
	return err
}

// made reports whether git gave the call that commit's hash. Where git was quiet, or the commit
// has been rebased since, it is enough that the call gave its subject, and was running when it was authored.
func (c *commitCall) made(commit git.Commit) bool {
	// Git's clock has whole seconds, and the log may be from another machine.
	const slack, skew = 2 * time.Second, 5 * time.Minute
	begun, ended := when.FromMicros(c.begun.Time), when.FromMicros(c.ended.Time)
	if slices.ContainsFunc(c.hashes, func(start string) bool { return strings.HasPrefix(commit.Hash, start) }) {
		return begun.Before(commit.Committed.Add(skew))
	}
	wasRunning := commit.Authored.After(begun.Add(-slack)) && commit.Authored.Before(ended.Add(slack))
	return wasRunning && commit.Subject != "" && slices.Contains(c.subjects, commit.Subject)
}

// maker returns the last call that made a commit, or nil.
func (f *family) maker(commit git.Commit) *commitCall {
	for i := range slices.Backward(f.commits) {
		if f.commits[i].made(commit) {
			return &f.commits[i]
		}
	}
	return nil
}

// fileOf returns which of a commit's files a use is of, or "".
func fileOf(u *files.Use, paths []string) (found string) {
	for _, path := range paths {
		isOf := func(recorded string) bool { return recorded == path || strings.HasSuffix(recorded, "/"+path) }
		if len(path) > len(found) && (isOf(u.Path) || isOf(u.To)) {
			found = path
		}
	}
	return found
}
