package claudecode

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
)

// A run's transcript and its headless output share the ids of their lines, so each event is
// stored once. The totals of headless output have no twin in a transcript. Whichever file is
// imported second therefore asks the store, and leaves out the tokens that the first has given.

// totalID starts the id of a total, with the period of the responses that it covers.
const (
	totalPrefix = "total:"
	totalID     = totalPrefix + "%d:%d:"
)

// span is a period in microseconds, with both its ends.
type span struct{ from, to int64 }

// knownSession is what the store held of a session when this reading first asked.
type knownSession struct {
	// ids has those of usage and calls, and outputs the most output tokens of each response.
	ids     map[string]bool
	outputs map[string]int64
	totals  []span
}

func (r *reader) lookUp(session string) *knownSession {
	if r.known[session] != nil {
		return r.known[session]
	}
	k := &knownSession{ids: map[string]bool{}, outputs: map[string]int64{}}
	r.known[session] = k
	ids, err := r.sink.IDs(session)
	r.err = cmp.Or(r.err, err)
	for _, id := range ids {
		prefix, rest, _ := strings.Cut(id, ":")
		switch prefix {
		case "call":
			k.ids[id] = true
		case "usage":
			k.ids[id] = true
			colon := max(strings.LastIndexByte(rest, ':'), 0)
			output, _ := strconv.ParseInt(strings.TrimPrefix(rest[colon:], ":"), 10, 64)
			k.outputs[rest[:colon]] = max(k.outputs[rest[:colon]], output)
		case "total":
			var period span
			_, err := fmt.Sscanf(id, totalID, &period.from, &period.to)
			if err == nil && period != (span{}) {
				k.totals = append(k.totals, period)
			}
		}
	}
	return k
}

// isInTotal reports whether the tokens of a transcript's line are in a total that is stored.
func (r *reader) isInTotal(rec *record, e format.Event) bool {
	if rec.headless || !strings.HasPrefix(rec.entrypoint.Text(), "sdk") {
		return false
	}
	at := e.Time.UnixMicro()
	found := slices.ContainsFunc(r.lookUp(mainSession(e.Session)).totals, func(s span) bool { return s.from <= at && at <= s.to })
	r.Cost.InTotal = r.Cost.InTotal || found
	return found
}

// hasTranscript reports whether the store has later figures for a headless run's responses.
func (r *reader) hasTranscript(session string) bool {
	for id, output := range r.Run.Outputs {
		if r.lookUp(session).outputs[id] > output {
			return true
		}
	}
	return false
}

// formerOr returns the id that the first release gave an event, if the session has it and no
// other event has taken it, or else today's. That release took every message's id to be unique.
func (r *reader) formerOr(session string, p *response, former, id string) string {
	// Today's reader also gives the former id, to the first response whose id looks unique.
	mayBeOwn := p.MessageID == "" || isUnique(p.MessageID, p.RequestID)
	if mayBeOwn || r.source.Resumed() || !r.lookUp(session).ids[former] {
		return id
	}
	delete(r.lookUp(session).ids, former)
	return former
}
