package fleet

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/ansdb/ansdb/ledger"
)

// VerifyOptions are the choices of [Verify], whose zero values are the defaults.
type VerifyOptions struct {
	// Keys are verifier keys with white space between them. Each one's ledger must be
	// there. Any other ledger is checked with the key in its own folder.
	Keys     string
	Progress Progress
}

// Verdict is what [Verify] found of one ledger.
type Verdict struct {
	OK     bool   `json:"ok"`
	Origin string `json:"origin"`
	Folder string `json:"folder"`
	Key    string `json:"key,omitempty"`
	// Trusted says that the key was given, and not taken from the storage.
	Trusted bool        `json:"key_trusted"`
	Events  uint64      `json:"events"`
	Head    ledger.Head `json:"head,omitzero"`
	// Unsigned counts the segments beyond the checkpoint, which are not checked.
	Unsigned int `json:"unsigned_segments"`
	// Unerased counts the bodies that an erase event names, and that are still there.
	Unerased int `json:"unerased_bodies"`
	// Seq and Reason are those of a [ledger.IntegrityError].
	Seq    uint64 `json:"seq,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Verify checks every ledger in the storage against its checkpoint, a segment at a time.
// Damage is in the verdicts. An error means that it couldn't tell, or found no ledger.
func Verify(ctx context.Context, storage Storage, options VerifyOptions) ([]Verdict, error) {
	keys, err := keysByOrigin(options.Keys)
	if err != nil {
		return nil, err
	}
	all, err := discover(ctx, storage)
	if err != nil {
		return nil, err
	}
	var verdicts []Verdict
	missing := maps.Clone(keys)
	for _, r := range all {
		delete(missing, r.origin())
		v := Verdict{Origin: r.origin(), Folder: r.folder, Key: keys[r.origin()]}
		err := r.verify(ctx, &v, options.Progress)
		if damage, ok := errors.AsType[*ledger.IntegrityError](err); ok {
			v.Seq, v.Reason = damage.Seq, damage.Reason
		} else if err != nil {
			return nil, err
		}
		v.OK = err == nil
		verdicts = append(verdicts, v)
	}
	for _, origin := range slices.Sorted(maps.Keys(missing)) {
		verdicts = append(verdicts, Verdict{Origin: origin, Folder: remoteOf(storage, origin).folder, Key: keys[origin], Trusted: true,
			Reason: "its key was given, but the ledger is missing"})
	}
	if len(verdicts) == 0 {
		return nil, noLedger(storage)
	}
	return verdicts, nil
}

func (r remote) verify(ctx context.Context, v *Verdict, progress Progress) error {
	if v.Trusted = v.Key != ""; !v.Trusted {
		key, err := r.key(ctx)
		if err != nil {
			return err
		}
		v.Key = key
	}
	return r.read(ctx, v.Key, func(c ledger.Checkpoint) error {
		all, strays, err := r.segments(ctx, 0)
		if err != nil {
			return err
		} else if len(strays) > 0 {
			return broken(0, "%.200q is no part of the ledger, but a query would read it: move it away", strays[0])
		}
		a := audit{remote: r, size: c.Size, erased: map[uint64]bool{}, progress: progress}
		signed := all[:all.upTo(c.Size)]
		report, err := a.run(ctx, signed, c)
		if err == nil {
			v.Events, v.Head, v.Unsigned, v.Unerased = c.Size, report.Head, len(all)-len(signed), a.unerased
		}
		return err
	})
}

// audit joins a ledger's segments into an export, and checks what the chain can't: that
// each is where its name says, and that erased bodies are gone.
type audit struct {
	remote
	progress   Progress
	size, last uint64
	erased     map[uint64]bool
	unerased   int
}

func (a *audit) run(ctx context.Context, signed segments, c ledger.Checkpoint) (ledger.Report, error) {
	ctx, cancel := context.WithCancel(ctx)
	in, out := io.Pipe()
	joined := make(chan struct{})
	go func() {
		defer close(joined)
		out.CloseWithError(a.join(ctx, out, signed))
	}()
	report, err := ledger.VerifyExport(ctx, in, ledger.Anchored(c))
	cancel()
	in.CloseWithError(context.Canceled)
	<-joined
	return report, err
}

func (a *audit) join(ctx context.Context, w io.Writer, signed segments) error {
	out := bufio.NewWriterSize(w, 256<<10)
	for _, first := range signed {
		a.progress.report(a.last, a.size)
		// Flushing first lets the chain find any earlier fault.
		if err := a.copy(ctx, out, first); out.Flush() != nil || err != nil {
			return err
		}
	}
	return nil
}

func (a *audit) copy(ctx context.Context, out *bufio.Writer, first uint64) error {
	if first > a.last+1 {
		return broken(a.last+1, "%s is missing", segmentName(a.last+1))
	} else if first <= a.last {
		return broken(first, "%s overlaps the segment before it", segmentName(first))
	}
	data, _, err := a.need(ctx, segmentName(first), first)
	if err != nil {
		return err
	}
	for line, err := range linesOf(first, data) {
		if err != nil {
			return err
		} else if a.last++; a.last > a.size {
			return broken(a.last, "%s goes on beyond the checkpoint", segmentName(first))
		}
		a.noteErasure(line)
		_, _ = out.Write(line) // The next write reports its error.
		if err := out.WriteByte('\n'); err != nil {
			return err
		}
	}
	return nil
}

func (a *audit) noteErasure(line []byte) {
	if !bytes.Contains(line, []byte(`"digest"`)) && !bytes.Contains(line, []byte(`"`+kindErase+`"`)) {
		return
	}
	if claimed := claimOf(line); claimed.Digest != "" {
		a.erased[a.last] = true
	} else if claimed.Kind == kindErase {
		for _, target := range targetsOf(claimed.Body) {
			if !a.erased[target] {
				a.erased[target] = true
				a.unerased++
			}
		}
	}
}
