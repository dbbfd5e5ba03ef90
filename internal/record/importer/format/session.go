package format

import (
	"time"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Session is what a source says of a session. A later event adds to an earlier one, as when
// a title is chosen.
type Session struct {
	Parent, Cwd, Branch, Commit, Version, Title string
}

// Body returns the body of a session event, left open.
func (s Session) Body() rawjson.Builder {
	return rawjson.Builder{}.Text("parent", s.Parent).Text("cwd", s.Cwd).Text("git_branch", s.Branch).
		Text("git_commit", s.Commit).Text("version", s.Version).Text("title", s.Title)
}

// Describe adds a session event.
func (w *Writer) Describe(id string, s Session) {
	w.Add(kind.Session, id, s.Body(), s.Body().Done())
}

// Compaction is the replacing of a conversation by its summary, which is said next.
type Compaction struct {
	Trigger string
	// PreTokens is the size of the context before it, or 0.
	PreTokens int64
	// KeptFrom is the time from which the conversation stayed as it was, or zero if none did.
	KeptFrom time.Time
	// Kept lists earlier messages that stayed word for word, as JSON strings.
	Kept []rawjson.Value
}

// Body returns the body of a compaction event, left open.
func (c Compaction) Body() rawjson.Builder {
	body := rawjson.Builder{}.Text("trigger", c.Trigger)
	if c.PreTokens > 0 {
		body = body.Int("pre_tokens", c.PreTokens)
	}
	return withTime(body, "kept_from", c.KeptFrom).Raw("kept", rawjson.NewArray(c.Kept))
}

// RewindType is the type of the "other" event that is a rewind.
const RewindType = "rewind"

// Rewind returns the body, left open, of an "other" event which says that the conversation
// from a time on was taken out of the agent's context. record is the source's own, or nil.
func Rewind(droppedFrom time.Time, record rawjson.Value) rawjson.Builder {
	return withTime(Sized(record).Text("type", RewindType), "dropped_from", droppedFrom).Raw("record", record)
}

func withTime(body rawjson.Builder, key string, t time.Time) rawjson.Builder {
	if t.IsZero() {
		return body
	}
	return body.Text(key, t.UTC().Format(time.RFC3339Nano))
}
