package main

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ansdb/ansdb/internal/storetest"
)

// limitFiles stands in for a full disk: the process can write nothing beyond that offset of a file.
func limitFiles(t *testing.T, p *os.Process, size uint64) (lift func()) {
	var usual unix.Rlimit
	storetest.Check(t, unix.Prlimit(p.Pid, unix.RLIMIT_FSIZE, nil, &usual))
	storetest.Check(t, unix.Prlimit(p.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: usual.Max}, nil))
	return func() { storetest.Check(t, unix.Prlimit(p.Pid, unix.RLIMIT_FSIZE, &usual, nil)) }
}

func TestAFailedWriteOfTelemetryAsksForARetry(t *testing.T) {
	dir, random := filepath.Join(t.TempDir(), "store"), faultRandom()
	rounds, acknowledged := faultShare(2, 20), 0
	for round := range rounds {
		server, url := startReceiver(t, dir)
		size := uint64(0)
		if round%4 != 0 {
			// The limit comes in the middle of the server's work.
			wantExported(t, url, acknowledged)
			acknowledged++
			size = random.Uint64N(16 << 10)
		}
		lift := limitFiles(t, server, size)
		for refusals, giveUp := 0, acknowledged+500; refusals < 3; {
			status := sendSpan(t, url, acknowledged)
			switch {
			case status == http.StatusServiceUnavailable:
				refusals++
			case status == http.StatusOK && acknowledged < giveUp:
				acknowledged++
			default:
				t.Fatalf("with files of at most %d bytes, request %d was answered with %d", size, acknowledged, status)
			}
		}
		// The same server must work again once there is room.
		lift()
		for range 2 {
			wantExported(t, url, acknowledged)
			acknowledged++
		}
		storetest.Check(t, server.Kill())
		wantAcknowledged(t, dir, acknowledged)
	}
	t.Logf("%d full disks, among %d acknowledged requests", rounds, acknowledged)
}
