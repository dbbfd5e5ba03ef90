package fleet_test

import (
	"context"
	"errors"
	"iter"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/keep/fleet"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/fleettest"
	"github.com/ansdb/ansdb/ledger"
)

var errInjected = errors.New("the connection was lost")

// hooked calls a function before each call, and again after each write.
type hooked struct {
	fleet.Storage
	step func(name string) error
}

func (h hooked) Get(ctx context.Context, name string) ([]byte, fleet.Version, error) {
	if err := h.step(name); err != nil {
		return nil, fleet.Absent, err
	}
	return h.Storage.Get(ctx, name)
}

func (h hooked) Put(ctx context.Context, name string, data []byte, expected fleet.Version) error {
	if err := h.step(name); err != nil {
		return err
	} else if err := h.Storage.Put(ctx, name, data, expected); err != nil {
		return err
	}
	return h.step(name)
}

func (h hooked) List(ctx context.Context, folder, after string) iter.Seq2[string, error] {
	if err := h.step(folder); err != nil {
		return func(yield func(string, error) bool) { yield("", err) }
	}
	return h.Storage.List(ctx, folder, after)
}

// atEachStep runs a trial with its nth step interrupted, for each n that it reaches.
func atEachStep(t *testing.T, trial func(interrupt func(fleet.Storage, func() error) fleet.Storage)) {
	for n, reached := 1, true; reached; n++ {
		steps := 0
		trial(func(s fleet.Storage, interruption func() error) fleet.Storage {
			return hooked{s, func(string) error {
				if steps++; steps == n {
					return interruption()
				}
				return nil
			}}
		})
		if reached = steps >= n; !reached {
			t.Logf("%d steps", steps)
		}
	}
}

func fail() error { return errInjected }

// dieAt returns a storage that is lost from the first call about a name with that ending.
func dieAt(s fleet.Storage, ending string, skipped int) fleet.Storage {
	return hooked{s, func(name string) error {
		if strings.HasSuffix(name, ending) {
			skipped--
		}
		if skipped < 0 {
			return errInjected
		}
		return nil
	}}
}

func clone(t *testing.T, from fleet.Storage) fleet.Storage {
	to := newBucket(t)
	for _, name := range fleettest.Names(t, from, "", "") {
		data, _, err := from.Get(t.Context(), name)
		storetest.Check(t, errors.Join(err, to.Put(t.Context(), name, data, fleet.Absent)))
	}
	return to
}

func onlyInjected(t *testing.T, err error) {
	t.Helper()
	if _, damage := errors.AsType[*ledger.IntegrityError](err); damage || err != nil && !errors.Is(err, errInjected) {
		t.Fatalf("a lost connection gave %v", err)
	}
}

func mustVerify(t *testing.T, s fleet.Storage) fleet.Verdict {
	t.Helper()
	verdicts, err := fleet.Verify(t.Context(), s, fleet.VerifyOptions{})
	if err != nil || !verdicts[0].OK {
		t.Fatalf("the verdicts are %+v, and the error %v", verdicts, err)
	}
	return verdicts[0]
}

// history is one ledger at three times. The first has been pushed, and each later one has erased more.
func history(t *testing.T) (pushed fleet.Storage, old, middle, latest *fleettest.Host) {
	pushed, latest = newBucket(t), fleettest.NewHost(t, 3)
	latest.Push(pushed)
	old = latest.Twin()
	latest.Add(2)
	latest.Erase(2, 8, 11)
	middle = latest.Twin()
	latest.Add(2)
	latest.Erase(3, 12)
	return pushed, old, middle, latest
}

func TestAPushResumesFromEveryStep(t *testing.T) {
	pushed, old, middle, latest := history(t)
	for _, start := range []fleet.Storage{newBucket(t), pushed} {
		for _, next := range []*fleettest.Host{middle, latest} {
			atEachStep(t, func(interrupt func(fleet.Storage, func() error) fleet.Storage) {
				s := clone(t, start)
				_, err := middle.TryPush(interrupt(s, fail))
				if onlyInjected(t, err); start == pushed {
					mustVerify(t, s)
					old.Push(s)
				}
				next.Push(s)
				next.MustMatch(s)
			})
		}
	}
}

// Whenever the other push comes, no event is there twice, and no erased body comes back.
func TestAPushOvertakenAtEveryStep(t *testing.T) {
	pushed, _, middle, latest := history(t)
	for _, start := range []fleet.Storage{newBucket(t), pushed} {
		for _, pair := range [][2]*fleettest.Host{{middle, latest}, {latest, middle}} {
			atEachStep(t, func(interrupt func(fleet.Storage, func() error) fleet.Storage) {
				s, overtaken := clone(t, start), false
				pair[0].Push(interrupt(s, func() error {
					if _, err := pair[1].TryPush(s); err != nil && pair[1] == middle {
						wantError(t, err, "further on")
					} else {
						storetest.Check(t, err)
					}
					overtaken = true
					return nil
				}))
				if overtaken {
					latest.MustMatch(s)
				}
			})
		}
	}
}

func TestAnErasureAtEveryStepOfAPush(t *testing.T) {
	pushed, _, middle, _ := history(t)
	atEachStep(t, func(interrupt func(fleet.Storage, func() error) fleet.Storage) {
		s, host := clone(t, pushed), middle.Twin()
		host.Push(interrupt(s, func() error {
			host.Erase(1, 9, 15)
			return nil
		}))
		mustVerify(t, s)
		host.Push(s)
		host.MustMatch(s)
	})
}

func TestReadersAtEveryStep(t *testing.T) {
	pushed, _, middle, _ := history(t)
	for _, overtake := range []bool{false, true} {
		interruption := func(s fleet.Storage) func() error {
			return func() error {
				if middle.Push(s); overtake {
					return nil
				}
				return errInjected
			}
		}
		atEachStep(t, func(interrupt func(fleet.Storage, func() error) fleet.Storage) {
			s := clone(t, pushed)
			verdicts, err := fleet.Verify(t.Context(), interrupt(s, interruption(s)), fleet.VerifyOptions{})
			if onlyInjected(t, err); err == nil && !verdicts[0].OK {
				t.Fatalf("the verdict is %+v", verdicts[0])
			}
		})
		atEachStep(t, func(interrupt func(fleet.Storage, func() error) fleet.Storage) {
			s, replica := clone(t, pushed), fleettest.NewHost(t, 0)
			_, err := fleet.Pull(t.Context(), replica.DB, interrupt(s, interruption(s)), fleet.PullOptions{})
			onlyInjected(t, err)
			replica.Pull(s)
			replica.MustMatch(s)
		})
	}
}

func TestAForkAmongUnsignedSegments(t *testing.T) {
	s, host := newFolder(t), fleettest.NewHost(t, 1)
	host.Push(s)
	twin := host.Twin()
	host.Add(2)
	_, err := host.TryPush(dieAt(s, "_checkpoint", 1))
	if onlyInjected(t, err); mustVerify(t, s).Unsigned != 1 {
		t.Fatal("there is no unsigned segment")
	}
	twin.Add(1)
	_, err = twin.TryPush(s)
	fleettest.WantDamage(t, err, "seq 4: a fork")
}

func TestVerifyCountsBodiesThatAreYetToGo(t *testing.T) {
	s, _, middle, _ := history(t)
	_, err := middle.TryPush(dieAt(s, "_erased", 0))
	if onlyInjected(t, err); mustVerify(t, s).Unerased != 2 {
		t.Errorf("the verdict is %+v", mustVerify(t, s))
	}
}

// resending loses the reply to each write, and sends it again, as an S3 client does.
type resending struct{ fleet.Storage }

func (r resending) Put(ctx context.Context, name string, data []byte, expected fleet.Version) error {
	if err := r.Storage.Put(ctx, name, data, expected); err != nil {
		return err
	}
	return r.Storage.Put(ctx, name, data, expected)
}

func TestAPushCountsWritesWhoseRepliesWereLost(t *testing.T) {
	pushed, _, middle, _ := history(t)
	for _, start := range []fleet.Storage{newBucket(t), pushed} {
		s := clone(t, start)
		want, got := middle.Push(clone(t, start)), middle.Push(resending{s})
		if got != want || got.Events == 0 || got.Signed != got.Events {
			t.Errorf("got %+v, want %+v", got, want)
		}
		middle.MustMatch(s)
	}
}

func TestAPushCountsWhatItOnlySigned(t *testing.T) {
	s, host := newFolder(t), fleettest.NewHost(t, 1)
	_, err := host.TryPush(dieAt(s, "_checkpoint", 1))
	onlyInjected(t, err)
	if got := host.Push(s); got.Segments != 0 || got.Signed != 3 {
		t.Errorf("the second push gave %+v", got)
	}
	if got := host.Push(s); got.Signed != 0 {
		t.Errorf("the third push gave %+v", got)
	}
}
