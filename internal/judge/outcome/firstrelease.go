package outcome

import "github.com/ansdb/ansdb/internal/text/rawjson"

// The first release wrote its opinion as "outcome" with no mark, and kept only part of
// the evidence: the exit code, "details", and from a log an error flag that was set.
// The rest is inferred here, so that those results get today's judgement too.

// firstWriters lists how the ids of that release's own events start. The list is closed.
var firstWriters = []string{"hook", "claude-code", "codex", "gemini", "openai-chat", "atif", "otlp"}

func (s *Stored) inferFirstRelease(writer, tool string, details rawjson.Value) {
	e := &s.evidence
	if writer == "claude-code" {
		// Nothing was lost. Claude Code flags every result of its shell, and otherwise only errors.
		e.Stop = StopIn(details)
		if e.Flag == NoFlag && tool == "Bash" {
			e.Flag = FlagOK
		} else if e.Flag == NoFlag {
			e.Flag = FlagReturned
		}
		return
	}
	hasEvidence := e.Flag != NoFlag || e.ExitCode != nil
	switch {
	case s.Written == Rejected, s.Written == Interrupted, s.Written == Running:
		s.Given = s.Written
	case hasEvidence:
	case s.Written == OK:
		// There may have been a flag that said so. A runner's summary overrules even that.
		e.Flag = FlagOK
	case writer == "hook":
		// The hook didn't keep whether the call was reported as a failure.
		s.Given = s.Written
	}
}
