// Package bundle writes and checks one file of evidence for some commits, which needs no store.
//
// A bundle has the commits with their links to sessions, those sessions' events with a proof for
// each, and a checkpoint whose signature also covers a digest of all that. Whoever checks it
// works the verdicts out from the events. FORMAT.md specifies it.
package bundle

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ansdb/ansdb/internal/evidence"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
)

const (
	formatName    = "ansdb-bundle"
	formatVersion = 1
	// MaxBytes is the size of the largest bundle, once it is decompressed.
	MaxBytes = 256 << 20
)

// Bundle is the file's content.
type Bundle struct {
	Format     string `json:"format"`
	V          int    `json:"v"`
	Checkpoint string `json:"checkpoint"`
	Range      string `json:"range"`
	// Commits is a list of [evidence.Linked], which is signed as it stands.
	Commits  jsontext.Value   `json:"commits"`
	Events   []ledger.Excerpt `json:"events"`
	Admitted []Admission      `json:"admitted,omitempty"`
}

// statement returns the checkpoint's line that covers the bundle: a digest of all but the
// checkpoint and the proofs, in the canonical JSON of RFC 8785.
func (b *Bundle) statement() (string, error) {
	covered := *b
	covered.Checkpoint, covered.Events = "", slices.Clone(b.Events)
	for i := range covered.Events {
		covered.Events[i].Proof = ""
	}
	text, err := json.Marshal(covered)
	if err == nil {
		err = (*jsontext.Value)(&text).Canonicalize()
	}
	digest := sha256.Sum256(text)
	return formatName + " " + base64.StdEncoding.EncodeToString(digest[:]), err
}

func refused(format string, args ...any) error {
	return &ledger.IntegrityError{Reason: fmt.Sprintf(format, args...)}
}

// Read parses a bundle, which may be compressed, and checks nothing else. One that is
// malformed is a [*ledger.IntegrityError].
func Read(r io.Reader) (*Bundle, error) { return read(r, MaxBytes) }

func read(r io.Reader, limit int) (*Bundle, error) {
	var text []byte
	in, err := textio.Unpack(r)
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(in, int64(limit)+1))
	}
	switch {
	case errors.Is(err, textio.ErrCompression):
		return nil, refused("the bundle is cut short or damaged: %v", err)
	case err != nil:
		return nil, err
	case len(text) > limit:
		return nil, refused("the bundle is too large: the limit is %d MiB", limit>>20)
	}
	var head struct {
		Format string `json:"format"`
		V      int    `json:"v"`
	}
	err = json.Unmarshal(text, &head)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, refused("the bundle is cut short: its JSON ends after %d bytes", len(text))
	case err != nil:
		return nil, refused("it is not a bundle, or has been altered: %v", err)
	case head.Format != formatName:
		return nil, refused(`it is not a bundle: it has no "format":%q`, formatName)
	case head.V != formatVersion:
		return nil, refused("the bundle has format %d, and this release reads only format %d: upgrade ansdb", head.V, formatVersion)
	}
	var b Bundle
	if err := json.Unmarshal(text, &b, json.RejectUnknownMembers(true)); err != nil {
		return nil, refused("the bundle has been altered: %v", err)
	}
	return &b, nil
}

// Write writes the bundle as JSON.
func (b *Bundle) Write(w io.Writer) error {
	text, err := json.Marshal(b, jsontext.WithIndent(" "))
	if err != nil {
		return err
	} else if len(text) >= MaxBytes {
		return errTooLarge
	}
	_, err = w.Write(append(text, '\n'))
	return err
}

var errTooLarge = fmt.Errorf("the bundle would be too large, over %d MiB: make one for fewer commits", MaxBytes>>20)

// Verified is what a bundle shows.
type Verified struct {
	OK bool `json:"ok"`
	// Origin and Size are the checkpoint's, and Events counts those that the bundle has.
	Origin string `json:"origin"`
	Size   uint64 `json:"size"`
	Events int    `json:"events"`
	// Withheld has the seq of each event whose body is missing, and that no revision stands in for.
	Withheld []uint64    `json:"withheld"`
	Admitted []Admission `json:"admitted"`
	*evidence.Report
}

// Verify checks the signature and every proof, and then judges the claims from the events.
// What is wrong is reported as a [*ledger.IntegrityError].
func (b *Bundle) Verify(key string) (*Verified, error) {
	checkpoint, err := ledger.OpenCheckpoint([]byte(b.Checkpoint), key)
	if err != nil {
		return nil, err
	}
	view, err := ledger.OpenExcerpts(checkpoint, b.Events)
	if err != nil {
		return nil, err
	}
	statement, err := b.statement()
	// The signed text ends at an empty line, so a fourth line that has any text is in it.
	lines := strings.Split(string(checkpoint.Signed), "\n")
	if err != nil || lines[3] != statement {
		return nil, refused("the bundle has been altered since it was signed: a commit was changed, or an event or its body was cut out or put in")
	}
	var commits []evidence.Linked
	if err := json.Unmarshal(b.Commits, &commits); err != nil {
		return nil, refused("the bundle's commits are malformed: %v", err)
	}
	report, err := evidence.Describe(view, b.Range, commits)
	if err != nil {
		return nil, err
	}
	withheld, err := discountWithheld(view, report)
	if err != nil {
		return nil, err
	}
	return &Verified{
		OK: true, Origin: checkpoint.Origin, Size: checkpoint.Size, Events: len(b.Events),
		Withheld: withheld, Admitted: append([]Admission{}, b.Admitted...), Report: report,
	}, nil
}
