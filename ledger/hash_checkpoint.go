package ledger

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"

	"github.com/ansdb/ansdb/internal/text/textio"
)

// Checkpoint is a signed statement of a ledger's first Size events, in the form of
// c2sp.org/tlog-checkpoint. Kept elsewhere, it is an anchor: no ledger that was cut
// or rewritten before that point can match it.
type Checkpoint struct {
	// Origin names the ledger: "ansdb/" and its first event's hash, in hex.
	Origin string
	Size   uint64
	// Root is that of the events' RFC 6962 Merkle tree.
	Root Hash
	// Signed is the checkpoint as text, and Key the verifier key of its signature.
	Signed []byte
	Key    string
}

func originOf(first Hash) string { return "ansdb/" + first.String() }

func (c *Checkpoint) text() string {
	return fmt.Sprintf("%s\n%d\n%s\n", c.Origin, c.Size, base64.StdEncoding.EncodeToString(c.Root[:]))
}

// OpenCheckpoint checks a checkpoint's signature with a verifier key. One that is
// malformed, or not signed with that key, is an [*IntegrityError].
func OpenCheckpoint(signed []byte, key string) (Checkpoint, error) {
	c := Checkpoint{Signed: asWritten(signed), Key: strings.TrimSpace(key)}
	verifier, err := note.NewVerifier(c.Key)
	if err != nil {
		return Checkpoint{}, ErrBadKey
	}
	opened, err := note.Open(c.Signed, note.VerifierList(verifier))
	if _, unsigned := errors.AsType[*note.UnverifiedNoteError](err); unsigned {
		return Checkpoint{}, broken(0, "the checkpoint is not signed with the key %s", c.Key)
	} else if _, wrong := errors.AsType[*note.InvalidSignatureError](err); wrong {
		return Checkpoint{}, broken(0, "the checkpoint has been changed since it was signed")
	} else if err != nil {
		return Checkpoint{}, broken(0, "it is not a signed checkpoint (%v)", err)
	}
	lines := append(strings.SplitN(opened.Text, "\n", 4), "", "")
	root, _ := base64.StdEncoding.DecodeString(lines[2])
	c.Origin = lines[0]
	c.Size, _ = strconv.ParseUint(lines[1], 10, 63)
	if copy(c.Root[:], root); c.Size == 0 || !strings.HasPrefix(opened.Text, c.text()) {
		return Checkpoint{}, broken(0, "the signed text is not a checkpoint")
	} else if c.Origin != verifier.Name() {
		return Checkpoint{}, broken(0, "the checkpoint is of the ledger %.80q, and the key of %s", c.Origin, verifier.Name())
	}
	return c, nil
}

// asWritten undoes what an editor, a mail or a shell may have done to a short text.
func asWritten(text []byte) []byte {
	if in, err := textio.Decode(bytes.NewReader(text)); err == nil {
		text, _ = io.ReadAll(io.LimitReader(in, 1<<20))
	}
	return append(bytes.TrimSpace(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))), '\n')
}

// anchoring follows a chain as far as a checkpoint.
type anchoring struct {
	Checkpoint
	tree frontier
}

func (a *anchoring) add(e *Event) error {
	if origin := a.Origin; e.Seq == 1 && originOf(e.Hash) != origin {
		return broken(1, "it is not the first event of the anchor's ledger, %s: this is another ledger, or was rewritten from the start", origin)
	} else if e.Seq <= a.Size {
		a.tree.add(e.Hash)
	}
	return nil
}

func (a *anchoring) end() error {
	if a.tree.size < a.Size {
		return broken(a.tree.size+1, "the tail has been cut: the ledger ends at seq %d, but the anchor covers %d events", a.tree.size, a.Size)
	} else if a.tree.root() != a.Root {
		return broken(0, "history has been rewritten: the first %d events are not those that the anchor covers", a.Size)
	}
	return nil
}

// Extends returns an [*IntegrityError] unless the view starts with the checkpoint's
// events. It trusts the store's index of the tree, which [Anchored] doesn't.
func (v *View) Extends(c Checkpoint) error {
	if c.Size > v.tip.Seq {
		return broken(v.tip.Seq+1, "the ledger ends at seq %d, and the checkpoint covers %d events", v.tip.Seq, c.Size)
	}
	root, err := v.Root(c.Size)
	if err == nil && root != c.Root {
		return broken(0, "the ledger's first %d events are not those of the checkpoint", c.Size)
	}
	return err
}
