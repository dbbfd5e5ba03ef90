package diagnosis

import (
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
