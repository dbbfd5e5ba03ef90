package ledger

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ansdb/ansdb/internal/sys/parallel"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/internal/text/when"
)

const (
	// maxExportLine has room for the largest body, and headers escaped throughout.
	maxExportLine = MaxBodyBytes + 256<<10
	// An export is checked this many lines or bytes at a time.
	exportChunkLines = 8192
	exportChunkBytes = 4 << 20
)

// VerifyExport checks an export as [Ledger.Verify] checks a store, and needs no
// store. The export may be compressed with gzip or zstd. [Deep] means nothing here.
func VerifyExport(ctx context.Context, r io.Reader, options ...VerifyOption) (Report, error) {
	v := verification{anchor: newVerification(options).anchor}
	last, err := readExport(ctx, r, newChain(v.anchor), func([]Event) error { return nil })
	if err != nil {
		return Report{}, err
	}
	return v.report(last.Head), nil
}

// readExport verifies an export, and hands on its events a chunk at a time.
func readExport(ctx context.Context, r io.Reader, c *chain, accept func([]Event) error) (tip, error) {
	had := c.last
	in, err := textio.Unpack(r)
	if err != nil {
		return tip{}, exportReadError(c, 1, err)
	}
	lines := textio.NewLines(in, maxExportLine)
	for ctx.Err() == nil {
		chunk, stoppedAt, readErr := readChunk(lines)
		events, errs := make([]Event, len(chunk)), make([]error, len(chunk))
		_ = parallel.Each(len(chunk), 64, func(i int) error {
			errs[i] = events[i].parseExport(chunk[i].Text)
			return errs[i]
		})
		fresh := events[:0]
		for i := range events {
			if c.until != 0 && c.last.Seq == c.until {
				break
			} else if errs[i] == nil && c.last == had && events[i].Seq <= had.Seq {
				continue
			}
			if err := checkExported(c, &events[i], errs[i]); err != nil {
				if damage, ok := errors.AsType[*IntegrityError](err); ok {
					damage.Reason += fmt.Sprintf(" (line %d)", chunk[i].Number)
				}
				return tip{}, err
			}
			fresh = append(fresh, events[i])
		}
		if err := accept(fresh); err != nil {
			return tip{}, err
		}
		if errors.Is(readErr, io.EOF) || c.until != 0 && c.last.Seq == c.until {
			if err := c.end(); err != nil {
				return tip{}, err
			}
			return c.last, nil
		} else if readErr != nil {
			return tip{}, exportReadError(c, stoppedAt, readErr)
		}
	}
	return tip{}, ctx.Err()
}

func readChunk(lines *textio.Lines) (chunk []textio.Line, stoppedAt int, err error) {
	for size := 0; len(chunk) < exportChunkLines && size < exportChunkBytes; {
		line, err := lines.Next()
		if err != nil {
			return chunk, line.Number, err
		}
		line.Text = bytes.Clone(line.Text)
		chunk, size = append(chunk, line), size+len(line.Text)
	}
	return chunk, 0, nil
}

func exportReadError(c *chain, line int, err error) error {
	if errors.Is(err, textio.ErrLineTooLong) {
		return broken(c.next(), "the line is longer than any event, whose body has a limit of 64 MiB (line %d)", line)
	} else if errors.Is(err, textio.ErrCompression) {
		return broken(c.next(), "%v (line %d)", err, line)
	}
	return err
}

// newerExport is the "v" of a line that a later release wrote.
type newerExport uint64

func (n newerExport) Error() string {
	return newerFormat("the export", uint64(n), formatVersion).Error()
}

func checkExported(c *chain, e *Event, parseErr error) error {
	// Only a first line speaks for the file: a later one with another v was changed.
	if _, newer := errors.AsType[newerExport](parseErr); newer && c.next() == 1 {
		return parseErr
	} else if newer {
		return broken(c.next(), "its v differs from that of the events before it")
	} else if parseErr != nil {
		return broken(c.next(), "%v", parseErr)
	}
	return c.add(e)
}

// exportKeys are the keys of an export's line, in the order of exportLine's fields.
var exportKeys = [...]string{
	"v", "seq", "record_time", "valid_from", "valid_to", "kind", "agent", "session", "subject", "id",
	"backfilled", "continues", "prev", "hash", "salt", "body", "digest",
}

// exportLine takes a line's members apart, and keeps the first fault.
type exportLine struct {
	members map[string]rawjson.Value
	err     error
}

// parseExport reads one line, and checks the event against its own hash. It is
// strict, because the hash would not cover a key that is unknown or repeated.
func (e *Event) parseExport(text []byte) error {
	if _, err := rawjson.Clean(text, rawjson.MaxDepth+1); err != nil {
		return fmt.Errorf("the line is not an event: %w", err)
	}
	line := exportLine{members: make(map[string]rawjson.Value, len(exportKeys))}
	line.split(text)
	if v, _ := line.members["v"].Int(); v > formatVersion {
		return newerExport(v)
	} else if v != formatVersion {
		return errors.New(`the line is not an event of an export: it has no "v":1`)
	}
	seq, ok := line.members["seq"].Int()
	line.check("seq", ok && seq > 0)
	e.Seq, e.RecordTime, e.ValidFrom = uint64(seq), line.time("record_time"), line.time("valid_from")
	if line.members["valid_to"].Given() {
		e.ValidTo = line.time("valid_to")
		line.check("valid_to", e.ValidTo.After(e.ValidFrom))
	}
	for i, header := range e.headers() {
		*header = line.header(headerNames[i])
	}
	e.Backfilled, e.Continues = line.flag("backfilled"), line.flag("continues")
	line.hex("prev", e.Prev[:])
	line.hex("hash", e.Hash[:])
	e.Body, e.Erased = []byte(line.members["body"]), line.members["digest"] != nil
	if e.Erased {
		line.hex("digest", e.digest[:])
		line.check("digest", e.Body == nil && line.members["salt"] == nil)
	} else {
		line.hex("salt", e.salt[:])
		line.check("body", e.Body != nil && len(e.Body) <= MaxBodyBytes)
		e.digest = digestOf(&e.salt, e.Body)
	}
	if line.err == nil && e.leafHash() != e.Hash {
		return errors.New("the event doesn't match its hash")
	}
	return line.err
}

func (l *exportLine) split(object rawjson.Value) {
members:
	for key, value := range object.Members() {
		for _, name := range exportKeys {
			if name == string(key) && l.members[name] == nil {
				l.members[name] = value
				continue members
			}
		}
		if l.err == nil {
			l.err = fmt.Errorf("the key %.40q is unknown or repeated, and no hash covers it", key)
		}
	}
}

func (l *exportLine) check(key string, ok bool) {
	if !ok && l.err == nil {
		l.err = fmt.Errorf("its %s is missing or malformed", key)
	}
}

func (l *exportLine) time(key string) time.Time {
	t, err := time.Parse(time.RFC3339Nano, l.members[key].Text())
	l.check(key, err == nil && when.InRange(t) && t.Nanosecond()%1000 == 0)
	return t.UTC()
}

func (l *exportLine) header(key string) string {
	if !l.members[key].Given() {
		return ""
	}
	text, ok := l.members[key].ExactText()
	l.check(key, ok && len(text) <= MaxHeaderBytes)
	return text
}

func (l *exportLine) flag(key string) bool {
	l.check(key, l.members[key].Kind() <= rawjson.Bool)
	return l.members[key].True()
}

func (l *exportLine) hex(key string, into []byte) {
	value := l.members[key]
	ok := value.Kind() == rawjson.String && len(value) == 2+hex.EncodedLen(len(into)) && !bytes.ContainsAny(value, "ABCDEF")
	if ok {
		_, err := hex.Decode(into, value[1:len(value)-1])
		ok = err == nil
	}
	l.check(key, ok)
}
