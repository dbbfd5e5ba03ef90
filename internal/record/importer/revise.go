package importer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/keep/redact"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// reviser corrects what an older reader made of the files that are being read again.
//
// An event that today's reader has made or corrected is never revised, so editing a log
// can't rewrite its record. An event is withdrawn only if its file is sure to have the
// line that it came from still, so a log that was cut short or replaced loses nothing.
type reviser struct {
	db *ansdb.DB
	// view is what open last read.
	view *ledger.View
	// met has the events of older readers that the files still yield. One is true once its
	// own file has been compared with it.
	met map[uint64]bool
	// files has what is known of each file that was read to its end, or had such events.
	files map[*input]*rereading
}

// rereading is how a file's lines compare with those that its events cite.
type rereading struct {
	ended bool
	// moved says that some event is not on the line where it was, and lastKept is the
	// last line that has its event still.
	moved    bool
	lastKept int
}

func (v *reviser) of(in *input) *rereading {
	if v.files[in] == nil {
		v.files[in] = &rereading{}
	}
	return v.files[in]
}

func (v *reviser) open(ctx context.Context) (*trail.Reader, error) {
	view, err := v.db.View(ctx)
	if err != nil {
		return nil, err
	}
	v.view = view
	return trail.Open(view, view.Head().Seq, when.Max)
}

// event returns an event as revised. It counts as erased also if a masked copy stands in for it.
func (v *reviser) event(stored *trail.Reader, seq uint64) (e ledger.Event, isErased bool, err error) {
	recorded, err := v.view.Event(seq, ledger.Headers)
	if err != nil {
		return e, false, err
	}
	e, err = stored.Event(seq)
	return e, recorded.Erased || e.Erased, err
}

// corrections returns the revisions that a committed batch's duplicates call for.
func (v *reviser) corrections(ctx context.Context, b *batch, receipts []ledger.Receipt) (*batch, error) {
	for _, in := range b.ended {
		v.of(in).ended = true
	}
	var (
		revisions batch
		stored    *trail.Reader
		err       error
	)
	for i, receipt := range receipts {
		if !receipt.Duplicate || !b.origins[i].input.recheck {
			continue
		}
		if stored == nil {
			if stored, err = v.open(ctx); err != nil {
				return nil, err
			}
		}
		if err := v.correct(&revisions, stored, receipt.Seq, &b.entries[i], b.origins[i]); err != nil {
			return nil, err
		}
	}
	return &revisions, nil
}

func (v *reviser) correct(revisions *batch, stored *trail.Reader, seq uint64, entry *ledger.Entry, from origin) error {
	old, isErased, err := v.event(stored, seq)
	if err != nil || isErased || v.met[seq] {
		return err
	}
	if secret.HasMask(old.Body) {
		entry.Body = redact.Body(entry.Body) // Redaction may have been turned off since.
	}
	was, withdrawn := trail.OriginOf(old.Body), old.Kind == ""
	if !withdrawn && (was.Path == "" || was.Reader >= from.input.Reader) {
		return nil
	}
	if withdrawn {
		replaced, err := isReplaced(v.view, old.ID)
		if err != nil || replaced {
			return err
		}
	}
	// A fork's file repeats its parent's events, under another session.
	sameFile := was.Path == from.input.absolute
	v.met[seq] = withdrawn || sameFile || old.Session == entry.Session
	if sameFile {
		file := v.of(from.input)
		file.moved, file.lastKept = file.moved || was.Line != from.line, max(file.lastKept, from.line)
	}
	if !v.met[seq] || old.Session == entry.Session && sameReading(&old, entry) {
		return nil
	}
	// The agent is the user's choice, and no part of a reading.
	old.Session = entry.Session
	return revisions.revise(stored, &old, revision.Correction(entry.Kind, rawjson.Value(entry.Body)), from)
}

// withdrawals returns a revision for each event that an older reader made, and that no
// file of this run yields. It comes last, since any file may hold any event.
func (v *reviser) withdrawals(ctx context.Context) (*batch, error) {
	var revisions batch
	files := slices.DeleteFunc(slices.Collect(maps.Keys(v.files)), func(in *input) bool {
		return !in.recheck || !v.files[in].ended || in.changed.IsZero() || in.DamagedLines > 0
	})
	if len(files) == 0 {
		return &revisions, nil
	}
	slices.SortFunc(files, func(a, b *input) int { return cmp.Compare(a.absolute, b.absolute) })
	stored, err := v.open(ctx)
	if err != nil {
		return nil, err
	}
	newest := slices.Max(slices.Collect(maps.Values(readerVersions())))
	for _, in := range files {
		for version := int64(1); version <= newest; version++ {
			if err := v.withdrawVersion(&revisions, stored, in, version); err != nil {
				return nil, err
			}
		}
	}
	return &revisions, nil
}

// withdrawVersion goes through what readers of one version made of a file. That may be a
// reader of another format, which took the file for its own.
func (v *reviser) withdrawVersion(revisions *batch, stored *trail.Reader, in *input, version int64) error {
	for seq, err := range stored.Imported(in.absolute, version) {
		if err != nil {
			return err
		}
		if _, yielded := v.met[seq]; yielded {
			continue
		}
		old, isErased, err := v.event(stored, seq)
		if err != nil {
			return err
		}
		if isErased {
			continue
		}
		isOwn := strings.HasPrefix(old.ID, in.Format+":")
		// The rest came after today's reader had first read the file.
		if isOwn && version >= in.Reader {
			return nil
		}
		was := trail.OriginOf(old.Body)
		if was.Path != in.absolute || isOwn && was.Reader >= in.Reader || !v.files[in].stillHas(was.Line, in.changed, old.RecordTime) {
			continue
		}
		reason := fmt.Sprintf("version %d of the reader of %s finds no such event", in.Reader, in.Format)
		if err := revisions.revise(stored, &old, revision.Withdrawal(reason), origin{input: in, line: was.Line}); err != nil {
			return err
		}
	}
	return nil
}

// stillHas reports whether a line is sure to be what it was when it was imported: the file
// has not changed since, or has only grown.
func (r *rereading) stillHas(line int, changed, imported time.Time) bool {
	return changed.Before(imported) || !r.moved && line <= r.lastKept
}

// revise adds a revision of an event. Its id names the revision before, so that of two
// imports which run at once only one adds it.
func (b *batch) revise(stored *trail.Reader, e *ledger.Event, body rawjson.Value, from origin) error {
	previous, err := stored.Revision(e.Seq)
	b.origins, b.entries = append(b.origins, from), append(b.entries, ledger.Entry{
		Kind: revision.Kind, Agent: e.Agent, Session: e.Session, Subject: revision.Subject(e.Seq), ValidFrom: e.ValidFrom,
		ID: fmt.Sprintf("revision:%d:%d", e.Seq, previous), Body: []byte(body),
	})
	return err
}

// sameReading reports whether an entry says what a stored event does, wherever it was read.
func sameReading(old *ledger.Event, entry *ledger.Entry) bool {
	if old.Kind != entry.Kind {
		return false
	}
	isResult := old.Kind == kind.ToolResult
	if isResult {
		// The first release kept less evidence, which matters only where it led elsewhere.
		before, now := outcome.ReadStored(old.ID, rawjson.Value(old.Body)), outcome.ReadStored(entry.ID, rawjson.Value(entry.Body))
		gainsCode := rawjson.Value(old.Body).Get("exit_code") == nil && rawjson.Value(entry.Body).Get("exit_code") != nil
		if gainsCode || !outcome.SameEvidence(before, now) && before.Written != now.Written {
			return false
		}
	}
	content := func(body rawjson.Value) [32]byte {
		var kept rawjson.Builder
		for key, value := range body.Members() {
			if name := string(key); name != "source" && name != "reader" && (!isResult || !outcome.IsJudgementKey(name)) {
				kept = kept.Raw(name, value)
			}
		}
		return rawjson.Fingerprint(kept.Done())
	}
	return content(rawjson.Value(old.Body)) == content(rawjson.Value(entry.Body))
}
