package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/ledger"
)

// maxChoices is how many ledgers an error lists.
const maxChoices = 20

// PullOptions are the choices of [Pull], whose zero values are the defaults.
type PullOptions struct {
	// Origin is a ledger's origin, or the start of its hex digits.
	Origin string
	// Keys are verifier keys with white space between them. The ledger's must be one.
	Keys     string
	Progress Progress
	// Create makes the store if Pull is given none, once all has been fetched for it.
	Create func() (*ansdb.DB, error)
}

// Pulled is the outcome of [Pull].
type Pulled struct {
	Origin string `json:"origin"`
	Key    string `json:"key"`
	// Trusted says that the key was given or already pinned, and not taken from the storage.
	Trusted bool `json:"key_trusted"`
	// Events is how many were new to the replica.
	Events uint64      `json:"events"`
	Head   ledger.Head `json:"head"`
}

// Pull brings a replica up to a ledger's checkpoint, as [ansdb.DB.Follow] describes. The
// new segments wait in a temporary file meanwhile.
func Pull(ctx context.Context, db *ansdb.DB, storage Storage, options PullOptions) (Pulled, error) {
	keys, err := keysByOrigin(options.Keys)
	if err != nil {
		return Pulled{}, err
	}
	head, pinned, err := standing(ctx, db)
	if err != nil {
		return Pulled{}, err
	}
	replica := func() (*ansdb.DB, error) {
		if db == nil {
			return options.Create()
		}
		return db, nil
	}
	wanted, err := wantedOrigin(head, pinned, options.Origin, keys)
	if err != nil {
		return Pulled{}, err
	}
	r, err := find(ctx, storage, wanted)
	if err != nil {
		return Pulled{}, err
	}
	pulled := Pulled{Origin: r.origin(), Key: keys[r.origin()], Trusted: true}
	switch {
	case pulled.Key != "":
	case len(keys) > 0:
		return Pulled{}, usage("no key that was given is of the ledger %s", r.origin())
	case pinned != "":
		pulled.Key = pinned
	default:
		pulled.Trusted = false
		pulled.Key, err = r.key(ctx)
	}
	if err == nil {
		err = r.read(ctx, pulled.Key, func(c ledger.Checkpoint) (err error) {
			pulled.Head, err = r.follow(ctx, replica, c, head, options.Progress)
			return err
		})
	}
	if err != nil {
		return Pulled{}, fmt.Errorf("pulling from %s: %w", r, err)
	}
	pulled.Events = pulled.Head.Seq - head.Seq
	return pulled, nil
}

// standing returns a store's head and its verifier key. Both are zero for no store.
func standing(ctx context.Context, db *ansdb.DB) (head ledger.Head, pinned string, err error) {
	if db == nil {
		return head, "", nil
	}
	view, err := db.View(ctx)
	if err != nil {
		return head, "", err
	}
	if pinned, err = db.VerifierKey(""); errors.Is(err, ledger.ErrNoKey) {
		err = nil
	}
	return view.Head(), pinned, err
}

// wantedOrigin returns the start of the origin that is meant: the store's, else the one
// that was named, else that of a lone key.
func wantedOrigin(head ledger.Head, pinned, named string, keys map[string]string) (string, error) {
	wanted := originPrefix + strings.TrimPrefix(strings.TrimPrefix(named, originPrefix), folderPrefix)
	own := originOfKey(pinned)
	if head.Seq > 0 && pinned == "" {
		return "", errors.New("the store has events of its own, so it can't become a replica: name a new or empty folder with --dir")
	}
	switch {
	case own != "" && !strings.HasPrefix(own, wanted):
		return "", fmt.Errorf("the store holds the ledger %s: to pull another, name a new folder with --dir", own)
	case own != "":
		return own, nil
	case named == "" && len(keys) == 1:
		return slices.Collect(maps.Keys(keys))[0], nil
	}
	return wanted, nil
}

// find returns the one ledger whose origin starts with wanted.
func find(ctx context.Context, storage Storage, wanted string) (remote, error) {
	// A whole origin usually spares listing the fleet.
	if r := remoteOf(storage, wanted); len(wanted) == len(originPrefix)+2*len(ledger.Hash{}) {
		if _, _, err := r.get(ctx, checkpointName); !errors.Is(err, ErrNotFound) {
			return r, err
		}
	}
	all, err := discover(ctx, storage)
	if err != nil {
		return remote{}, err
	} else if len(all) == 0 {
		return remote{}, noLedger(storage)
	}
	matches := slices.DeleteFunc(slices.Clone(all), func(r remote) bool { return !strings.HasPrefix(r.origin(), wanted) })
	switch len(matches) {
	case 0:
		return remote{}, fmt.Errorf("%s has no ledger %s. To pull one of these, use --origin and a new --dir:%s", storage, wanted, choices(all))
	case 1:
		return matches[0], nil
	}
	return remote{}, usage("%s has %d ledgers: pick one with --origin and its first hex digits, or a longer prefix:%s", storage, len(matches), choices(matches))
}

func choices(ledgers []remote) string {
	var list strings.Builder
	for _, r := range ledgers[:min(len(ledgers), maxChoices)] {
		list.WriteString("\n  " + r.folder)
	}
	if len(ledgers) > maxChoices {
		fmt.Fprintf(&list, "\n  and %d more", len(ledgers)-maxChoices)
	}
	return list.String()
}

func (r remote) follow(ctx context.Context, replica func() (*ansdb.DB, error), c ledger.Checkpoint, head ledger.Head, progress Progress) (_ ledger.Head, err error) {
	if c.Size <= head.Seq {
		db, err := replica()
		if err != nil {
			return head, err
		} else if view, err := db.View(ctx); err != nil {
			return head, err
		} else if root, err := view.Root(c.Size); err == nil && root != c.Root {
			return head, replicaFork(0)
		}
		return db.Follow(ctx, c.Signed, c.Key, strings.NewReader(""))
	}
	file, err := os.CreateTemp("", "ansdb-pull-")
	if err != nil {
		return head, err
	}
	// Where an open file can lose its name, a kill leaves no bodies behind.
	_ = os.Remove(file.Name())
	defer func() { err = errors.Join(err, file.Close(), os.RemoveAll(file.Name())) }()
	if err := r.download(ctx, file, head, c.Size, progress); err != nil {
		return head, err
	} else if _, err := file.Seek(0, io.SeekStart); err != nil {
		return head, err
	}
	db, err := replica()
	if err != nil {
		return head, err
	}
	return db.Follow(ctx, c.Signed, c.Key, file)
}

// download writes the segments that hold the events after head, up to seq last.
func (r remote) download(ctx context.Context, w io.Writer, head ledger.Head, last uint64, progress Progress) error {
	all, _, err := r.segments(ctx, 0)
	if err != nil {
		return err
	}
	for i, first := range all[max(all.upTo(head.Seq+1)-1, 0):all.upTo(last)] {
		progress.report(max(first-1, head.Seq)-head.Seq, last-head.Seq)
		data, _, err := r.need(ctx, segmentName(first), first)
		if err == nil && i == 0 {
			err = checkJoin(head, first, data)
		}
		if err == nil {
			_, err = w.Write(data)
		}
		if err != nil {
			return err
		}
	}
	progress.report(last-head.Seq, last-head.Seq)
	return nil
}

// checkJoin tells a fork from other damage, which it leaves for Follow to find.
func checkJoin(head ledger.Head, first uint64, data []byte) error {
	seq := first
	for line, err := range linesOf(first, data) {
		if err != nil {
			return err
		} else if seq <= head.Seq {
			seq++
			continue
		}
		if next := claimOf(line); head.Seq > 0 && next.Seq == head.Seq+1 && next.Prev != head.Hash.String() {
			return replicaFork(head.Seq)
		}
		break
	}
	return nil
}

func replicaFork(seq uint64) error {
	return broken(seq, "a fork: the events there are not those that this store has.\nKeep this one as evidence, and pull into a new folder to compare them")
}
