package conformance

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/keep/fleet"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/fleettest"
)

// The user that .ci/with-seaweedfs sets up.
const accessKey, secretKey = "test", "test-secret"

// newPrefix returns an empty prefix of the bucket "audit", or skips the test.
func newPrefix(t *testing.T) fleet.Storage {
	endpoint := os.Getenv("ANSDB_SEAWEEDFS")
	if endpoint == "" {
		t.Skip("there is no server: run under .ci/with-seaweedfs")
	}
	fleettest.Isolate(t)
	t.Setenv("AWS_ACCESS_KEY_ID", accessKey)
	t.Setenv("AWS_SECRET_ACCESS_KEY", secretKey)
	client, err := minio.New(strings.TrimPrefix(endpoint, "http://"), &minio.Options{Creds: credentials.NewEnvAWS()})
	storetest.Check(t, err)
	exists, err := client.BucketExists(t.Context(), "audit")
	if storetest.Check(t, err); !exists {
		storetest.Check(t, client.MakeBucket(t.Context(), "audit", minio.MakeBucketOptions{}))
		// The first write waits for a volume, and this client tries for longer than ansdb's.
		_, err = client.PutObject(t.Context(), "audit", "first", strings.NewReader(strings.Repeat("x", 1<<16)), 1<<16, minio.PutObjectOptions{})
		storetest.Check(t, err)
	}
	storage, err := fleet.Open("s3://audit/"+rand.Text(), endpoint)
	storetest.Check(t, err)
	return storage
}

func TestSeaweedFSKeepsTheContract(t *testing.T) { fleettest.Contract(t, newPrefix) }

func TestSeaweedFSHoldsALedger(t *testing.T) { fleettest.Life(t, newPrefix(t)) }

// The fleet is in a folder, since DuckDB needs an extension for S3, and conda-forge's is not signed.
func TestDuckDBQueriesAFleet(t *testing.T) {
	if os.Getenv("ANSDB_DUCKDB") == "" {
		t.Skip("there is no DuckDB: set ANSDB_DUCKDB, or run under .ci/with-seaweedfs")
	}
	storage, want := fleet.Folder(t.TempDir()), ""
	var host *fleettest.Host
	for i, agent := range []string{"heron", "swift", "wren"} {
		host = fleettest.NewHost(t, 0)
		for range 10 * (i + 1) {
			add(t, host, agent, "tool.result", `{"call_id":"1","outcome":"failed"}`)
			add(t, host, agent, "tool.result", `{"call_id":"2","outcome":"ok"}`)
		}
		host.Push(storage)
		// This is longer than the lines that DuckDB reads by default.
		add(t, host, agent, "message", `{"text":"`+strings.Repeat("long ", i*4<<20)+`"}`)
		host.Erase(1)
		origin := host.Push(storage).Origin
		hex := strings.TrimPrefix(origin, "ansdb/")
		want = hex + ",,1,0\n" + want + fmt.Sprintf("%s,%s,%d,%d\n", hex, agent, 20*(i+1)+1, 10*(i+1)-1)
	}
	page, err := os.ReadFile("../docs/fleet.md")
	storetest.Check(t, err)
	query := string(regexp.MustCompile("(?s)```sql duckdb\n(.*?)```").FindSubmatch(page)[1])
	query = strings.Replace(query, "/mnt/audit", string(storage), 1)
	if got, err := duckDB(t, query); err != nil || sorted(got) != sorted(want) {
		t.Fatalf("DuckDB gave %v and\n%s\nwant\n%s", err, got, want)
	}

	add(t, host, "wren", "message", `{"text":"\ud83d"}`)
	host.Push(storage)
	if got, err := duckDB(t, query); err == nil {
		t.Errorf("DuckDB now reads a lone surrogate, so the manual is out of date:\n%s", got)
	}
	if got, err := duckDB(t, strings.Replace(query, "columns =", "ignore_errors = true, columns =", 1)); err != nil || strings.Count(got, ",NULL,1,0") != 1 {
		t.Errorf("ignoring errors, DuckDB gave %v and\n%s", err, got)
	}
}

func add(t *testing.T, host *fleettest.Host, agent, kind, body string) {
	_, err := host.DB.Append(t.Context(), []ansdb.Entry{{Kind: kind, Agent: agent, Body: []byte(body)}})
	storetest.Check(t, err)
}

func sorted(lines string) string { return strings.Join(slices.Sorted(strings.Lines(lines)), "") }

func duckDB(t *testing.T, query string) (string, error) {
	command := exec.CommandContext(t.Context(), os.Getenv("ANSDB_DUCKDB"), "-csv", "-noheader", "-c", "SET autoinstall_known_extensions = false;"+query)
	command.Env = []string{"HOME=" + t.TempDir()}
	out, err := command.CombinedOutput()
	return strings.ReplaceAll(string(out), `""`, ""), err
}
