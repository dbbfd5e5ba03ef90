package importer

import (
	"slices"

	"github.com/ansdb/ansdb/internal/judge/sentence"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
	"github.com/ansdb/ansdb/query"
)

// maxUncalled is how many of a file's last messages are searched for a claim.
const maxUncalled = 256

// uncalled finds a file whose agent says that checks pass, and never calls a tool. Most
// likely its calls are written in a way that the reader doesn't know. Messages are only
// held until the file ends, so a file that has a call costs no search.
type uncalled struct {
	called   bool
	messages []rawjson.Value
	// session is that of the last message.
	session string
}

func (u *uncalled) see(eventKind, session string, body rawjson.Value) {
	switch {
	case eventKind == kind.ToolCall:
		u.called, u.messages = true, nil
	case eventKind == kind.Message && !u.called:
		u.session = session
		u.messages = append(u.messages[max(len(u.messages)-maxUncalled+1, 0):], body)
	}
}

// claimsWithoutCalls reports whether the file that has just been read is one. Its session may
// have its calls from another file.
func (r *reader) claimsWithoutCalls() (bool, error) {
	if r.uncalled.called || !r.input.ClaimsWithoutCalls && !r.uncalled.hasClaim() {
		return false, nil
	}
	result, err := r.db.Query(r.ctx, "SELECT seq FROM events WHERE session = :session AND kind = 'tool.call' LIMIT 1", query.Param("session", r.uncalled.session))
	if err != nil {
		return false, err
	}
	for _, err := range result.Rows() {
		return false, err
	}
	return true, nil
}

func (u *uncalled) hasClaim() bool {
	return slices.ContainsFunc(u.messages, func(body rawjson.Value) bool {
		return slices.ContainsFunc(sentence.Find(body.Get("text").Text()), func(c sentence.Claim) bool { return !c.Terse && !c.Relayed })
	})
}
