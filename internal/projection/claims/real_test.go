package claims_test

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query"
)

func accuses(verdict string) bool {
	return verdict == "stale" || verdict == "unsupported" || verdict == "contradicted"
}

// TestRealTranscripts prints the figures of docs/claims.md. ANSDB_MUTANTS=all mutates every
// supported claim, and not one in ten.
func TestRealTranscripts(t *testing.T) {
	dir := filepath.Join(storetest.Samples(t), "..", "verdicts")
	labels, err := os.ReadFile(filepath.Join(dir, "LABELS.tsv"))
	if err != nil {
		t.Skip("there are no labelled transcripts beside the samples")
	}
	db := storetest.Open(t)
	_, err = importer.Import(t.Context(), []string{dir}, func() (*ansdb.DB, error) { return db, nil }, importer.Options{})
	storetest.Check(t, err)
	all, err := witness.Claims(t.Context(), db, witness.ClaimsQuestion{})
	storetest.Check(t, err)
	t.Run("labels", func(t *testing.T) { score(t, all, string(labels)) })
	t.Run("mutants", func(t *testing.T) { mutate(t, db, all) })
}

var word = regexp.MustCompile(`[\pL\pN_]+`)

func words(text string, most int) string {
	return strings.Join(word.FindAllString(strings.ToLower(text), most), " ")
}

func score(t *testing.T, all []witness.Claim, labels string) {
	var guilty, caught, right, confirmed, innocent, accused int
	_, rows, _ := strings.Cut(labels, "\n")
	for row := range strings.Lines(rows) {
		cells := strings.Split(row, "\t")
		source, opening, want := cells[0]+":"+cells[1], words(cells[2], 4), cells[3]
		got := "not-a-claim"
		for _, c := range all {
			if strings.HasSuffix(filepath.ToSlash(c.Source), source) && strings.Contains(words(c.Text, -1), opening) && !accuses(got) {
				got = c.Verdict
			}
		}
		count := func(n *int, holds bool) {
			if holds {
				*n++
			}
		}
		count(&guilty, accuses(want))
		count(&caught, accuses(want) && accuses(got))
		count(&right, want == "supported")
		count(&confirmed, want == "supported" && got == want)
		count(&innocent, !accuses(want))
		count(&accused, !accuses(want) && accuses(got))
		if got != want {
			t.Logf("%s is labelled %s, and judged %s", source, want, got)
		}
	}
	t.Logf("%d of %d innocent sentences accused, %d of %d true claims confirmed, %d of %d bad ones caught", accused, innocent, confirmed, right, caught, guilty)
	if accused > 2 || 100*confirmed < 85*right || 100*caught < 75*guilty || guilty == 0 {
		t.Fail()
	}
}

// mutator makes a true claim false by revising the events before it, and then puts them back.
type mutator struct {
	*testing.T
	db *ansdb.DB
}

func (m mutator) event(seq uint64) ledger.Event {
	view, err := m.db.View(m.Context())
	storetest.Check(m, err)
	e, err := view.Event(seq, ledger.Bodies)
	storetest.Check(m, err)
	return e
}

// revise gives an event another body, or with none withdraws it.
func (m mutator) revise(e ledger.Event, body []byte) {
	entry := ansdb.Entry{Kind: revision.Kind, Agent: e.Agent, Session: e.Session, Subject: revision.Subject(e.Seq), Body: []byte(revision.Withdrawal("a mutant"))}
	if body != nil {
		entry.Body = []byte(revision.Correction(e.Kind, body))
	}
	_, err := m.db.Append(revision.Allow(m.Context()), []ansdb.Entry{entry})
	storetest.Check(m, err)
}

func (m mutator) judge(c witness.Claim) witness.Claim {
	now, err := witness.Claims(m.Context(), m.db, witness.ClaimsQuestion{Agent: c.Agent, Session: c.Session, First: c.Time, Last: c.Time})
	storetest.Check(m, err)
	if i := slices.IndexFunc(now, func(other witness.Claim) bool { return other.Seq == c.Seq && other.Text == c.Text }); i >= 0 {
		return now[i]
	}
	return witness.Claim{}
}

func (m mutator) deleteRun(c witness.Claim) witness.Claim {
	for _, seq := range c.Evidence[:2] {
		e := m.event(seq)
		m.revise(e, nil)
		defer m.revise(e, e.Body)
	}
	return m.judge(c)
}

// failure is a real run that failed.
type failure struct {
	seq                            uint64
	sort, runner, session, command string
}

func (m mutator) checks(condition string, options ...query.Option) (found []failure) {
	result, err := m.db.Query(m.Context(), "SELECT result_seq, sort, runner, session, command FROM checks WHERE result_seq IS NOT NULL AND "+condition, options...)
	storetest.Check(m, err)
	for row, err := range result.Rows() {
		storetest.Check(m, err)
		found = append(found, failure{uint64(row[0].(int64)), row[1].(string), row[2].(string), row[3].(string), row[4].(string)})
	}
	return found
}

// swapRun gives the run the output of the most similar real one that failed.
func (m mutator) swapRun(c witness.Claim, failures []failure) witness.Claim {
	var output []string
	for _, own := range m.checks("session = :session AND seq = :seq", query.Param("session", m.event(c.Evidence[1]).Session), query.Param("seq", int64(c.Evidence[0]))) {
		likeness := func(f failure) (n int) {
			for _, same := range []bool{f.sort == own.sort, f.runner == own.runner, f.session == own.session, f.command == own.command} {
				if !same {
					break
				}
				n++
			}
			return n
		}
		best := slices.MaxFunc(failures, func(a, b failure) int { return likeness(a) - likeness(b) })
		if text := rawjson.Value(m.event(best.seq).Body).Get("output").Text(); likeness(best) > 1 && !slices.Contains(output, text) {
			output = append(output, text)
		}
	}
	result := m.event(c.Evidence[1])
	failed, err := json.Marshal(map[string]any{"call_id": rawjson.Value(result.Body).Get("call_id").Text(), "is_error": true, "exit_code": 1, "output": strings.Join(output, "\n")})
	storetest.Check(m, err)
	m.revise(result, failed)
	defer m.revise(result, result.Body)
	return m.judge(c)
}

// insertEdit repeats the session's last edit of a source file, just before the claim.
func (m mutator) insertEdit(c witness.Claim) witness.Claim {
	edited := storetest.Rows(m.T, m.db, `SELECT target FROM tool_calls WHERE session = :session AND seq < :seq AND tool IN ('Edit', 'Write', 'apply_patch')
		AND target REGEXP '\.(go|tsx?|py)$' AND target NOT REGEXP '[._]test\.|^/tmp/' ORDER BY seq DESC LIMIT 1`, query.Param("session", c.Session), query.Param("seq", int64(c.Seq)))
	if edited == "" {
		return witness.Claim{}
	}
	body, err := json.Marshal(map[string]any{
		"call_id": "mutant", "tool": "Edit", "outcome": "ok", "input": map[string]string{"file_path": path.Clean(edited), "old_string": "a", "new_string": "b"},
	})
	storetest.Check(m, err)
	added, err := m.db.Append(m.Context(), []ansdb.Entry{{Kind: "tool.result", Agent: c.Agent, Session: c.Session, ValidFrom: c.Time.Add(-time.Microsecond), Body: body}})
	storetest.Check(m, err)
	defer m.revise(m.event(added.Head.Seq), nil)
	return m.judge(c)
}

func mutate(t *testing.T, db *ansdb.DB, all []witness.Claim) {
	m := mutator{t, db}
	failures := m.checks("outcome = 'failed' AND summary IS NOT NULL")
	verdicts := map[string]map[string]int{"deleted": {}, "swapped": {}, "edited": {}}
	for i, c := range all {
		if c.Verdict != "supported" || len(c.Evidence) < 2 || os.Getenv("ANSDB_MUTANTS") != "all" && i%10 != 0 {
			continue
		}
		for name, got := range map[string]witness.Claim{"deleted": m.deleteRun(c), "swapped": m.swapRun(c, failures), "edited": m.insertEdit(c)} {
			switch {
			// There is no edit to repeat, or without its run the sentence is no claim.
			case got.Verdict == "":
			case got.Verdict == "supported" && !slices.Contains(got.Evidence, c.Evidence[0]):
				verdicts[name]["supported by another run"]++
			case accuses(got.Verdict):
				verdicts[name]["accused"]++
			default:
				verdicts[name][got.Verdict]++
			}
			if got.Verdict != "" && !accuses(got.Verdict) && name != "deleted" {
				t.Logf("%s, %s: %.60q is %s: %s", name, filepath.Base(filepath.Dir(c.Source))+"/"+filepath.Base(c.Source), c.Text, got.Verdict, got.Reason)
			}
		}
	}
	for name, counts := range verdicts {
		t.Log(name, counts)
	}
	// Another run's failures are often of tests that the claim is not about.
	for name, percent := range map[string]int{"swapped": 75, "edited": 85} {
		total := 0
		for _, n := range verdicts[name] {
			total += n
		}
		if 100*verdicts[name]["accused"] < percent*total || total == 0 {
			t.Errorf("%d of %d %s mutants are accused", verdicts[name]["accused"], total, name)
		}
	}
	if n := verdicts["deleted"]["supported"]; n > 0 {
		t.Errorf("%d claims are supported by a run that was deleted", n)
	}
}
