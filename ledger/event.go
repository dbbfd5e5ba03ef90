package ledger

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"time"
)

const (
	// formatVersion covers the leaf and the export.
	formatVersion = 1
	// storeFormat covers the store's layout. Format 2 lets a page have several blocks. Every
	// store of format 1 is also one of format 2, and is marked as that by its next commit.
	storeFormat = 2
)

// The bits of a leaf's flags.
const (
	flagBackfilled = 1 << iota
	flagContinues
)

// noEnd is an open valid_to in a leaf.
const noEnd = math.MaxInt64

// Hash is a SHA-256 hash. As text, and so in JSON, it is lower-case hex.
type Hash [sha256.Size]byte

// String returns the hash in hex.
func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText implements [encoding.TextMarshaler].
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(h)) {
		return errors.New("a hash is 64 hex digits")
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// Head identifies a ledger's last event, and so everything before it. The zero
// Head is that of an empty ledger.
type Head struct {
	Seq  uint64 `json:"seq"`
	Hash Hash   `json:"hash"`
}

// Event is one link of the chain. Its times are whole microseconds, in UTC.
type Event struct {
	// Seq counts from 1, with no gaps.
	Seq uint64
	// RecordTime is when the ledger learned of the event. It never decreases.
	RecordTime time.Time
	// The event happened at ValidFrom, or holds over [ValidFrom, ValidTo). A zero
	// ValidTo means no end.
	ValidFrom, ValidTo time.Time

	Kind, Agent, Session, Subject, ID string
	// Body holds the stored bytes, which must not be modified. It is nil if erased.
	Body json.RawMessage

	// Backfilled says that RecordTime is the appender's claim, not the ledger's clock.
	Backfilled bool
	// Continues says that the next event is of the same atomic batch.
	Continues bool
	// Erased says that the body was removed by a later erase event.
	Erased bool

	Prev, Hash Hash

	salt   salt
	digest Hash
}

// salt keeps an erased body from being guessed from its digest.
type salt [16]byte

// headers returns the five text fields, in the order of the leaf.
func (e *Event) headers() [5]*string {
	return [...]*string{&e.Kind, &e.Agent, &e.Session, &e.Subject, &e.ID}
}

// headerNames names what headers returns.
var headerNames = [5]string{"kind", "agent", "session", "subject", "id"}

func (e *Event) flags() (flags byte) {
	if e.Backfilled {
		flags |= flagBackfilled
	}
	if e.Continues {
		flags |= flagContinues
	}
	return flags
}

func (e *Event) end() int64 {
	if e.ValidTo.IsZero() {
		return noEnd
	}
	return e.ValidTo.UnixMicro()
}

func digestOf(s *salt, body []byte) (digest Hash) {
	h := sha256.New()
	h.Write(s[:])
	h.Write(body)
	h.Sum(digest[:0])
	return digest
}

// appendLeaf appends the bytes that the event's hash covers. Integers are
// big-endian, and str is a u16 length and UTF-8 bytes.
//
//	u8 1 ‖ u8 flags ‖ u64 seq ‖ prev[32]
//	‖ i64 record_time ‖ i64 valid_from ‖ i64 valid_to
//	‖ str kind ‖ str agent ‖ str session ‖ str subject ‖ str id ‖ digest[32]
func (e *Event) appendLeaf(b []byte) []byte {
	b = append(b, formatVersion, e.flags())
	b = binary.BigEndian.AppendUint64(b, e.Seq)
	b = append(b, e.Prev[:]...)
	for _, micros := range [...]int64{e.RecordTime.UnixMicro(), e.ValidFrom.UnixMicro(), e.end()} {
		b = binary.BigEndian.AppendUint64(b, uint64(micros))
	}
	for _, text := range e.headers() {
		b = append(binary.BigEndian.AppendUint16(b, uint16(len(*text))), *text...)
	}
	return append(b, e.digest[:]...)
}

// leafHash is SHA-256(0x00 ‖ leaf), which is also RFC 6962's hash of a leaf.
func (e *Event) leafHash() Hash {
	var space [512]byte
	return sha256.Sum256(e.appendLeaf(space[:1]))
}

// tip is a head with its record time, which the next event must not precede.
type tip struct {
	Head
	recorded time.Time
}

func (e *Event) tip() tip { return tip{Head{e.Seq, e.Hash}, e.RecordTime} }
