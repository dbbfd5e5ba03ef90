package ledger

import (
	"crypto/sha256"
	"fmt"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// identityIndex is the ledger's own index, which appends are checked against.
//
//	'i' SHA-256(id)[:16]            seq
//	's' agent 0xff session 0xff     the stream's last seq
func identityIndex() indexer {
	return indexer{Name: "identity", Version: 1, Index: func(e *Event, w *index.Writer) error {
		seq := binenc.Writer{}.Uint(e.Seq)
		if e.ID != "" {
			w.Set(idKey(e.ID), seq)
		}
		w.Set(streamKey(e.Agent, e.Session), seq)
		return nil
	}}
}

func idKey(id string) kv.Key {
	sum := sha256.Sum256([]byte(id))
	return kv.Tag('i').Bytes(sum[:16])
}

func streamKey(agent, session string) kv.Key { return kv.Tag('s').Text(agent).Text(session) }

// SeqOfID returns the seq of the event with that ID, or 0.
func (v *View) SeqOfID(id string) (uint64, error) {
	ids, err := v.Index(identityIndex())
	if err != nil {
		return 0, err
	}
	value, err := kv.Get(ids, idKey(id))
	r := binenc.NewReader(value)
	if seq := r.Uint(); seq <= v.tip.Seq {
		return seq, err
	}
	return 0, err
}

// seqsOfIDs returns, for each draft, the seq that has its ID, or 0.
func (s *store) seqsOfIDs(drafts []draft) ([]uint64, error) {
	var keys []kv.Key
	for i := range drafts {
		if id := drafts[i].ID; id != "" {
			keys = append(keys, idKey(id))
		}
	}
	found, err := s.identities(keys)
	if err != nil {
		return nil, err
	}
	seqs := make([]uint64, len(drafts))
	for i := range drafts {
		if drafts[i].ID != "" {
			seqs[i], found = found[0], found[1:]
		}
	}
	return seqs, nil
}

func (s *store) lastOfStream(agent, session string) (uint64, error) {
	seqs, err := s.identities([]kv.Key{streamKey(agent, session)})
	if err != nil {
		return 0, err
	}
	return seqs[0], nil
}

// identities looks keys up in the identity index, first completing that if it
// is behind. The caller has the turn.
func (s *store) identities(keys []kv.Key) ([]uint64, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	ix := identityIndex()
	want := space{ix.Name, ix.Version, s.tip.Seq}
	for !s.cursor(ix.Name, ix.Version).covers(want) {
		if err := s.indexMore([]indexer{ix}); err != nil {
			return nil, err
		}
	}
	prefix := want.prefix()
	for i, key := range keys {
		keys[i] = prefix.Bytes(key)
	}
	values, err := s.engine.GetAll(keys)
	if err != nil {
		return nil, fromEngine(err)
	}
	seqs := make([]uint64, len(keys))
	for i, value := range values {
		r := binenc.NewReader(value)
		if seqs[i] = r.Uint(); seqs[i] > s.tip.Seq {
			return nil, &IntegrityError{Reason: fmt.Sprintf("the index of ids names seq %d, beyond the head", seqs[i])}
		}
	}
	return seqs, nil
}
