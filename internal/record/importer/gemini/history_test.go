package gemini_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

func restored(second int, text string) string { return message(second, "gemini", content(text)) }

func setMessages(messages ...string) string {
	return `{"$set":{"messages":[` + strings.Join(messages, ",") + "]}}"
}

func TestRewrittenHistoryCountsOnce(t *testing.T) {
	t.Parallel()
	const acknowledgement = "Got it. Thanks for the additional context!"
	before := []string{user(1, "Go."), reply(2, "One."), user(3, "Go."), reply(4, "Two.")}
	masked := []string{user(11, "Go."), restored(12, "One."), user(13, "Go."), restored(14, "Two.")}
	summary := []string{user(11, "<state_snapshot>a</state_snapshot>"), restored(12, acknowledgement)}
	compressed := slices.Concat(summary, masked[2:])
	for name, c := range map[string]struct {
		lines    []string
		keptFrom string
	}{
		"only in the list":     {[]string{setMessages(masked...)}, ""},
		"lines, then the list": {append(slices.Clone(masked), setMessages(masked...)), ""},
		"lines, then a patch":  {append(slices.Clone(masked), `{"$patch":{"removeIds":["1","2","3","4"]}}`), ""},
		"lines alone":          {masked, ""},
		"twice over":           {[]string{setMessages(masked...), setMessages(user(15, "Go."), restored(16, "One."), user(17, "Go."), restored(18, "Two."))}, ""},
		"two prompts joined":   {[]string{setMessages(user(11, "Go.", "Go."))}, ""},
		"compressed":           {[]string{setMessages(compressed...)}, "2026-01-01T00:00:03Z"},
		"compressed, ids kept": {append(slices.Clone(summary), `{"$patch":{"removeIds":["1","2"]}}`), "2026-01-01T00:00:03Z"},
		"nothing kept":         {[]string{setMessages(summary...)}, "NULL"},
		"a summary, no tags":   {[]string{setMessages(user(11, "So far."), summary[1])}, "NULL"},
	} {
		t.Run(name, func(t *testing.T) {
			db := session(t, slices.Concat(before, c.lines, []string{user(21, "Go."), reply(22, "Three.")})...)
			storetest.Want(t, db, "SELECT text FROM messages WHERE role != 'system' ORDER BY time", "Go.", "One.", "Go.", "Two.", "Go.", "Three.")
			storetest.Want(t, db, "SELECT body.kept_from FROM events WHERE kind = 'compaction'", c.keptFrom)
		})
	}
}

func TestAPromptThatIsTypedAgainIsNoCopy(t *testing.T) {
	t.Parallel()
	first := []string{user(1, "Go."), reply(2, "One.")}
	for name, after := range map[string][]string{
		"unanswered": nil, "cancelled": {setMessages(first...)}, "resumed": {setMessages(first[0], first[1], user(3, "Go."))},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Want(t, session(t, slices.Concat(first, []string{user(3, "Go.")}, after)...), said, "user|Go.", "agent|One.", "user|Go.")
		})
	}
}

func TestALongSessionIsReadInParts(t *testing.T) {
	t.Parallel()
	var lines []string
	for i := 1; i < 20; i += 2 {
		lines = append(lines, user(i, "Go."), reply(i+1, strings.Repeat("word ", 4000)))
	}
	storetest.Want(t, session(t, append(lines, setMessages(lines...))...), "SELECT count(*) FROM messages", "20")
}
