// Package fleettest has the tests that every [fleet.Storage] must pass, and hosts that push to one.
package fleettest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ansdb/ansdb/internal/keep/fleet"
	"github.com/ansdb/ansdb/internal/storetest"
)

// multipartBytes is more than minio-go would send in one part, if it were left to choose.
const multipartBytes = 16<<20 + 1

// Contract tests a storage. Each call of open returns an empty one.
func Contract(t *testing.T, open func(*testing.T) fleet.Storage) {
	for name, test := range map[string]func(*testing.T, fleet.Storage){
		"writes are conditional":       func(t *testing.T, s fleet.Storage) { conditional(t, s, 5) },
		"large writes are conditional": func(t *testing.T, s fleet.Storage) { conditional(t, s, multipartBytes) },
		"one racer wins":               race,
		"listing":                      listing,
		"cancelling":                   cancelling,
	} {
		t.Run(name, func(t *testing.T) { test(t, open(t)) })
	}
}

// Names returns what a listing yields, in order.
func Names(t *testing.T, s fleet.Storage, folder, after string) (names []string) {
	t.Helper()
	for name, err := range s.List(t.Context(), folder, after) {
		storetest.Check(t, err)
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func conditional(t *testing.T, s fleet.Storage, size int) {
	const name = "ledger=a/object"
	first, second := bytes.Repeat([]byte("1"), size), bytes.Repeat([]byte("2"), size)
	put := func(data []byte, expected fleet.Version, want error) {
		t.Helper()
		if err := s.Put(t.Context(), name, data, expected); !errors.Is(err, want) {
			t.Fatalf("a write that expects %q gave %v, want %v", expected, err, want)
		}
	}
	holds := func(want []byte) fleet.Version {
		t.Helper()
		data, version, err := s.Get(t.Context(), name)
		if err != nil || version == fleet.Absent || !bytes.Equal(data, want) {
			t.Fatalf("read %.9q at version %q with the error %v, want %.9q", data, version, err, want)
		}
		return version
	}
	if _, _, err := s.Get(t.Context(), name); !errors.Is(err, fleet.ErrNotFound) {
		t.Fatalf("reading what isn't there gave %v", err)
	}
	put(first[:1], "0123456789abcdef0123456789abcdef", fleet.ErrConflict)
	put(first, fleet.Absent, nil)
	put(second, fleet.Absent, fleet.ErrConflict)
	version := holds(first)
	put(second, version, nil)
	put(first, version, fleet.ErrConflict)
	holds(second)
}

func race(t *testing.T, s fleet.Storage) {
	version := fleet.Absent
	for round := range 2 {
		var (
			racers sync.WaitGroup
			wins   atomic.Int32
		)
		for racer := range 4 {
			racers.Go(func() {
				if err := s.Put(t.Context(), "object", fmt.Append(nil, round, racer), version); err == nil {
					wins.Add(1)
				} else if !errors.Is(err, fleet.ErrConflict) {
					t.Error(err)
				}
			})
		}
		if racers.Wait(); wins.Load() != 1 {
			t.Fatalf("%d writers won round %d", wins.Load(), round)
		}
		var err error
		_, version, err = s.Get(t.Context(), "object")
		storetest.Check(t, err)
	}
}

func listing(t *testing.T, s fleet.Storage) {
	if names := Names(t, s, "", ""); names != nil {
		t.Fatalf("an empty storage lists %q", names)
	}
	all := []string{"a=1/1", "a=1/2", "a=1/_3", "a=10/1", "b é/c/1"}
	for _, name := range all {
		storetest.Check(t, s.Put(t.Context(), name, []byte(name), fleet.Absent))
	}
	for _, c := range []struct {
		folder, after string
		want          []string
	}{{"", "", all}, {"a=1/", "", all[:3]}, {"a=1/", "a=1/1", all[1:3]}, {"a=1/", "a=1/15", all[1:3]}, {"z/", "", nil}} {
		if names := Names(t, s, c.folder, c.after); !slices.Equal(names, c.want) {
			t.Errorf("%q after %q lists %q, want %q", c.folder, c.after, names, c.want)
		}
	}
}

func cancelling(t *testing.T, s fleet.Storage) {
	storetest.Check(t, s.Put(t.Context(), "object", []byte("1"), fleet.Absent))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var listErr error
	for _, err := range s.List(ctx, "", "") {
		listErr = err
	}
	_, _, getErr := s.Get(ctx, "object")
	for _, err := range []error{listErr, getErr, s.Put(ctx, "other", []byte("1"), fleet.Absent)} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled call gave %v", err)
		}
	}
}
