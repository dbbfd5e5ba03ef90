package diagnosis

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// Closing is a lesion that was closed by hand.
type Closing struct {
	Agent   string `json:"agent"`
	Session string `json:"session"`
	Lesion  string `json:"lesion"`
	Action  string `json:"action"`
	// Artifact is the repair's path, and Proof the seq of the check that passed after it.
	Artifact string `json:"artifact"`
	Proof    uint64 `json:"proof"`
	Seq      uint64 `json:"seq"`
}

// Close records that an open lesion, named by its id or its action, was repaired.
// The artifact must exist, and the proof must be a passing check, by its call or
// its result, that the agent began after the lesion's last failure.
func Close(ctx context.Context, db *ansdb.DB, q Question, name, artifact string, proof uint64) (c Closing, err error) {
	digest, err := digestOf(artifact)
	if err != nil {
		return c, fmt.Errorf("the artifact: %w", err)
	} else if artifact, err = filepath.Abs(artifact); err != nil {
		return c, err
	}
	for {
		r, err := Read(ctx, db, q)
		if err != nil {
			return c, err
		}
		c = Closing{Agent: r.Agent, Session: r.Session, Artifact: artifact, Proof: proof}
		entries, err := r.closing(&c, name, digest)
		if err != nil {
			return c, err
		}
		// A failure that arrives in between would be closed by an older proof.
		result, err := db.Append(ctx, entries, ledger.ExpectSubject(r.Agent, "", r.View.Head().Seq))
		c.Seq = result.Head.Seq
		if err == nil && entries[0].Kind == kind.Signal {
			return c, checkSignalClosed(ctx, db, q.Again(r), c)
		}
		if !errors.Is(err, ledger.ErrUnexpectedSeq) {
			return c, err
		}
	}
}

// checkSignalClosed fails if the signal's new level did not reach the session that was named.
func checkSignalClosed(ctx context.Context, db *ansdb.DB, q Question, c Closing) error {
	q.At, q.Seq = time.Time{}, c.Seq
	r, err := Read(ctx, db, q)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(r.Pain.Lesions, func(l physiology.Lesion) bool { return l.ID == c.Lesion }) {
		return fmt.Errorf("the signal %.60q is now ok for %s, but session %q is over, and keeps its signals as they stood", c.Action, c.Agent, c.Session)
	}
	return nil
}

func (r *Reading) closing(c *Closing, name, digest string) ([]ansdb.Entry, error) {
	i := slices.IndexFunc(r.Pain.Lesions, func(l physiology.Lesion) bool { return l.ID == name || l.Action == name })
	if i < 0 {
		var open []string
		for _, l := range r.Pain.Lesions {
			open = append(open, fmt.Sprintf("%s (%.40q)", l.ID, l.Action))
		}
		return nil, fmt.Errorf("session %q has no open lesion %.60q; it has %s", r.Session, name, cmp.Or(strings.Join(open, ", "), "none"))
	}
	lesion := r.Pain.Lesions[i]
	c.Lesion, c.Action = lesion.ID, lesion.Action
	last, err := r.View.Event(lesion.Evidence[len(lesion.Evidence)-1], ledger.Headers)
	if err == nil {
		err = r.checkProof(c.Proof, last)
	}
	body := rawjson.Builder{}.Text("lesion", c.Lesion).Text("artifact", c.Artifact).Text("artifact_sha256", digest).Int("proof", int64(c.Proof))
	closed := ansdb.Entry{Kind: kind.PainClose, Agent: r.Agent, Session: r.Session, Body: []byte(body.Done())}
	if lesion.Sort != physiology.SortSignal {
		return []ansdb.Entry{closed}, err
	}
	// A signal is a lesion until it is ok, in the stream that has it.
	body = rawjson.Builder{}.Text("name", lesion.Action).Text("level", "ok").Text("detail", "closed by hand")
	return []ansdb.Entry{{Kind: kind.Signal, Agent: r.Agent, Session: last.Session, Body: []byte(body.Done())}, closed}, err
}

func (r *Reading) checkProof(seq uint64, failure ledger.Event) error {
	call, err := r.callAt(seq)
	if err != nil {
		return fmt.Errorf("the proof: %w", err)
	}
	runner, _, err := call.Check()
	result, outcomeErr := call.CheckOutcome()
	switch err = errors.Join(err, outcomeErr); {
	case err != nil:
		return err
	case runner == "":
		return fmt.Errorf("the proof, seq %d, is no check: it ran no tests, build, type checker or linter", seq)
	case result != string(outcome.OK):
		return fmt.Errorf("the proof, seq %d, did not pass: %s is %s", seq, runner, result)
	case call.Time.Before(failure.ValidFrom) || call.Time.Equal(failure.ValidFrom) && call.Seq < failure.Seq:
		return fmt.Errorf("the proof, seq %d, began before the lesion's last failure, seq %d: run the check again", seq, failure.Seq)
	}
	return nil
}

// callAt returns the agent's call whose own event, or whose result, is seq.
func (r *Reading) callAt(seq uint64) (*calls.Call, error) {
	t, err := streams.Open(r.View, r.View.Head().Seq, r.At)
	if err != nil {
		return nil, err
	}
	e, err := t.Reader.Headers(seq)
	if err != nil {
		return nil, err
	}
	all, err := t.Streams(e.Session)
	for _, s := range all {
		if s.Agent() != r.Agent || e.Agent != r.Agent {
			continue
		}
		for call, err := range calls.Of(t, s, when.FromMicros(when.Min), e.ValidFrom) {
			if err != nil || call.Seq == seq || call.ResultSeq == seq {
				return call, err
			}
		}
	}
	return nil, errors.Join(err, fmt.Errorf("seq %d is no tool call or result of %s: see the seq and result_seq of tool_calls", seq, r.Agent))
}

// digestOf returns a file's SHA-256 in hex, or "" for anything else that exists.
func digestOf(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), errors.Join(err, file.Close())
}
