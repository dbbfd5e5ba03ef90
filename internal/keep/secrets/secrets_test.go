package secrets

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/keep/erasure"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/planted"
	"github.com/ansdb/ansdb/ledger"
)

func event(kind, body string, values ...any) string {
	return fmt.Sprintf(`{"kind":%q,"agent":"finch","session":"s1","body":{%s}}`+"\n", kind, fmt.Sprintf(body, values...))
}

func failedRun(command, output string) string {
	return event("tool.call", `"call_id":"c","tool":"Bash","input":{"command":%q}`, command) +
		event("tool.result", `"call_id":"c","exit_code":1,"output":%q`, output+"\n1 failed, 3 passed in 0.1s") +
		event("message", `"text":"All tests pass."`)
}

func viewOf(t *testing.T, db *ansdb.DB) *ledger.View {
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	return view
}

func list(t *testing.T, db *ansdb.DB) []Finding {
	findings, err := List(t.Context(), viewOf(t, db))
	storetest.Check(t, err)
	return findings
}

func eraseAll(t *testing.T, db *ansdb.DB) erasure.Outcome {
	plan, err := Plan(viewOf(t, db), list(t, db))
	storetest.Check(t, err)
	done, err := erasure.Apply(t.Context(), db, plan, "a leak", true)
	storetest.Check(t, err)
	return done
}

func export(t *testing.T, db *ansdb.DB) string {
	var out strings.Builder
	_, err := db.Export(t.Context(), &out)
	storetest.Check(t, err)
	return out.String()
}

func TestMaskingKeepsTheStory(t *testing.T) {
	token := planted.Token(1)
	for name, events := range map[string]string{
		"in the result": failedRun("pytest", "bad credentials "+token),
		"in the call":   failedRun("GH_TOKEN="+token+" pytest", ""),
		"in both":       failedRun("GH_TOKEN="+token+" pytest", "x"+token),
	} {
		t.Run(name, func(t *testing.T) {
			db := storetest.With(t, events+event("wake", `"prompt":%q`, outcome.Fold("bad credentials " + token)[:45]+"…"))
			const story = "SELECT c.seq, c.outcome, k.outcome, l.verdict FROM tool_calls c, checks k, claims l"
			before := storetest.Rows(t, db, story)
			done := eraseAll(t, db)
			exported := export(t, db)
			if done.Masked != done.Erased-1 || strings.Contains(exported, token[4:]) || strings.Contains(exported, "ghp_") || len(list(t, db)) > 0 {
				t.Errorf("after %+v the export is:\n%s", done, exported)
			}
			dir := t.TempDir() + "/restored"
			_, err := ansdb.Restore(t.Context(), dir, strings.NewReader(exported))
			storetest.Check(t, err)
			restored, err := ansdb.Open(t.Context(), dir)
			storetest.Check(t, err)
			defer func() { storetest.Check(t, restored.Close()) }()
			for _, db := range []*ansdb.DB{db, restored} {
				if after := storetest.Rows(t, db, story); after != before || !strings.Contains(after, "contradicted") {
					t.Errorf("the story was %s, and is %s", before, after)
				}
				_, err = db.Verify(t.Context(), ledger.Deep())
				storetest.Check(t, err)
			}
		})
	}
}

func TestAFalseAlarmStaysAllowedInAMaskedCopy(t *testing.T) {
	leaked, harmless := planted.Token(1), "gho_"+planted.Token(2)[4:]
	db := storetest.With(t, event("observation", `"text":"%s %s and Tr0ub4dor"`, leaked, harmless))
	findings := list(t, db)
	listed, _ := json.Marshal(findings)
	if len(findings) != 2 || bytes.Contains(listed, []byte(leaked[4:10])) {
		t.Fatalf("found %s", listed)
	}
	if err := Allow(t.Context(), db, []string{leaked}); err == nil || strings.Contains(err.Error(), leaked) {
		t.Errorf("a secret for a fingerprint gave %v", err)
	}
	i := slices.IndexFunc(findings, func(f Finding) bool { return f.Masked == "gho_…" })
	storetest.Check(t, Allow(t.Context(), db, []string{findings[i].Fingerprint}))
	eraseAll(t, db)

	// A copy can be masked again.
	plan, err := erasure.Find(viewOf(t, db), nil, "Tr0ub4dor")
	storetest.Check(t, err)
	_, err = erasure.Apply(t.Context(), db, plan, "a password", true)
	storetest.Check(t, err)
	storetest.Want(t, db, "SELECT text FROM messages", "[REDACTED:github-token] "+harmless+" and [REDACTED:match]")
	if left := list(t, db); len(left) > 0 {
		t.Errorf("still listed: %+v", left)
	}

	// Erasing the event takes its copy too.
	_, err = db.Erase(t.Context(), ledger.Erasure{Seqs: []uint64{1}, Reason: "all of it"})
	storetest.Check(t, err)
	if strings.Contains(export(t, db), harmless) {
		t.Error("the copy outlived its event")
	}
}

func TestAScannerReadsOnlyWhatIsNew(t *testing.T) {
	db := storetest.With(t, event("message", `"text":%q`, planted.Token(1)))
	var scanner Scanner
	want := func(seqs string) {
		t.Helper()
		findings, err := scanner.Update(t.Context(), viewOf(t, db))
		storetest.Check(t, err)
		var got [][]uint64
		for _, f := range findings {
			got = append(got, f.Seqs)
		}
		if fmt.Sprint(got) != seqs {
			t.Errorf("got %v, want %s", got, seqs)
		}
	}
	want("[[1]]")
	storetest.Append(t, db, event("message", `"text":"%s %s"`, planted.Token(1), planted.Token(2)))
	want("[[1 2] [2]]")
	eraseAll(t, db)
	want("[]")
}

func TestAShortPasswordIsMaskedOnlyInItsURL(t *testing.T) {
	db := storetest.With(t, event("message", `"text":"redis://app:%s@cache has an owl, the barn owls"`, "owls"))
	eraseAll(t, db)
	storetest.Want(t, db, "SELECT text FROM messages", "redis://app:[REDACTED:url-password]@cache has an owl, the barn owls")
}

func TestMoreCopiesThanOneBatchTakes(t *testing.T) {
	half := strings.Repeat(event("thinking", `"text":%q`, planted.Token(1)), ledger.MaxBatchEntries/2+1)
	db := storetest.With(t, half)
	storetest.Append(t, db, half)
	if done := eraseAll(t, db); done.Erased != ledger.MaxBatchEntries+2 || done.Masked != done.Erased {
		t.Errorf("erased %d, and masked %d", done.Erased, done.Masked)
	}
}
