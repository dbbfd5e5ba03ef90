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
	Own string
	// Family is the first session of its line of forks. Ids are made from it, so a
	// replayed record has one id in every file.
	Family string
	// Forked is when it was forked, and is zero once its own records have begun.
	Forked time.Time
	// FirstOwn is the ordinal at which a subagent's own records begin, or 0.
	FirstOwn int64
}

func (r *reader) meta(rec *record) {
	p := rec.payload
	id, from := p.Get("id").Display(), p.Get("forked_from_id").Display()
	began := cmp.Or(format.FirstTime(p.Get("timestamp")), r.Time)
	switch id {
	case "", r.Own:
		r.Other("session_meta", format.Digest(r.Family, r.IDs.Next(rec.raw)), r.withoutRepeats(rec))
		return
	case r.Family:
		// It is the replayed one of an ancestor.
	default:
		r.begin(p, id)
		r.FirstOwn, _ = p.Get("subagent_history_start_ordinal").Int()
		if from != "" || r.FirstOwn > 0 {
			r.Forked = cmp.Or(minted(id), began)
		}
	}
	if from == "" {
		return
	}
	// A fork inherits only its parent's own events, so it gets an event for each ancestor.
	r.Family = from
	now := r.Time
	r.Time = began
	r.Add(kind.Fork, "fork:"+format.Digest(r.Own, from), rawjson.Builder{}.Text("parent", from), nil)
	r.Time = now
}

func (r *reader) begin(p rawjson.Value, id string) {
	r.session = newSession()
	r.Own, r.Family, r.Session = id, id, id
	subagent := p.Get("source").Get("subagent")
	parent := cmp.Or(subagent.Get("thread_spawn").Get("parent_thread_id").Text(), p.Get("parent_thread_id").Text())
	if root := p.Get("session_id").Text(); parent != "" && root != "" && root != id {
		parent = root
	}
	if parent != "" {
		r.Session = parent + "/" + id
	}
	// A reviewer is a subagent too, though it may name no parent.
	r.IsSubagent = parent != "" || subagent.Given()
	r.ShowsFirst = p.Get("history_mode").Text() == "paginated"
	git, version := p.Get("git"), p.Get("cli_version").Text()
	r.HidesCommands = hidesCommands(version)
	r.Describe("session:"+format.Digest(id), format.Session{
		Parent: parent, Cwd: p.Get("cwd").Text(), Branch: git.Get("branch").Text(), Commit: git.Get("commit_hash").Text(), Version: version,
	})
	if title := r.indexedTitle(id); title != "" {
		r.Describe("title:"+format.Digest(id, title), format.Session{Title: title})
	}
	instructions := p.First("base_instructions", "instructions")
	r.isRepeat(instructions)
	if instructions.Kind() == rawjson.Object {
		instructions = instructions.Get("text")
		r.isRepeat(instructions)
	}
	r.Say(kind.System, "instructions:"+format.Digest(id), instructions)
}

// isReplayed reports whether a record is known to be the parent's. One that isn't known
// to be still counts once, by its id.
func (r *reader) isReplayed(rec *record) bool {
	if r.Forked.IsZero() {
		return false
	}
	// The whole replay is stamped as the fork is made, but a turn tells when it ran: by
	// its id, or by its started_at, which is in whole seconds.
	began, forked := minted(r.Turn), r.Forked
	if began.IsZero() {
		began, forked = r.TurnStarted, forked.Truncate(time.Second)
	}
	ordinal, hasOrdinal := rec.ordinal.Int()
	var replayed bool
	switch {
	case hasOrdinal && r.FirstOwn > 0 && ordinal >= r.FirstOwn:
	case !began.IsZero():
		replayed = began.Before(forked)
	case hasOrdinal && r.FirstOwn > 0:
		replayed = true
	default:
		return r.Time.Before(r.Forked.Add(-time.Second))
	}
	if !replayed {
		r.Forked = time.Time{}
	}
	return replayed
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
