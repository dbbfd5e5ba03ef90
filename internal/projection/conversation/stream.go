package conversation

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// OpenAt returns the conversation of one stream, which may have no session, for a reader that
// moves about in it. Its texts are whole, and it has notes too. Of Session it fills in only the folder.
func OpenAt(r *trail.Reader, stream trail.Info, zone *time.Location) (*Conversation, error) {
	c := &Conversation{question: Question{Full: true, Zone: zone}, reader: r, info: stream, first: trail.Start, hasNotes: true}
	folder, err := files.Open(r, stream).Folder()
	c.Session.Folder = folder
	return c, cmp.Or(err, c.findSubagents())
}

// Seek makes the items begin so many before an event's own, or with 0 before the end. It reports
// whether there may be earlier ones.
func (c *Conversation) Seek(seq uint64, before int) (hasEarlier bool, err error) {
	c.first = c.reader.End()
	if seq > c.reader.Seq {
		return false, streams.NoEvent(seq, c.reader.Seq)
	}
	if seq != 0 {
		e, err := c.reader.Headers(seq)
		if err != nil {
			return false, err
		}
		c.first = trail.Position{Time: e.ValidFrom.UnixMicro(), Seq: seq}
	}
	return c.backUp(before)
}

// Limit makes [Conversation.Each] stop after so many items.
func (c *Conversation) Limit(items int) { c.question.Limit = items }

// noted has the kinds that are notes, with the keys of the body that sum each up.
var noted = map[string][]string{
	kind.Signal: {"name", "level", "value", "detail"}, kind.Fact: {"predicate", "value"}, kind.FactRetract: {"predicate"},
	kind.PainClose: {"lesion"}, kind.Turn: {"input"}, kind.Stage: {"stage", "status"}, kind.Reflex: {"text"},
}

func (d *describer) noteText(e ledger.Event) string {
	var words []string
	isFact := e.Kind == kind.Fact || e.Kind == kind.FactRetract
	if isFact {
		words = append(words, e.Subject)
	}
	for _, key := range noted[e.Kind] {
		words = append(words, rawjson.Value(e.Body).Get(key).Display())
	}
	// A correction stands at the time that it is about, when the agent didn't yet believe it.
	if isFact && e.RecordTime.Sub(e.ValidFrom) >= time.Second {
		words = append(words, "not recorded until "+d.time(e.RecordTime.UnixMicro()).Format(time.DateTime))
	}
	return e.Kind + ": " + strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " · ")
}
