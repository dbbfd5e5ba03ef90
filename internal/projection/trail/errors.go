package trail

import (
	"iter"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
)

// The index lists each failed result under its error's key, in the order of time, so that to
// find where an error was seen before costs only its own occurrences. As with uses, an entry
// is never taken back: a reader goes on to the stream's steps, which say what still counts.

// Failure is a failed result whose error can be told from others.
type Failure struct {
	// Error is the Hash of the error's key.
	Error uint64
	Position
	Agent, Session string
}

func (b *builder) noteError(s *entry, result *Step, e *ledger.Event) {
	key := outcome.ErrorKey(outcome.ReadStored(e.ID, rawjson.Value(e.Body)).Output())
	if key != "" {
		b.Set(stepKey(familyErrors, Hash(key), result.Position), binenc.Writer{}.Text(s.Agent).Text(s.Session))
	}
}

// FailuresWith yields the failures of all streams that have an error's key, newest first.
func (r *Reader) FailuresWith(key string) iter.Seq2[Failure, error] {
	return r.failures(kv.Range{From: stepKey(familyErrors, Hash(key), Start), To: stepKey(familyErrors, Hash(key), r.End()).End()})
}

// Failures yields them all, error by error, and of each the newest first.
func (r *Reader) Failures() iter.Seq2[Failure, error] {
	return r.failures(kv.Prefix(kv.Tag(familyErrors)))
}

func (r *Reader) failures(keys kv.Range) iter.Seq2[Failure, error] {
	keys.Reverse = true
	return func(yield func(Failure, error) bool) {
		for pair, err := range kv.Scan(r.index, keys) {
			if err != nil {
				yield(Failure{}, err)
				return
			}
			r.Scanned++
			value := binenc.NewReader(pair.Value)
			f := Failure{Agent: value.Text(), Session: value.Text()}
			f.Error, _ = pair.Key[1:].CutUint()
			f.Position, _ = positionIn(pair.Key)
			if f.Seq <= r.Seq && !r.End().Before(f.Position) && !yield(f, value.Err()) {
				return
			}
		}
	}
}
