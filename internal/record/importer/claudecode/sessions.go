package claudecode

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/projections/kind"
)

// modelCalls stands for an agent in the file of requests that Claude Code makes for itself,
// as to compact. It is no subagent: those requests are the session's own.
const modelCalls = "model-calls"

// maxSummaries bounds the titles that wait for their lines. Most name another file's.
const maxSummaries = 64

// session is what is remembered of one session, or of one subagent.
type session struct {
	// Described is what its events have said of it, and Descriptions is their number.
	Described    format.Session
	Descriptions int
	Title        string
	// Named says that a person chose Title.
	Named bool
	// Compacted says that nothing has been answered since its last compaction.
	Compacted bool
	Response  response
	Texts     texts
}

func (r *reader) session(name string) *session {
	if r.Sessions[name] == nil {
		r.Sessions[name] = &session{Texts: texts{}}
	}
	return r.Sessions[name]
}

// mainSession returns the session that started a subagent's, or else the session itself.
func mainSession(name string) string {
	name, _, _ = strings.Cut(name, "/")
	return name
}

// sessionOf returns a record's session, which for a subagent is PARENT/AGENT_ID.
func (r *reader) sessionOf(rec *record) string {
	switch {
	case rec.sessionID == "":
		return r.Session
	case rec.agentID == modelCalls:
		return rec.sessionID
	// A resumed run's first hooks have an id that no session ever gets.
	case rec.headless && strings.HasPrefix(rec.subtype, "hook_") && r.Sessions[rec.sessionID] == nil:
		return mainSession(r.Session)
	case rec.parentCall != "":
		r.Subagents[rec.parentCall] = cmp.Or(r.Subagents[rec.parentCall], rec.agentID, rec.parentCall)
		return rec.sessionID + "/" + r.Subagents[rec.parentCall]
	case rec.agentID != "" && (rec.sidechain || !rec.linked):
		return rec.sessionID + "/" + rec.agentID
	case !rec.sidechain || rec.uuid == "":
		return rec.sessionID
	}
	r.Subagents[rec.uuid] = cmp.Or(r.Subagents[rec.parentUUID], rec.uuid)
	return rec.sessionID + "/" + r.Subagents[rec.uuid]
}

// describe adds a session's first event, at its first line that has a folder, and another
// whenever its title or branch changes.
func (r *reader) describe(rec *record, e format.Event) {
	s := r.session(e.Session)
	r.readTitle(rec, s)
	now := s.Described
	now.Title, now.Branch = s.Title, cmp.Or(rec.gitBranch.Text(), now.Branch)
	isSubagent := rec.sessionID != "" && mainSession(e.Session) != e.Session && e.Session != rec.sessionID
	switch {
	case s.Descriptions > 0 && now == s.Described:
		return
	case s.Descriptions > 0:
		e.ID = fmt.Sprintf("session:%s:%d:%s", e.Session, s.Descriptions, format.Digest(now.Title, now.Branch))
	case !rec.cwd.Given() && !isSubagent:
		return
	default:
		now.Cwd, now.Version = rec.cwd.Text(), rec.version.Text()
		if isSubagent {
			now.Parent = rec.sessionID
		}
		// The title has an event of its own, since headless output may have given this one.
		now.Title, e.ID = "", "session:"+e.Session
	}
	s.Described = now
	s.Descriptions++
	e.Forkable = false
	r.add(kind.Session, now.Body(), e)
	if now.Title != s.Title {
		r.describe(rec, e)
	}
}

// readTitle notes a title. One that a person chose outranks any that a model made up.
func (r *reader) readTitle(rec *record, s *session) {
	title := r.Summaries[rec.uuid]
	delete(r.Summaries, rec.uuid)
	switch rec.kind {
	case "custom-title":
		s.Title = cmp.Or(rec.raw.Get("customTitle").Text(), s.Title)
		s.Named = s.Title != ""
	case "ai-title":
		title = rec.raw.Get("aiTitle").Text()
	case "summary":
		// A summary is the title of the conversation that has its leaf, which is often another file's.
		leaf, text := rec.raw.Get("leafUuid").Text(), rec.raw.Get("summary").Text()
		if leaf == "" || r.History.has(leaf) {
			title = text
		} else if len(r.Summaries) < maxSummaries {
			r.Summaries[leaf] = text
		}
	}
	if title != "" && !s.Named {
		s.Title = title
	}
}
