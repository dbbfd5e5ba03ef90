package ledger

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func follow(t *testing.T, replica *Ledger, c Checkpoint, export string) error {
	_, err := replica.Follow(t.Context(), c.Signed, c.Key, strings.NewReader(export))
	return err
}

func TestAReplicaFollowsAndAppliesErasures(t *testing.T) {
	eitherWay(t, Options{}, func(t *testing.T, replica *Ledger) {
		source := openAt(t, newDir(t), Options{})
		add(t, source, notes(300))
		first := must(source.Anchor(t.Context(), ""))
		add(t, source, notes(3))
		before := exported(t, source)
		check(t, follow(t, replica, first, before))
		if _, err := replica.Append(t.Context(), notes(1)); !errors.Is(err, ErrReplica) || len(allEvents(t, replica)) != 300 {
			t.Errorf("got %v", err)
		}
		_, _, err := VerifyProof(must(replica.Prove(t.Context(), 7, "")), first.Key, nil)
		check(t, err)

		// The source's copy of seq 302 has yet to be replaced.
		erase(t, source, 7, 302)
		after := exported(t, source)
		second, last := must(source.Anchor(t.Context(), "")), strings.SplitAfter(after, "\n")[303]
		check(t, follow(t, replica, second, before+last))
		check(t, follow(t, replica, second, ""))
		if exported(t, replica) != after {
			t.Error("the replica differs from its source")
		}
		must(replica.Verify(t.Context(), Deep(), Anchored(second)))
		wantIntegrityError(t, follow(t, replica, first, before), "gone back")

		check(t, os.Remove(filepath.Join(replica.site.dir, replicaName)))
		add(t, replica, notes(1))
	})
}

func TestAReplicaStoresNothingThatIsNotSigned(t *testing.T) {
	source, replica := openAt(t, newDir(t), Options{}), openAt(t, newDir(t), Options{})
	add(t, source, notes(3))
	early := exported(t, source)
	check(t, follow(t, replica, must(source.Anchor(t.Context(), "")), early))
	twin := restored(t, early)
	add(t, source, notes(3))
	add(t, twin, notes(3))
	signed := must(source.Anchor(t.Context(), ""))
	wantIntegrityError(t, follow(t, replica, signed, exported(t, twin)), "not those")
	wantIntegrityError(t, follow(t, replica, signed, early), "cut")
	wantIntegrityError(t, follow(t, replica, must(twin.Anchor(t.Context(), "")), exported(t, twin)), "pinned")
	wantError(t, follow(t, twin, signed, exported(t, source)), "events of its own")
	if exported(t, replica) != early {
		t.Error("the replica has changed")
	}
}
