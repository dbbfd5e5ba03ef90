package importer

import (
	"slices"

	"github.com/ansdb/ansdb/internal/judge/sentence"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// maxUncalled is how many of a file's last messages are searched for a claim.
const maxUncalled = 256

// uncalled finds a file whose agent says that checks pass, and never calls a tool. Most
// likely its calls are written in a way that the reader doesn't know. Messages are only
// held until the file ends, so a file that has a call costs no search.
type uncalled struct {
	called   bool
	messages []rawjson.Value
}

func (u *uncalled) see(eventKind string, body rawjson.Value) {
	switch {
	case eventKind == kind.ToolCall:
		u.called, u.messages = true, nil
	case eventKind == kind.Message && !u.called:
		u.messages = append(u.messages[max(len(u.messages)-maxUncalled+1, 0):], body)
	}
}

func (u *uncalled) hasClaim() bool {
	return slices.ContainsFunc(u.messages, func(body rawjson.Value) bool {
		return slices.ContainsFunc(sentence.Find(body.Get("text").Text()), func(c sentence.Claim) bool { return !c.Terse && !c.Relayed })
	})
}
