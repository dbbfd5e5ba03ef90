package kernel_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/organism/kernel"
)

func TestAQuestionIsARecall(t *testing.T) {
	db := storetest.Open(t)
	for input, want := range map[string]string{
		"when is the launch?": "recall", "who owns billing": "recall", "where's the key": "recall", "did we run the build": "recall",
		"do you remember the launch?": "recall", "can you remember when it is?": "recall", "发布是什么时候": "recall",
		"can you run the tests?": "execute", "when it fails, run it again": "execute", "remember the launch, ok?": "store",
		"remember what Ann said": "store", "?": "converse",
	} {
		if turn := run(t, db, kernel.Options{}, input); turn.Intent != want {
			t.Errorf("%q: the intent is %s, want %s", input, turn.Intent, want)
		}
	}
}

func answers(turn *kernel.Turn) string {
	var lines []string
	for _, r := range turn.Recalled {
		lines = append(lines, fmt.Sprint(r.Seq, " ", r.Kind, " ", r.Input))
	}
	return strings.Join(lines, "|")
}

func TestAnswersComeFromInputsFactsAndSearch(t *testing.T) {
	const events = `{"kind":"observation","agent":"kernel","session":"s","body":{"text":"which port does staging use"}}
{"kind":"message","agent":"kernel","session":"s","body":{"text":"Staging listens on port 8443."}}
{"kind":"message","agent":"kernel","session":"s","body":{"text":"Done. Should I close the staging port?"}}
{"kind":"message","agent":"other","session":"t","body":{"text":"The staging port is a secret."}}
{"kind":"fact","agent":"other","subject":"staging","body":{"predicate":"port","value":"secret"}}
{"kind":"fact","agent":"kernel","subject":"billing","body":{"predicate":"owner","value":"Ann"}}
{"kind":"fact","agent":"kernel","subject":"billing","body":{"predicate":"owner","value":"Bo"}}
{"kind":"turn","agent":"kernel","body":{"input":"is the launch late?","strategy":"SPEAK"}}
`
	// The filler has the events sealed in a segment of the index. Without it they are in its tail.
	for _, filler := range []int{0, 300 << 10} {
		db := storetest.With(t, events+`{"kind":"message","body":{"text":"`+strings.Repeat("x ", filler)+`"}}`+"\n")
		run(t, db, kernel.Options{}, "remember that we launch on Friday")
		run(t, db, kernel.Options{Agent: "other"}, "remember my secret launch")
		for range 2 {
			for question, want := range map[string]string{
				"what is the staging port?": "2 message Staging listens on port 8443.",
				"who is billing's owner?":   "7 fact billing owner: Bo",
				"when are we launching?":    "11 turn remember that we launch on Friday",
				"where are the zebras?":     "",
				"who are you?":              "",
			} {
				if got := answers(run(t, db, kernel.Options{}, question)); got != want {
					t.Errorf("with filler %d, %s: got %q, want %q", filler, question, got, want)
				}
			}
		}
	}
}

func TestAnEventBetweenTurnsIsSearched(t *testing.T) {
	db := storetest.Open(t)
	run(t, db, kernel.Options{}, "hello", "", "where is the key?")
	storetest.Want(t, db, "SELECT count(body.alone) FROM events", "3")
	storetest.Append(t, db, `{"kind":"observation","agent":"kernel","body":{"text":"The key is under the mat."}}`)
	if got := answers(run(t, db, kernel.Options{}, "", "hello", "where is the key?")); !strings.HasSuffix(got, "under the mat.") {
		t.Errorf("got %q", got)
	}
}
