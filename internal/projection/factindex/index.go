package factindex

import (
	"cmp"
	"crypto/sha256"
	"errors"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/facts"
	"github.com/ansdb/ansdb/projections/kind"
)

// The index. A key's id is a hash, since a predicate is text from a body.
//
//	'k' agent 0xff subject 0xff id      its first seq, its predicate, and a copy of its last version
//	'v' id record_time seq              a version: one event, and the timeline after it
//	'n' node                            a node of timelines, other than a root
//	's' seq                             a version's record time, for the indexer
const (
	familyKeys     = 'k'
	familyVersions = 'v'
	familyNodes    = 'n'
	familySeqs     = 's'

	// maxInline is the largest body that a version holds, which spares reading the log.
	maxInline = 512
	// nodeBits leaves room for all the nodes of one event: four for each level.
	nodeBits = 8
)

var errMissing = errors.New("the index of facts lacks an entry")

// point is an event's place in record time. Both parts rise together, so a
// version can be sought by either.
type point struct {
	time int64
	seq  uint64
}

func appendPoint(w binenc.Writer, p point) binenc.Writer { return w.Int(p.time).Uint(p.seq) }

func readPoint(r *binenc.Reader) point { return point{r.Int(), r.Uint()} }

func (p point) after(other point) bool {
	return p.time > other.time || p.time == other.time && p.seq > other.seq
}

type keyID [16]byte

func idOf(k Key) keyID {
	var space [128]byte
	sum := sha256.Sum256(kv.AppendText(kv.AppendText(kv.AppendText(space[:0], k.Agent), k.Subject), k.Predicate))
	return keyID(sum[:])
}

func versionKey(id keyID, p point) kv.Key {
	return kv.AppendUint(kv.AppendInt(append(append(make([]byte, 0, 33), familyVersions), id[:]...), p.time), p.seq)
}

// inheritable names what a correction keeps unless it restates it.
var inheritable = [...]string{"source", "confidence", "tags"}

// version is one event of a key.
type version struct {
	point
	period
	op facts.Op
	// donors has the event that each inheritable comes from, if that is another.
	donors  [len(inheritable)]point
	session string
	// body is empty if it is too long to be here.
	body rawjson.Value
	// timeline is the root, still encoded, since most lookups need only the event.
	timeline []byte
}

func (v *version) encode(root node) []byte {
	w := make(binenc.Writer, 0, 64+len(v.session)+len(v.body)+24*len(root.entries)).Byte(v.op[0])
	if w = appendPeriod(w, v.period, v.time); v.op == facts.Correct {
		for _, donor := range v.donors {
			w = appendPoint(w, donor)
		}
	}
	return appendNode(w.Text(v.session).Bytes(v.body), root)
}

func decodeVersion(at point, value []byte) (*version, error) {
	if value == nil {
		return nil, errMissing
	}
	r := binenc.NewReader(value)
	v := &version{point: at, op: facts.Set}
	switch r.Byte() {
	case facts.Correct[0]:
		v.op = facts.Correct
	case facts.Retract[0]:
		v.op = facts.Retract
	}
	v.period = readPeriod(&r, at.time)
	for i := 0; i < len(v.donors) && v.op == facts.Correct; i++ {
		v.donors[i] = readPoint(&r)
	}
	v.session, v.body, v.timeline = r.Text(), r.Bytes(), r.Rest()
	return v, r.Err()
}

func decodeNode(value []byte) (node, error) {
	r := binenc.NewReader(value)
	return readNode(&r), r.Err()
}

// getter reads one key of the index, from the indexer's batch or from a view.
type getter func(kv.Key) ([]byte, error)

func (get getter) version(id keyID, at point) (*version, error) {
	value, err := get(versionKey(id, at))
	if err != nil {
		return nil, err
	}
	return decodeVersion(at, value)
}

func (get getter) node(id uint64) (node, error) {
	value, err := get(kv.Tag(familyNodes).Uint(id))
	if err != nil {
		return node{}, err
	} else if value == nil {
		return node{}, errMissing
	}
	return decodeNode(value)
}

// Indexer is for package projections, which registers it.
func Indexer() index.Indexer[*ledger.Event] {
	return index.Indexer[*ledger.Event]{Name: "facts", Version: 2, Index: add}
}

func add(e *ledger.Event, w *index.Writer) error {
	if e.Kind != kind.Fact && e.Kind != kind.FactRetract {
		return nil
	}
	body := rawjson.Value(e.Body)
	key := Key{Agent: e.Agent, Subject: e.Subject, Predicate: body.Get("predicate").Text()}
	// Only a restored log can have a fact that lacks these.
	if key.Predicate == "" || e.Kind == kind.Fact && !e.Erased && body.Get("value") == nil {
		return nil
	}
	id, v := idOf(key), versionOf(e)
	directoryKey := kv.Tag(familyKeys).Text(key.Agent).Text(key.Subject).Bytes(id[:])
	first, root, err := lastTimeline(w, directoryKey)
	if err != nil {
		return err
	}
	if v.op == facts.Set && body.Get("supersedes").Given() {
		if err := v.inherit(w, id, body, root); err != nil {
			return err
		}
	}
	next := e.Seq << nodeBits
	change := edit{period: v.period, at: v.point, adds: v.op != facts.Retract, load: getter(w.Get).node, store: func(n node) uint64 {
		next++
		w.Set(kv.Tag(familyNodes).Uint(next), appendNode(nil, n))
		return next
	}}
	if root, err = change.apply(root); err != nil {
		return err
	}
	encoded := v.encode(root)
	w.Set(versionKey(id, v.point), encoded)
	w.Set(directoryKey, listing{Key: key, first: cmp.Or(first, e.Seq), last: v.point, version: encoded}.encode())
	w.Set(kv.Tag(familySeqs).Uint(e.Seq), binenc.Writer{}.Int(v.time))
	return nil
}

func versionOf(e *ledger.Event) *version {
	v := &version{point: point{e.RecordTime.UnixMicro(), e.Seq}, period: period{e.ValidFrom.UnixMicro(), noEnd}, op: facts.Set, session: e.Session}
	if !e.ValidTo.IsZero() {
		v.to = e.ValidTo.UnixMicro()
	}
	// An erased fact clears its period, where leaving it out would revive an older value.
	if e.Kind == kind.FactRetract || e.Erased {
		v.op = facts.Retract
	}
	if len(e.Body) <= maxInline {
		v.body = rawjson.Value(e.Body)
	}
	return v
}

// lastTimeline returns a key's first seq, or 0 if it is new, and the root after its last event.
func lastTimeline(w *index.Writer, directoryKey kv.Key) (first uint64, root node, err error) {
	stored, err := w.Get(directoryKey)
	if stored == nil {
		return 0, node{}, err
	}
	listed, err := decodeListing(kv.Pair{Key: directoryKey, Value: stored})
	if err != nil {
		return 0, node{}, err
	}
	last, err := decodeVersion(listed.last, listed.version)
	if err == nil {
		root, err = decodeNode(last.timeline)
	}
	return listed.first, root, err
}

// inherit makes v a correction, and notes where to find what it doesn't restate.
func (v *version) inherit(w *index.Writer, id keyID, body rawjson.Value, timeline node) error {
	v.op = facts.Correct
	old, err := corrected(w, id, body.Get("supersedes"), timeline, v.period)
	if old == nil {
		return err
	}
	for i, name := range inheritable {
		if body.Get(name).Given() {
			continue
		} else if v.donors[i] = old.donors[i]; v.donors[i].seq == 0 {
			v.donors[i] = old.point
		}
	}
	return nil
}

// corrected returns the version that supersedes names by its seq. If that is no
// event of this key, it returns the last one that the period displaces, or nil.
func corrected(w *index.Writer, id keyID, supersedes rawjson.Value, timeline node, p period) (*version, error) {
	get := getter(w.Get)
	seq, _ := supersedes.Int()
	recorded, err := get(kv.Tag(familySeqs).Uint(uint64(seq)))
	if err != nil {
		return nil, err
	} else if recorded != nil {
		r := binenc.NewReader(recorded)
		if old, err := get.version(id, point{r.Int(), uint64(seq)}); !errors.Is(err, errMissing) {
			return old, err
		}
	}
	var displaced point
	if none, err := timeline.walk(get.node, p, true, func(e entry) bool {
		displaced = e.event
		return false
	}); none || err != nil {
		return nil, err
	}
	return get.version(id, displaced)
}
