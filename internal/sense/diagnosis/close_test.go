package diagnosis

import (
	"path/filepath"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/storetest"
)

func TestAProofIsFoundInTheSessionThatARevisionGaveIt(t *testing.T) {
	const call = `{"call_id":"c","tool":"Bash","input":{"command":"pytest"}}`
	db := storetest.With(t, `{"kind":"tool.call","agent":"finch","session":"wrong","body":`+call+`}`)
	moved := ansdb.Entry{Kind: revision.Kind, Agent: "finch", Session: "right", Subject: revision.Subject(1), Body: []byte(revision.Correction("tool.call", []byte(call)))}
	_, err := db.Append(revision.Allow(t.Context()), []ansdb.Entry{moved})
	storetest.Check(t, err)
	r, err := Read(t.Context(), db, Question{Agent: "finch", Session: "right"})
	storetest.Check(t, err)
	_, err = r.callAt(1)
	storetest.Check(t, err)
}

func TestClosingByHand(t *testing.T) {
	const passed = "1 passed in 0.1s"
	db := storetest.Story(t, storetest.Ran(0, "finch/s1", "pytest", 0, passed)+ // seqs 1 and 2
		storetest.Ran(1, "finch/s1", "./deploy", 1, "no such host group")+ // 3 and 4
		storetest.Ran(2, "finch/s1", "ls", 0, "a")+ // 5 and 6
		storetest.Ran(3, "finch/s2", "pytest", 1, failed)+ // 7 and 8
		storetest.Ran(4, "wren/s1", "pytest", 0, passed)+ // 9 and 10
		`5 finch/ signal {"name":"disk","level":"warn"}`+"\n"+
		storetest.Ran(6, "finch/s3", "pytest", 0, passed)) // 12 and 13
	dir, q := storetest.Folder(t, storetest.Files{"fix": "abc"}), Question{Agent: "finch", Session: "s1"}
	for _, c := range []struct {
		lesion, artifact string
		proof            uint64
		want             string
	}{
		{"./deploy", "gone", 13, "the artifact"},
		{"make", "fix", 13, `no open lesion "make"`},
		{"./deploy", "fix", 2, "began before the lesion's last failure, seq 4"},
		{"./deploy", "fix", 6, "is no check"},
		{"./deploy", "fix", 8, "did not pass"},
		{"./deploy", "fix", 10, "no tool call or result of finch"},
		{"./deploy", "fix", 11, "no tool call or result of finch"},
		{"./deploy", "fix", 99, "the proof"},
	} {
		_, err := Close(t.Context(), db, q, c.lesion, filepath.Join(dir, c.artifact), c.proof)
		storetest.WantError(t, err, c.want)
	}
	storetest.Want(t, db, "SELECT count(*) FROM events", "13")

	_, err := Close(t.Context(), db, q, "./deploy", filepath.Join(dir, "fix"), 12)
	storetest.Check(t, err)
	_, err = Close(t.Context(), db, Question{Agent: "finch"}, "disk", dir, 13)
	storetest.Check(t, err)
	storetest.Want(t, db, "SELECT kind, session, body.proof, substr(body.artifact_sha256, 1, 8) FROM events WHERE seq > 13",
		"pain.close|s1|12|ba7816bf", "signal||NULL|NULL", "pain.close|s3|13|NULL")
	storetest.Want(t, db, "SELECT session, action FROM lesions WHERE agent = 'finch' AND session <> 's2'", "s1|disk")

	_, err = Close(t.Context(), db, q, "disk", dir, 13)
	storetest.WantError(t, err, `session "s1" is over`)
}
