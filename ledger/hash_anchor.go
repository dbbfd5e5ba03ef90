package ledger

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/mod/sumdb/note"

	"github.com/ansdb/ansdb/internal/text/textio"
)

// Beside a signing key are the last checkpoint that it signed, and a lock.
const (
	lastSuffix = ".last"
	lockSuffix = ".lock"
)

// Anchor signs a checkpoint of the ledger as it is now. keyFile has the signing key,
// and is made on first use; "" means one in the store's folder. It refuses, with an
// [*IntegrityError], a ledger that doesn't extend the last that the key signed.
//
// A replica signs nothing, and returns the last checkpoint that it was given.
func (l *Ledger) Anchor(ctx context.Context, keyFile string) (Checkpoint, error) {
	if l.site.has(replicaName) {
		return l.site.pinnedCheckpoint()
	}
	return l.signLocked(ctx, keyFile, "")
}

// signLocked signs while it holds the key's lock. extension is any further lines of the checkpoint.
func (l *Ledger) signLocked(ctx context.Context, keyFile, extension string) (Checkpoint, error) {
	keyFile = cmp.Or(keyFile, l.site.path(keyName))
	lock := flock.New(keyFile + lockSuffix)
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return Checkpoint{}, fmt.Errorf("locking the signing key: %w", err)
	}
	c, err := l.sign(ctx, keyFile, extension)
	return c, errors.Join(err, lock.Close())
}

func (l *Ledger) sign(ctx context.Context, keyFile, extension string) (c Checkpoint, err error) {
	view, err := l.View(ctx)
	if err == nil {
		// An empty append syncs any events that an owner wrote just before it died.
		_, err = l.send(ctx, &request{})
	}
	if err != nil {
		return c, err
	} else if c.Size = view.tip.Seq; c.Size == 0 {
		return c, errors.New("the ledger has no events yet, so there is nothing to anchor")
	}
	first, err := view.event(1, Whole)
	if err != nil {
		return c, err
	}
	c.Origin = originOf(first.Hash)
	signer, key, err := readKey(keyFile)
	if errors.Is(err, ErrNoKey) {
		if err = makeKey(keyFile, c.Origin); err == nil {
			signer, key, err = readKey(keyFile)
		}
	}
	if err != nil {
		return c, err
	} else if signer.Name() != c.Origin {
		return c, broken(1, "%s is the key of the ledger %s: this is another ledger, which needs a key of its own, or was rewritten from the start", keyFile, signer.Name())
	}
	if c.Key, err = key, checkLast(view, keyFile+lastSuffix, key); err == nil {
		c.Root, err = view.Root(c.Size)
	}
	if err == nil {
		c.Signed, err = note.Sign(&note.Note{Text: c.text() + extension}, signer)
	}
	if err != nil {
		return Checkpoint{}, err
	}
	return c, saveText(keyFile+lastSuffix, string(c.Signed))
}

func checkLast(view *View, path, key string) error {
	signed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	last, err := OpenCheckpoint(signed, key)
	if err == nil {
		err = view.Extends(last)
	}
	if damage, ok := errors.AsType[*IntegrityError](err); ok && damage.Index == "" && !damage.inFile() {
		return broken(damage.Seq, "refusing to sign what may be a fork of the last checkpoint, in %s: %s. If you restored an older backup on purpose, move that file away", path, damage.Reason)
	}
	return err
}

// VerifierKey returns the public half of the signing key in keyFile, or of the store's
// own for "". For a replica it is the key that was pinned. It fails with [ErrNoKey]
// until something has been signed.
func (l *Ledger) VerifierKey(keyFile string) (string, error) {
	if l.site.has(replicaName) && keyFile == "" {
		key, _, err := l.site.readPin()
		return key, err
	}
	_, key, err := readKey(cmp.Or(keyFile, l.site.path(keyName)))
	return key, err
}

func makeKey(path, origin string) error {
	if _, err := os.Stat(path + lastSuffix); err == nil {
		return broken(0, "the signing key %s is missing, but has signed before: restore it, or move %s away to make a new one", path, path+lastSuffix)
	}
	private, _, err := note.GenerateKey(rand.Reader, origin)
	if err != nil {
		return err
	}
	return saveText(path, private+"\n")
}

// readKey reads a file of the form PRIVATE+KEY+name+hash+base64(algorithm ‖ seed).
func readKey(path string) (signer note.Signer, verifierKey string, err error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", fmt.Errorf("%w at %s", ErrNoKey, path)
	} else if err != nil {
		return nil, "", err
	}
	private := strings.TrimSpace(string(asWritten(text)))
	if signer, err = note.NewSigner(private); err != nil {
		return nil, "", broken(0, "%s is not a signing key, or is damaged: restore it, or move it and %s away to make a new one", path, path+lastSuffix)
	}
	seed, _ := base64.StdEncoding.DecodeString(strings.SplitN(private, "+", 5)[4])
	public, _ := ed25519.NewKeyFromSeed(seed[1:]).Public().(ed25519.PublicKey)
	verifierKey, err = note.NewEd25519VerifierKey(signer.Name(), public)
	return signer, verifierKey, err
}

// saveText writes a private file, whole or not at all.
func saveText(path, text string) error {
	_, err := textio.Save(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}, func() bool { return true })
	return err
}
