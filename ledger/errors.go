package ledger

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ansdb/ansdb/ledger/internal/engine"
)

// Errors to test for with [errors.Is].
var (
	// ErrNoStore says that a folder holds no store, and none was to be created.
	ErrNoStore = errors.New("no store")
	// ErrConflict says that an entry's ID belongs to an event with other content.
	ErrConflict = errors.New("id conflict")
	// ErrUnexpectedSeq says that [ExpectSeq], [ExpectStream] or [ExpectSubject] didn't hold.
	ErrUnexpectedSeq = errors.New("unexpected seq")
	// ErrOutcomeUnknown says that an append failed after it was sent, so its batch
	// may have been committed, or may yet be. IDs make it safe to send again.
	ErrOutcomeUnknown = errors.New("the batch may or may not be in the store")
	// ErrNoIndex says that a name given to [Ledger.Replay] is not an index's.
	ErrNoIndex = errors.New("there is no index")
	// ErrReplica says that a store is a replica, to which nothing can be appended.
	ErrReplica = errors.New("the store is a read-only replica")
	// ErrNoKey says that nothing has been signed yet, so there is no key.
	ErrNoKey = errors.New("there is no signing key")
	// ErrBadKey says that a verifier key is malformed.
	ErrBadKey = errors.New("a verifier key has the form ansdb/HEX+HEX+BASE64, as ansdb anchor --public-key prints it")
	// ErrClosed says that the Ledger was closed.
	ErrClosed = errors.New("the ledger is closed")
)

// EntryError says which entry made the ledger refuse a batch, all of it.
type EntryError struct {
	// Index is the entry's position in the batch, from 0.
	Index int
	Err   error
}

func (e *EntryError) Error() string { return fmt.Sprintf("entries[%d]: %v", e.Index, e.Err) }

func (e *EntryError) Unwrap() error { return e.Err }

// IntegrityError says that a store or an export is not what was written.
type IntegrityError struct {
	// Seq is the first position that is wrong, or 0 if the damage is in a file
	// and can't be tied to one.
	Seq    uint64
	Reason string
	// Index names the index that [Deep] found to differ from the log, if one does.
	Index string
}

func (e *IntegrityError) Error() string {
	if e.Seq == 0 {
		return e.Reason
	}
	return fmt.Sprintf("seq %d: %s", e.Seq, e.Reason)
}

// damagedFile starts the Reason of damage that the engine met. The words are what
// carries that through the socket, from an owner of any release.
const damagedFile = "a file of the store is damaged"

func (e *IntegrityError) inFile() bool { return strings.HasPrefix(e.Reason, damagedFile) }

func broken(seq uint64, format string, args ...any) error {
	return &IntegrityError{Seq: seq, Reason: fmt.Sprintf(format, args...)}
}

// fromEngine turns the engine's damage into an IntegrityError.
func fromEngine(err error) error {
	if damage, ok := errors.AsType[*engine.DamageError](err); ok {
		return broken(0, "%s (%v)", damagedFile, damage)
	}
	return err
}

// at ties damage that has no position to seq.
func at(seq uint64, err error) error {
	if damage, ok := errors.AsType[*IntegrityError](err); ok && damage.Seq == 0 {
		return &IntegrityError{Seq: seq, Reason: damage.Reason}
	}
	return err
}

func newerFormat(what string, version, newest uint64) error {
	return fmt.Errorf("%s has format %d, and this release reads none above %d: upgrade ansdb", what, version, newest)
}
