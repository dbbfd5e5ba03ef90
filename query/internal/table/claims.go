package table

import (
	"iter"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/claims"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/projections/kind"
	"github.com/ansdb/ansdb/query/internal/value"
)

var claimsTable = sync.OnceValue(func() *Table {
	type row = claims.Claim
	check := func(name, doc string, get func(*sessions.Call) (string, error)) field[folded[row]] {
		return column(name, value.Text, doc, func(r *folded[row]) (value.Value, error) {
			if r.item.Check == nil {
				return value.Value{}, nil
			}
			text, err := get(r.item.Check)
			return textOrNull(text), err
		})
	}
	return streamTable(
		Table{Name: "claims", Doc: "Each sentence in which an agent says that tests, a build, a type check or a lint pass.", Key: []string{"seq", "text"}, Kinds: []string{kind.Message}},
		append(logFields(func(c *row) (uint64, time.Time) { return c.Seq, c.Time }),
			of("text", value.Text, "the sentence", func(c *row) value.Value { return value.OfText(c.Text) }),
			of("verdict", value.Text, "supported, stale, contradicted, unsupported or unknown", func(c *row) value.Value { return value.OfText(c.Verdict) }),
			of("evidence", value.JSON, "the seqs of the check's call and result, and of the edit that made it stale", func(c *row) value.Value { return seqsValue(c.Evidence) }),
			bodyText("source", sourceDoc, func(c *row) uint64 { return c.Seq }),
			check("command", "the check that the verdict rests on", func(c *sessions.Call) (string, error) {
				request, err := c.Request()
				return request.Target, err
			}),
			check("summary", "its runner's own summary line", func(c *sessions.Call) (string, error) {
				_, summary, err := c.Check()
				return summary, err
			}),
		),
		func(s *streamScan, stream sessions.Stream) iter.Seq2[row, error] {
			return func(yield func(row, error) bool) {
				reader, err := claims.Open(s.View, s.Seq, s.last)
				if err != nil {
					yield(row{}, err)
					return
				}
				defer func() { *s.Read += int64(reader.Scanned()) }()
				reader.Claims(stream.Agent(), stream.Session(), s.first)(yield)
			}
		},
	)
})
