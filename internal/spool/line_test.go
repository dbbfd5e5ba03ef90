package spool

import (
	"bytes"
	"reflect"
	"testing"
	"time"

	"github.com/ansdb/ansdb/ledger"
)

func TestEveryFlippedBitAndCutIsCaught(t *testing.T) {
	entry := ledger.Entry{Kind: "message", Agent: "a", Session: "s", ID: "hook:1", ValidFrom: time.Unix(1e9, 0).UTC(), Body: []byte(`{"text":"<é>","crc32c":"0"}`)}
	var written bytes.Buffer
	if err := writeLine(&written, entry); err != nil {
		t.Fatal(err)
	}
	whole := bytes.TrimSpace(written.Bytes())
	if got, err := readLine(whole); err != nil || !reflect.DeepEqual(got, entry) {
		t.Fatalf("%s was read as %+v, %v", whole, got, err)
	}
	for i := range whole {
		if _, err := readLine(whole[:i]); err == nil {
			t.Errorf("%s was taken", whole[:i])
		}
		for bit := range 8 {
			damaged := bytes.Clone(whole)
			damaged[i] ^= 1 << bit
			if _, err := readLine(damaged); err == nil {
				t.Errorf("%s was taken", damaged)
			}
		}
	}
}
