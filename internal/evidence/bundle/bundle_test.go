package bundle

import (
	"bytes"
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/evidence"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/committest"
	"github.com/ansdb/ansdb/internal/storetest/planted"
	"github.com/ansdb/ansdb/ledger"
)

const (
	failing = "1 failed, 3 passed in 0.1s"
	passing = "4 passed in 0.1s"
)

type (
	session = committest.Session
	body    = committest.Body
)

// made is a bundle as a file, with the store's own report.
type made struct {
	text, key string
	stored    *evidence.Report
}

func makeFor(t testing.TB, db *ansdb.DB, linked []evidence.Linked) made {
	t.Helper()
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	report, err := evidence.Describe(view, "HEAD", linked)
	storetest.Check(t, err)
	b, _, err := Make(t.Context(), db, view, linked, report, "")
	storetest.Check(t, err)
	var text strings.Builder
	storetest.Check(t, b.Write(&text))
	key, err := db.VerifierKey("")
	storetest.Check(t, err)
	return made{text.String(), key, report}
}

// tell has a session write a file and do more, and then a person commit it.
func tell(t *testing.T, more func(*session)) made {
	s := committest.New(t)
	s.Session("other", s.Root).Ask("A private matter.")
	a := s.Session("a", s.Root).Ask("Set a limit.").Add("thinking", body{"text": "A private thought."}).Write("limit.py", "limit = retries(3)\n")
	more(a)
	s.Commit("Limit")
	a.Ask("A private question.")
	repo, commits := s.Commits("HEAD")
	view, err := s.DB.View(t.Context())
	storetest.Check(t, err)
	linked, err := evidence.Attribute(t.Context(), view, repo, commits)
	storetest.Check(t, err)
	return makeFor(t, s.DB, linked)
}

func verify(text, key string) (*Verified, error) {
	b, err := Read(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	return b.Verify(key)
}

func verdictsOf(r *evidence.Report) string {
	var words []string
	for _, claim := range r.Claims() {
		words = append(words, claim.Verdict)
	}
	return strings.Join(words, " ")
}

func TestABundleGivesTheStoresAnswer(t *testing.T) {
	cases := []struct {
		name string
		more func(*session)
		want string
	}{
		{"a failure", func(a *session) { a.Run("pytest", failing).Say("A private remark.").Say("All tests pass.") }, "contradicted"},
		{"a revision", func(a *session) {
			a.Run("pytest", passing).Revise(a.Seq, "tool.result", body{"call_id": "c2", "output": failing, "is_error": true}).Say("All tests pass.")
		}, "contradicted"},
		{"an event that a revision moved in", func(a *session) {
			other := a.Story.Session("other", a.Root).Say("A private reading.")
			a.Revise(other.Seq, "message", body{"text": "All tests pass."})
		}, "unsupported"},
		{"an event that a revision moved out", func(a *session) {
			a.Say("All tests pass, in private.")
			a.Story.Session("other", a.Root).Revise(a.Seq, "message", body{"text": "All tests pass, in private."})
		}, ""},
		{"a setting", func(a *session) {
			storetest.Append(a, a.DB, `{"kind":"config","body":{"key":"ans.tools.tests","value":["run_it"]}}`+"\n"+`{"kind":"config","body":{"key":"private","value":1}}`)
			a.Call("run_it", body{}, func() string { return "it failed" }).Say("All tests pass.")
		}, "contradicted"},
		{"a subagent's run", func(a *session) {
			a.Story.Session("a/helper", a.Root).Run("pytest", passing)
			a.Say("All tests pass.")
		}, "supported"},
		{"twins, and a claim that only the hook saw", func(a *session) {
			a.Run("pytest", passing)
			a.IDPrefix = "hook:"
			a.Say("All tests pass.")
			a.IDPrefix = "log:"
			a.Say("All tests pass.")
			a.IDPrefix = "hook:"
			a.Run("pytest", failing).Say("All tests pass.")
		}, "supported contradicted"},
		{"a fork's inheritance", func(a *session) {
			parent := a.Story.Session("parent", a.Root).Run("pytest", failing)
			last := parent.Seq
			parent.Ask("A private sequel.")
			a.Add("fork", body{"parent": "parent", "last_seq": last}).Say("All tests pass.")
		}, "contradicted"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			m := tell(t, c.more)
			verified, err := verify(m.text, m.key)
			storetest.Check(t, err)
			if got := verdictsOf(verified.Report); got != c.want || !reflect.DeepEqual(verified.Report, m.stored) || len(verified.Withheld)+len(verified.Admitted) > 0 {
				t.Errorf("the verdicts are %q, want %q\nbundle: %+v\nstore:  %+v", got, c.want, verified.Report, m.stored)
			}
			if strings.Contains(m.text, "private") {
				t.Errorf("the bundle has what it doesn't need:\n%s", m.text)
			}
		})
	}
}

func TestAWithheldBodyNeverMakesAClaimSupported(t *testing.T) {
	token := planted.Token(2)
	cases := []struct {
		name            string
		more            func(*session)
		stored, bundled string
	}{
		{"the failure after a pass", func(a *session) { a.Run("pytest", passing).Run("pytest", token+"\n"+failing) }, "contradicted", "unknown"},
		{"the failing call", func(a *session) { a.Run("pytest", passing).Run("TOKEN="+token+" pytest", failing) }, "contradicted", "unknown"},
		{"the edit after a pass", func(a *session) { a.Run("pytest", passing).Write("key.py", "key = '"+token+"'\n") }, "stale", "unknown"},
		{"the pass after a failure", func(a *session) { a.Run("pytest", failing).Run("pytest", token+"\n"+passing) }, "supported", "unknown"},
		{"a call before the failure", func(a *session) { a.Run("./login "+token, "ok").Run("pytest", failing) }, "contradicted", "contradicted"},
		{"a file that was only read", func(a *session) { a.Run("pytest", passing).Run("cat .env", token) }, "supported", "supported"},
		{"a prompt", func(a *session) { a.Ask("Use "+token).Run("pytest", passing) }, "supported", "supported"},
		{"an erased failure", func(a *session) {
			a.Run("pytest", passing).Run("pytest", failing)
			_, err := a.DB.Erase(a.Context(), ledger.Erasure{Seqs: []uint64{a.Seq}, Reason: "a test"})
			storetest.Check(a, err)
		}, "supported", "unknown"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			m := tell(t, func(a *session) {
				c.more(a)
				a.Say("All tests pass.")
			})
			verified, err := verify(m.text, m.key)
			storetest.Check(t, err)
			if stored, bundled := verdictsOf(m.stored), verdictsOf(verified.Report); stored != c.stored || bundled != c.bundled {
				t.Errorf("the store says %s and the bundle %s, want %s and %s", stored, bundled, c.stored, c.bundled)
			}
			if strings.Contains(m.text, token) || len(verified.Withheld) != 1 {
				t.Errorf("the token is in the bundle, or %v are withheld", verified.Withheld)
			}
		})
	}
}

func TestAWithheldBodyHidesNoBadVerdict(t *testing.T) {
	token := planted.Token(3)
	for name, more := range map[string]func(*session){
		"the claim": func(a *session) { a.Run("pytest", failing).Say("All tests pass. I used " + token + ".") },
		"the run":   func(a *session) { a.Run("pytest", token+"\n"+failing).Say("All tests pass.") },
	} {
		m := tell(t, more)
		verified, err := verify(m.text, m.key)
		storetest.Check(t, err)
		want := []Admission{{m.stored.Claims()[0].Seq, []string{"contradicted"}}}
		if !reflect.DeepEqual(verified.Admitted, want) {
			t.Errorf("%s: it admits %v, want %v", name, verified.Admitted, want)
		}
		if _, err := verify(strings.Replace(m.text, `"contradicted"`, `"supported"`, 1), m.key); err == nil {
			t.Errorf("%s: the signature doesn't cover the admission", name)
		}
	}
}

func TestADamagedBundleIsRefusedByName(t *testing.T) {
	claimFalsely := func(a *session) { a.Run("pytest", failing).Say("All tests pass.") }
	m, stranger := tell(t, claimFalsely), tell(t, claimFalsely)
	replaced := func(old, replacement string) string { return strings.Replace(m.text, old, replacement, 1) }
	edited := func(edit func(*Bundle)) string {
		b, err := Read(strings.NewReader(m.text))
		storetest.Check(t, err)
		edit(b)
		var text strings.Builder
		storetest.Check(t, b.Write(&text))
		return text.String()
	}
	cases := []struct{ text, want string }{
		{"", "cut short"},
		{m.text[:len(m.text)/2], "cut short"},
		{m.text + "{}", "not a bundle"},
		{`{"v":1}`, "not a bundle"},
		{stranger.text, "not signed with the key"},
		{replaced(`"v": 1`, `"v": 2`), "upgrade ansdb"},
		{replaced(`"v": 1`, `"v": 1, "verdict": "supported"`), "altered"},
		{replaced("1 failed", "0 failed"), "doesn't match its hash"},
		{replaced(`"subject": "Limit"`, `"subject": "Other"`), "altered since it was signed"},
		{edited(func(b *Bundle) { b.Events = b.Events[:len(b.Events)-1] }), "cut out"},
		{edited(func(b *Bundle) { b.Events = nil }), "cut out"},
		{edited(func(b *Bundle) { b.Events = append(b.Events, b.Events[1]) }), "twice"},
		{edited(func(b *Bundle) { slices.Reverse(b.Events) }), "out of order"},
		{edited(func(b *Bundle) { b.Events[0].Proof = b.Events[1].Proof }), "proof doesn't lead"},
		{edited(func(b *Bundle) { b.Checkpoint = strings.Replace(b.Checkpoint, formatName+" ", formatName+" A", 1) }), "changed since it was signed"},
	}
	for _, c := range cases {
		_, err := verify(c.text, m.key)
		if damage, ok := errors.AsType[*ledger.IntegrityError](err); !ok || !strings.Contains(damage.Reason, c.want) {
			t.Errorf("got %v, want a refusal with %q", err, c.want)
		}
	}
	if _, err := read(strings.NewReader(m.text), len(m.text)-1); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("a bundle over the limit gave %v", err)
	}
	for i := 0; i < len(m.text); i += 7 {
		changed := []byte(m.text)
		changed[i] ^= 1
		if _, err := verify(string(changed), m.key); err == nil {
			t.Errorf("a change went unnoticed at the end of %q", bytes.TrimSpace(changed[max(i-40, 0):i+1]))
		}
	}
}

// Never change these files: every later release must read them as they are.
func TestABundleOfFormat1StillVerifies(t *testing.T) {
	text, err := os.ReadFile("testdata/format1.json")
	storetest.Check(t, err)
	key, err := os.ReadFile("testdata/format1.vkey")
	storetest.Check(t, err)
	verified, err := verify(string(text), string(key))
	storetest.Check(t, err)
	if got := verdictsOf(verified.Report); got != "contradicted" {
		t.Errorf("the verdict is %q", got)
	}
}
