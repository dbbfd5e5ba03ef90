package ledger

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Export writes every event to w as JSON Lines, in the form that FORMAT.md gives,
// and returns the last one written. It verifies the log first. If that is damaged,
// Export writes the whole batches before the damage, which [Restore] accepts, and
// returns an [*IntegrityError] as well.
func (l *Ledger) Export(ctx context.Context, w io.Writer) (Head, error) {
	view, err := l.View(ctx)
	if err != nil {
		return Head{}, err
	}
	log, whole, damage := l.site.checkStored(view.log, &view.tip.Head, nil)
	if _, damaged := errors.AsType[*IntegrityError](damage); damage != nil && !damaged {
		return Head{}, damage
	}
	view.log, view.tip = log, whole
	if damage != nil {
		head, err := view.exportRemains(w)
		return head, cmp.Or(err, damage)
	} else if err := view.Export(w, 1, whole.Seq); err != nil {
		return Head{}, err
	}
	return whole.Head, nil
}

// exportRemains writes what is whole of a damaged log. If the damage has cut erased
// events off from their erase event, it adds one, since they could not be restored otherwise.
func (v *View) exportRemains(w io.Writer) (Head, error) {
	known, _ := erasuresIn(v.log) // It reads as far as it can.
	v.erasures = func() (erasures, error) { return nil, nil }
	var orphans []rawjson.Value
	for seq := uint64(1); seq <= v.tip.Seq; seq++ {
		e, err := v.event(seq, Headers)
		if err != nil {
			return Head{}, err
		} else if by := known[seq]; e.Erased && by.seq > v.tip.Seq {
			orphans = append(orphans, by.remnant)
		} else if e.Erased && by.seq == 0 {
			orphans = append(orphans, remnantOf(e, Erasure{}))
		}
	}
	if err := v.Export(w, 1, v.tip.Seq); err != nil || orphans == nil {
		return v.tip.Head, err
	}
	e := Event{Seq: v.tip.Seq + 1, Prev: v.tip.Hash, RecordTime: v.Now(), Kind: kindErase, Body: eraseBody("these bodies were missing when a damaged store was salvaged", orphans)}
	_, _ = rand.Read(e.salt[:]) // It never fails.
	e.ValidFrom, e.digest = e.RecordTime, digestOf(&e.salt, e.Body)
	e.Hash = e.leafHash()
	_, err := w.Write(e.appendExport(nil))
	return e.tip().Head, err
}

// Export writes the events from seq first to last as lines of an export. It checks each
// against its hash, but not the chain.
func (v *View) Export(w io.Writer, first, last uint64) error {
	out := bufio.NewWriterSize(w, 256<<10)
	for seq := max(first, 1); seq <= last; seq++ {
		e, err := v.event(seq, Whole)
		if err == nil && e.Erased {
			// A salvage has no erasures, since it explains them all itself.
			var all erasures
			if all, err = v.lazyErasures()(); err == nil && all != nil && (all[seq].seq == 0 || all[seq].seq > v.tip.Seq) {
				err = fmt.Errorf("seq %d was erased while the events were being written out, so they would not verify: run it again", seq)
			}
		}
		if err == nil {
			_, err = out.Write(e.appendExport(out.AvailableBuffer()))
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

func (e *Event) appendExport(b []byte) []byte {
	b = strconv.AppendUint(append(b, `{"v":1,"seq":`...), e.Seq, 10)
	b = appendTime(append(b, `,"record_time":`...), e.RecordTime)
	b = appendTime(append(b, `,"valid_from":`...), e.ValidFrom)
	if b = append(b, `,"valid_to":`...); e.ValidTo.IsZero() {
		b = append(b, "null"...)
	} else {
		b = appendTime(b, e.ValidTo)
	}
	for i, text := range e.headers() {
		b = append(append(append(b, `,"`...), headerNames[i]...), `":`...)
		b = rawjson.AppendString(b, *text)
	}
	b = strconv.AppendBool(append(b, `,"backfilled":`...), e.Backfilled)
	b = strconv.AppendBool(append(b, `,"continues":`...), e.Continues)
	b = appendHex(append(b, `,"prev":`...), e.Prev[:])
	b = appendHex(append(b, `,"hash":`...), e.Hash[:])
	if e.Erased {
		b = appendHex(append(b, `,"digest":`...), e.digest[:])
	} else {
		b = appendHex(append(b, `,"salt":`...), e.salt[:])
		b = append(append(b, `,"body":`...), e.Body...)
	}
	return append(b, "}\n"...)
}

func appendTime(b []byte, t time.Time) []byte {
	return append(t.AppendFormat(append(b, '"'), time.RFC3339Nano), '"')
}

func appendHex(b, data []byte) []byte { return append(hex.AppendEncode(append(b, '"'), data), '"') }
