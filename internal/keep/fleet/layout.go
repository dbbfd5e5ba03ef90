package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/ledger"
)

// Each ledger has a folder, named by its first event's hash. Engines that read a
// folder as a table skip the names that start with an underscore.
//
//	ledger=HEX/00000000000000000001.jsonl.zst   a segment, named by its first seq
//	ledger=HEX/_key                             the verifier key
//	ledger=HEX/_checkpoint                      signed, and at the end of a segment
//	ledger=HEX/_erased                          erase events up to this seq have been applied
const (
	folderPrefix   = "ledger="
	segmentSuffix  = ".jsonl.zst"
	keyName        = "_key"
	checkpointName = "_checkpoint"
	erasedName     = "_erased"

	originPrefix = "ansdb/"
)

// remote is one ledger's folder in a storage.
type remote struct {
	storage Storage
	// folder ends with a slash.
	folder string
}

func remoteOf(storage Storage, origin string) remote {
	return remote{storage, folderPrefix + strings.TrimPrefix(origin, originPrefix) + "/"}
}

func (r remote) origin() string {
	return originPrefix + strings.TrimPrefix(path.Base(r.folder), folderPrefix)
}

func (r remote) String() string { return r.storage.String() + "/" + strings.TrimSuffix(r.folder, "/") }

func (r remote) get(ctx context.Context, name string) ([]byte, Version, error) {
	return r.storage.Get(ctx, r.folder+name)
}

func (r remote) put(ctx context.Context, name string, data []byte, expected Version) error {
	return r.storage.Put(ctx, r.folder+name, data, expected)
}

// need is get for an object whose absence is damage at seq.
func (r remote) need(ctx context.Context, name string, seq uint64) ([]byte, Version, error) {
	data, version, err := r.get(ctx, name)
	if errors.Is(err, ErrNotFound) {
		err = broken(seq, "%s is missing: a push has not finished, or it was deleted", name)
	}
	return data, version, err
}

// key returns the verifier key that the folder itself offers.
func (r remote) key(ctx context.Context) (string, error) {
	text, _, err := r.need(ctx, keyName, 0)
	key := strings.TrimSpace(string(text))
	if err == nil && (!isKey(key) || originOfKey(key) != r.origin()) {
		err = broken(0, "%s is not a verifier key of this ledger", keyName)
	}
	return key, err
}

func (r remote) checkpoint(ctx context.Context, key string) (ledger.Checkpoint, error) {
	signed, _, err := r.need(ctx, checkpointName, 0)
	if err != nil {
		return ledger.Checkpoint{}, err
	}
	return ledger.OpenCheckpoint(signed, key)
}

// readTries bounds how often a reader starts again because a push overtook it.
const readTries = 5

// read calls use with the checkpoint. A push may meanwhile erase a body for a reason that
// lies beyond that checkpoint, so damage counts only if the checkpoint has not moved.
func (r remote) read(ctx context.Context, key string, use func(ledger.Checkpoint) error) error {
	c, err := r.checkpoint(ctx, key)
	if err != nil {
		return err
	}
	for range readTries {
		damage := use(c)
		if !isDamage(damage) {
			return damage
		}
		before := c.Size
		if c, err = r.checkpoint(ctx, key); err != nil {
			return err
		} else if c.Size <= before {
			return damage
		}
	}
	return use(c)
}

func segmentName(first uint64) string { return fmt.Sprintf("%020d%s", first, segmentSuffix) }

// segments are the first seq of each segment, in order.
type segments []uint64

// segments lists those that start after a seq. Strays are any other names that a query would read.
func (r remote) segments(ctx context.Context, after uint64) (found segments, strays []string, err error) {
	start := ""
	if after > 0 {
		start = r.folder + segmentName(after)
	}
	for name, err := range r.storage.List(ctx, r.folder, start) {
		if err != nil {
			return nil, nil, err
		}
		name = strings.TrimPrefix(name, r.folder)
		if first, _ := strconv.ParseUint(strings.TrimSuffix(name, segmentSuffix), 10, 63); first > 0 && name == segmentName(first) {
			found = append(found, first)
		} else if strings.HasSuffix(name, segmentSuffix) || strings.IndexAny(name, "_.") != 0 {
			strays = append(strays, name)
		}
	}
	slices.Sort(found)
	return found, strays, nil
}

// upTo counts the segments that start at or before seq.
func (s segments) upTo(seq uint64) int {
	n, _ := slices.BinarySearch(s, seq+1)
	return n
}

// holding returns the segment in which seq would be, or the first that there should be.
func (s segments) holding(seq uint64) uint64 {
	if n := s.upTo(seq); n > 0 {
		return s[n-1]
	}
	return 1
}

// discover finds the ledgers' folders at any depth, in order.
func discover(ctx context.Context, storage Storage) ([]remote, error) {
	folders := map[string]remote{}
	for name, err := range storage.List(ctx, "", "") {
		if err != nil {
			return nil, err
		}
		if folder, _ := path.Split(name); strings.HasPrefix(path.Base(folder), folderPrefix) {
			folders[folder] = remote{storage, folder}
		}
	}
	return slices.SortedFunc(maps.Values(folders), func(a, b remote) int { return cmp.Compare(a.folder, b.folder) }), nil
}

func noLedger(storage Storage) error {
	return fmt.Errorf("there is no ledger under %s: check the name, or push one there first", storage)
}

func broken(seq uint64, format string, args ...any) error {
	return &ledger.IntegrityError{Seq: seq, Reason: fmt.Sprintf(format, args...)}
}

func isDamage(err error) bool {
	_, ok := errors.AsType[*ledger.IntegrityError](err)
	return ok
}
