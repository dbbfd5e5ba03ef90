package claims

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: spec.Trail, Folds: []trail.Projection{latestFold}, Tables: []func() *table.Table{claimsTable}, Knew: knewPart}

var claimsTable = sync.OnceValue(func() *table.Table {
	t := streams.LogTable(
		table.Table{Name: "claims", Doc: "Each sentence in which an agent says that tests, a build, a type check or a lint pass.", Kinds: []string{kind.Message, kind.ToolCall}},
		Of, func(c *Claim) (uint64, time.Time) { return c.Seq, c.Time },
		streams.Text("text", "the sentence", func(c *Claim) string { return c.Text }),
		streams.Text("verdict", "supported, stale, contradicted, unsupported or unknown", func(c *Claim) string { return c.Verdict }),
		streams.Column("evidence", value.JSON, "the seqs of the check's call and result, and of all else that bears on it", func(c *Claim) value.Value { return value.OfSeqs(c.Evidence) }),
		streams.BodyText("source", table.SourceDoc, func(c *Claim) uint64 { return c.Seq }),
		streams.Text("command", "the check that the verdict rests on", func(c *Claim) string { return c.Command }),
		streams.Text("summary", "its runner's own summary line", func(c *Claim) string { return c.Summary }),
		streams.Text("reason", "why it has that verdict", func(c *Claim) string { return c.Reason }),
		streams.Text("place", "message, commit or pull request", func(c *Claim) string { return c.Place }),
		streams.Column("caveats", value.JSON, "a list of name (weakened, partial or miscounted), detail and evidence", caveatsOf),
	)
	t.Key = []string{"seq", "text"}
	return t
})

func caveatsOf(c *Claim) value.Value {
	list := json.RawMessage("[]")
	var items []rawjson.Value
	for _, caveat := range c.Caveats {
		evidence, _ := json.Marshal(caveat.Evidence) // Numbers always encode.
		items = append(items, rawjson.Builder{}.Text("name", caveat.Name).Text("detail", caveat.Detail).Raw("evidence", evidence).Done())
	}
	if items != nil {
		list = json.RawMessage(rawjson.NewArray(items))
	}
	return value.OfJSON(list)
}
