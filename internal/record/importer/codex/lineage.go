package codex

import (
	"cmp"
	"strconv"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// lineage is where a session comes from. A fork's file starts with its own
// session_meta, and then replays its parent's file, session_meta and all.
type lineage struct {
	own string
	// family is the first session of its line of forks. Ids are made from it, so a
	// replayed record has one id in every file.
	family string
	// forked is when it was forked, and is zero once its own records have begun.
	forked time.Time
}

func (r *reader) meta(rec *record) {
	p := rec.payload
	id, from := p.Get("id").Display(), p.Get("forked_from_id").Display()
	began := cmp.Or(format.FirstTime(p.Get("timestamp")), r.Time)
	switch id {
	case "", r.own:
		r.Other("session_meta", format.Digest(r.family, r.ids.Next(rec.raw)), rec.raw)
		return
	case r.family:
		// It is the replayed one of an ancestor.
	default:
		r.begin(p, id)
		if from != "" {
			r.forked = cmp.Or(minted(id), began)
		}
	}
	if from == "" {
		return
	}
	// A fork inherits only its parent's own events, so it gets an event for each ancestor.
	r.family = from
	now := r.Time
	r.Time = began
	r.Add(kind.Fork, "fork:"+format.Digest(r.own, from), rawjson.Builder{}.Text("parent", from), nil)
	r.Time = now
}

func (r *reader) begin(p rawjson.Value, id string) {
	r.session = newSession()
	r.own, r.family, r.Session = id, id, id
	subagent := p.Get("source").Get("subagent")
	parent := cmp.Or(subagent.Get("thread_spawn").Get("parent_thread_id").Text(), p.Get("parent_thread_id").Text())
	if root := p.Get("session_id").Text(); parent != "" && root != "" && root != id {
		parent = root
	}
	if r.isSubagent = parent != ""; r.isSubagent {
		r.Session = parent + "/" + id
	}
	r.Add(kind.Session, "session:"+format.Digest(id), rawjson.Builder{}.Text("parent", parent).Text("cwd", p.Get("cwd").Text()).
		Text("git_branch", p.Get("git").Get("branch").Text()).Text("version", p.Get("cli_version").Text()), nil)
	if instructions := p.Get("base_instructions"); instructions.Kind() == rawjson.Object {
		r.Say(kind.System, "instructions:"+format.Digest(id), instructions.Get("text"))
	} else {
		r.Say(kind.System, "instructions:"+format.Digest(id), p.First("base_instructions", "instructions"))
	}
}

// isReplayed reports whether a record of that turn and time is known to be the parent's.
// One that isn't known to be still counts once, by its id.
func (l *lineage) isReplayed(turn string, stamp time.Time) bool {
	if l.forked.IsZero() {
		return false
	}
	// The whole replay is stamped as the fork is made, but a turn's id tells when it ran.
	began := minted(turn)
	if !began.IsZero() && !began.Before(l.forked) {
		l.forked = time.Time{}
		return false
	}
	return !began.IsZero() || stamp.Before(l.forked.Add(-time.Second))
}

// minted returns the time in a version 7 UUID, or zero.
func minted(id string) time.Time {
	if len(id) != 36 || id[14] != '7' {
		return time.Time{}
	}
	milliseconds, err := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds)
}
