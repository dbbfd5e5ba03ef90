package claims

import (
	"iter"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: spec.Trail, Tables: []func() *table.Table{claimsTable}}

var claimsTable = sync.OnceValue(func() *table.Table {
	check := func(name, doc string, get func(*calls.Call) (string, error)) table.Field[streams.Row[Claim]] {
		return table.Lazy(name, value.Text, doc, func(r *streams.Row[Claim]) (value.Value, error) {
			if r.Item.Check == nil {
				return value.Value{}, nil
			}
			text, err := get(r.Item.Check)
			return value.OfTextOrNull(text), err
		})
	}
	return streams.Table(
		table.Table{Name: "claims", Doc: "Each sentence in which an agent says that tests, a build, a type check or a lint pass.", Key: []string{"seq", "text"}, Kinds: []string{kind.Message}},
		append(streams.LogFields(func(c *Claim) (uint64, time.Time) { return c.Seq, c.Time }),
			streams.Column("text", value.Text, "the sentence", func(c *Claim) value.Value { return value.OfText(c.Text) }),
			streams.Column("verdict", value.Text, "supported, stale, contradicted, unsupported or unknown", func(c *Claim) value.Value { return value.OfText(c.Verdict) }),
			streams.Column("evidence", value.JSON, "the seqs of the check's call and result, and of the edit that made it stale", func(c *Claim) value.Value { return value.OfSeqs(c.Evidence) }),
			streams.BodyText("source", table.SourceDoc, func(c *Claim) uint64 { return c.Seq }),
			check("command", "the check that the verdict rests on", func(c *calls.Call) (string, error) {
				request, err := c.Request()
				return request.Target, err
			}),
			check("summary", "its runner's own summary line", func(c *calls.Call) (string, error) {
				_, summary, err := c.Check()
				return summary, err
			}),
		),
		func(s *streams.Scan, stream streams.Stream) iter.Seq2[Claim, error] {
			return func(yield func(Claim, error) bool) {
				reader, err := Open(s.View, s.Seq, s.Last)
				if err != nil {
					yield(Claim{}, err)
					return
				}
				defer func() { *s.Read += int64(reader.Scanned()) }()
				reader.Claims(stream.Agent(), stream.Session(), s.First)(yield)
			}
		},
	)
})
