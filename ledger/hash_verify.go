package ledger

import (
	"context"
	"errors"
	"maps"
	"math"

	"github.com/ansdb/ansdb/internal/kv"
)

// Report is what a successful verification found.
type Report struct {
	// Head is the last event. Its Seq is also the number of events.
	Head Head
	// Deep says that the indexes were compared too.
	Deep bool
	// Anchored is how many events an anchor vouches for, or 0 without one.
	Anchored uint64
}

// VerifyOption makes [Ledger.Verify] check more.
type VerifyOption func(*verification)

type verification struct {
	deep   bool
	anchor *Checkpoint
}

func newVerification(options []VerifyOption) (v verification) {
	for _, option := range options {
		option(&v)
	}
	return v
}

func (v verification) report(head Head) Report {
	report := Report{Head: head, Deep: v.deep}
	if v.anchor != nil {
		report.Anchored = v.anchor.Size
	}
	return report
}

// Anchored also checks that the ledger starts with a checkpoint's events, which reveals
// a cut tail or a rewritten suffix. The tree is worked out afresh from the log.
func Anchored(c Checkpoint) VerifyOption { return func(v *verification) { v.anchor = &c } }

// Deep also rebuilds the indexes in a temporary folder, and compares every key,
// value and cursor with the store's, since queries read those. An index that is
// behind is compared as far as it goes. Others may append meanwhile.
func Deep() VerifyOption { return func(v *verification) { v.deep = true } }

// Verify recomputes every digest and link, checks the order of seq and record
// time, and checks the checksums of the store's other data. It streams, on all
// cores. What is wrong is reported as an [*IntegrityError].
func (l *Ledger) Verify(ctx context.Context, options ...VerifyOption) (Report, error) {
	v := newVerification(options)
	view, err := l.View(ctx)
	if err != nil {
		return Report{}, err
	}
	scrubbed := make(chan error, 1)
	go func() { scrubbed <- l.scrub(ctx) }()
	_, _, logErr := l.site.checkStored(view.log, &view.tip.Head, v.anchor)
	err = <-scrubbed
	if logErr != nil {
		return Report{}, logErr
	}
	if damage, ok := errors.AsType[*IntegrityError](err); ok {
		return Report{}, broken(0, `%s; the log is whole, so "ansdb replay" may mend it`, damage.Reason)
	} else if err == nil && v.deep {
		err = l.auditIndexes(ctx)
	}
	if err != nil {
		return Report{}, err
	}
	return v.report(view.Head()), nil
}

// scrub checks the checksum of every block of every table.
func (l *Ledger) scrub(ctx context.Context) error {
	var from uint64
	for {
		err := l.with(ctx, func(b backend) error {
			next, err := b.scrub(ctx, from)
			if err == nil {
				from = next
			}
			return err
		})
		if err != nil || from == 0 {
			return err
		}
	}
}

// checkLog verifies the stored log up to head, or to its end if head is nil. It
// returns the end of the last whole batch, also with an error.
func checkLog(log kv.Reader, head *Head, anchor *Checkpoint) (tip, error) {
	c := newChain(anchor)
	last := uint64(math.MaxUint64)
	if head != nil {
		last = head.Seq
	}
	if last > 0 {
		for p, err := range wholePages(log) {
			if p != nil {
				err = checkPage(c, p, err, last)
			}
			if err != nil {
				return c.whole, at(c.next(), err)
			} else if c.last.Seq == last {
				break
			}
		}
	}
	switch {
	case head != nil && c.last.Seq < head.Seq:
		return c.whole, broken(c.next(), "the event is missing from the store")
	case head != nil && c.last.Hash != head.Hash:
		return c.whole, broken(head.Seq, "the event is not the one that was acknowledged")
	}
	if head != nil && len(c.unexplained) > 0 {
		// An erasure may have come after head, while the log was being read.
		later, _ := erasuresIn(log)
		maps.DeleteFunc(c.unexplained, func(seq uint64, _ bool) bool { return later[seq].seq > head.Seq })
	}
	return c.whole, c.end()
}

// checkPage adds to the chain the page's events up to last, or to where decoding failed.
func checkPage(c *chain, p *page, decodeErr error, last uint64) error {
	if p.first != c.next() {
		return broken(c.next(), "the event is missing from the store, or stored twice")
	}
	events := p.events
	if damage, ok := errors.AsType[*IntegrityError](decodeErr); ok {
		events = events[:damage.Seq-p.first]
	}
	for i := range events {
		if err := c.add(&events[i]); err != nil || c.last.Seq == last {
			return err
		}
	}
	return decodeErr
}
