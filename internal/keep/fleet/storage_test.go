package fleet_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/ansdb/ansdb/internal/keep/fleet"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/fleettest"
)

type middleware func(w http.ResponseWriter, r *http.Request, next http.Handler)

// serve starts an S3 server with the bucket "audit", and points the environment at it alone.
func serve(t *testing.T, around middleware) (endpoint string) {
	backend := s3mem.New()
	storetest.Check(t, backend.CreateBucket("audit"))
	fake := gofakes3.New(backend).Server()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if around == nil {
			fake.ServeHTTP(w, r)
		} else {
			around(w, r, fake)
		}
	}))
	t.Cleanup(server.Close)
	fleettest.Isolate(t)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	return server.URL
}

func open(t *testing.T, target string) fleet.Storage {
	t.Helper()
	storage, err := fleet.Open(target, "")
	storetest.Check(t, err)
	return storage
}

func newBucket(t *testing.T) fleet.Storage {
	serve(t, nil)
	return open(t, "s3://audit/agents/")
}

func newFolder(t *testing.T) fleet.Storage {
	return open(t, fleet.Folder(filepath.Join(t.TempDir(), "a fleet")).String())
}

func onEach(t *testing.T, test func(*testing.T, fleet.Storage)) {
	t.Run("bucket", func(t *testing.T) { test(t, newBucket(t)) })
	t.Run("folder", func(t *testing.T) { test(t, newFolder(t)) })
}

func TestBucketKeepsTheContract(t *testing.T) { fleettest.Contract(t, newBucket) }
func TestFolderKeepsTheContract(t *testing.T) { fleettest.Contract(t, newFolder) }

func TestALifeInAFleet(t *testing.T) { onEach(t, fleettest.Life) }

func TestAWriteRemovesWhatAKilledOneLeft(t *testing.T) {
	dir := t.TempDir()
	storetest.Check(t, os.WriteFile(filepath.Join(dir, ".partial"), []byte("half of a secret"), 0o600))
	storetest.Check(t, fleet.Folder(dir).Put(t.Context(), "object", []byte("1"), fleet.Absent))
	if _, err := os.Stat(filepath.Join(dir, ".partial")); err == nil {
		t.Error("it is still there")
	}
}

func TestBadTargets(t *testing.T) {
	endpoint := serve(t, nil)
	for _, c := range [][2]string{
		{"", ""}, {"audit", ""}, {"gs://audit", ""}, {"s3://", ""}, {"s3:///x", ""}, {"s3://a", ""}, {"file://", ""}, {"file://relative/x", ""},
		{"s3://audit/ledger=ab/", ""}, {"file:///x", endpoint}, {"s3://audit", strings.TrimPrefix(endpoint, "http://")}, {"s3://audit", endpoint + "/audit"},
	} {
		if _, err := fleet.Open(c[0], c[1]); !errors.As(err, &fleet.UsageError{}) {
			t.Errorf("%q gave %v", c, err)
		}
	}
}

func TestCredentials(t *testing.T) {
	serve(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.Header.Get("Authorization"), "Credential=auditor/") {
			next.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	})
	get := func(target, want string) {
		t.Helper()
		storage, err := fleet.Open(target, "")
		if err == nil {
			_, _, err = storage.Get(t.Context(), "object")
		}
		wantError(t, err, want)
	}
	get("s3://audit", "Check the credentials")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	get("s3://audit", "set both")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	get("s3://audit", "No credentials were found")
	t.Setenv("AWS_PROFILE", "audit")
	get("s3://audit", "AWS_PROFILE names")
	storetest.Check(t, os.WriteFile(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), []byte("[audit]\naws_access_key_id = auditor\naws_secret_access_key = s\n"), 0o600))
	get("s3://audit", fleet.ErrNotFound.Error())
	get("s3://other", "Create the bucket first")
}

func TestAServerThatIgnoresConditionsIsRefused(t *testing.T) {
	for _, header := range []string{"If-None-Match", "If-Match"} {
		serve(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			r.Header.Del(header)
			next.ServeHTTP(w, r)
		})
		_, err := fleet.Push(t.Context(), fleettest.NewHost(t, 1).DB, open(t, "s3://audit"), fleet.PushOptions{})
		wantError(t, err, "ignores conditional writes")
	}
}

// The client sends a write again, and gets a 412 because of its own first try.
func TestALostReplyIsNoFork(t *testing.T) {
	var lose atomic.Bool
	serve(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPut && lose.Swap(!lose.Load()) {
			next.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	host, storage := fleettest.NewHost(t, 1), open(t, "s3://audit")
	host.Push(storage)
	host.Add(1)
	lose.Store(true)
	host.Push(storage)
	host.MustMatch(storage)
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("the error is %v, want %q", err, text)
	}
}
