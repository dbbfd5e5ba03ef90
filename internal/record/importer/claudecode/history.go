package claudecode

import (
	"hash/crc32"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// These bound how far back a rewind or a compaction can be followed. A history keeps at
// least so many, and at most half as many again.
const (
	recentLines   = 384
	recentPrompts = 128
)

// history has the times of a session's latest lines. Rewinds and compactions name a line by
// its uuid, and the ledger needs its time.
type history struct {
	Session string
	// Lines has each line's uuid, and Prompts the parent's uuid of each line that a person typed.
	Lines, Prompts []mark
	// Chained says that lines have parents, so that one with none starts over.
	Chained bool
}

// mark is the checksum of a uuid, and a time in microseconds. It is an array to be short in JSON.
type mark [2]int64

func markOf(uuid string, t time.Time) mark {
	return mark{int64(crc32.ChecksumIEEE([]byte(uuid))), t.UnixMicro()}
}

func (m mark) time() time.Time { return time.UnixMicro(m[1]) }

func appendMark(marks []mark, m mark, least int) []mark {
	if len(marks) >= least+least/2 {
		marks = slices.Delete(marks, 0, len(marks)-least)
	}
	return append(marks, m)
}

// findMark returns the place of a uuid's first mark, or -1.
func findMark(marks []mark, uuid string) int {
	sum := markOf(uuid, time.Time{})[0]
	return slices.IndexFunc(marks, func(m mark) bool { return m[0] == sum })
}

// firstAfter returns the place of the first mark that is later than another, or -1.
func firstAfter(marks []mark, earlier mark) int {
	return slices.IndexFunc(marks, func(m mark) bool { return m[1] > earlier[1] })
}

// follow starts afresh when a file goes on to another session.
func (h *history) follow(session string) {
	if h.Session != mainSession(session) {
		*h = history{Session: mainSession(session)}
	}
}

func (h *history) add(rec *record, line format.Event) {
	if rec.uuid == "" || !rec.isTurn() && (!rec.linked || rec.kind == "progress") {
		return
	}
	h.follow(line.Session)
	h.Lines = appendMark(h.Lines, markOf(rec.uuid, line.Time), recentLines)
	h.Chained = h.Chained || rec.parentUUID != ""
}

func (h *history) has(uuid string) bool {
	return findMark(h.Lines, uuid) >= 0 || findMark(h.Prompts, uuid) >= 0
}

// droppedBy returns the first line that is left out by going on from a parent. People rewind
// to a prompt, so a branch that leaves out none is only the trace of parallel calls or hooks.
func (h *history) droppedBy(parent string) (first mark, found bool) {
	sibling := findMark(h.Prompts, parent)
	if sibling >= 0 && (parent != "" || h.Chained) {
		return h.Prompts[sibling], true
	}
	at := findMark(h.Lines, parent)
	if at < 0 || firstAfter(h.Prompts, h.Lines[at]) < 0 {
		return mark{}, false
	}
	later := h.Lines[at:]
	next := firstAfter(later, later[0])
	return later[max(next, 0)], next >= 0
}

// findRewind adds a rewind before a prompt that goes on from an earlier line than the last.
func (r *reader) findRewind(rec *record, line format.Event) {
	h := &r.History
	h.follow(line.Session)
	// A resumed session may write its lines again.
	isReplay := len(h.Prompts) > 0 && line.Time.Before(h.Prompts[len(h.Prompts)-1].time()) || findMark(h.Lines, rec.uuid) >= 0
	if !rec.linked || isReplay {
		return
	}
	first, found := h.droppedBy(rec.parentUUID)
	if found && first.time().Before(line.Time) {
		e := beside(line, format.RewindType)
		e.OtherType = format.RewindType
		r.add(kind.Other, format.Rewind(first.time(), nil), e)
	}
	h.Prompts = appendMark(h.Prompts, markOf(rec.parentUUID, line.Time), recentPrompts)
}

func (r *reader) compact(metadata rawjson.Value, line format.Event) {
	c := format.Compaction{Trigger: metadata.Get("trigger").Text()}
	c.PreTokens, _ = metadata.First("preTokens", "pre_tokens").Int()
	head := metadata.First("preservedSegment", "preserved_segment").First("headUuid", "head_uuid")
	for _, uuid := range metadata.First("preservedMessages", "preserved_messages").Get("uuids").Elements() {
		head = given(head, uuid)
	}
	at := findMark(r.History.Lines, head.Text())
	if at >= 0 {
		c.KeptFrom = r.History.Lines[at].time()
	}
	r.session(line.Session).Compacted = true
	r.Run.Unseen = true
	r.add(kind.Compaction, c.Body(), line)
}

// compactIfUnmarked adds the compaction of a summary. Old versions write no boundary.
func (r *reader) compactIfUnmarked(summary format.Event) {
	if !r.session(summary.Session).Compacted {
		r.compact(nil, beside(summary, "compaction"))
	}
}
