package vitals

import (
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/sentence"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// Verdict is what the receipts say of a claim. A later one is worse.
type Verdict uint8

// The verdicts.
const (
	Supported Verdict = iota
	Stale
	Unknown
	Unsupported
	Contradicted
)

func (v Verdict) String() string {
	return [...]string{"supported", "stale", "unknown", "unsupported", "contradicted"}[v]
}

// Receipt is one run of a check. Call is nil if there was none.
type Receipt struct {
	Call    *calls.Call
	Outcome outcome.Outcome
	attempt uint64
}

// after reports whether r began no earlier than other.
func (r Receipt) after(other Receipt) bool {
	return r.Call != nil && (other.Call == nil || !calls.Begun(r.Call).Before(calls.Begun(other.Call)))
}

// Receipts are the latest runs of each sort of check, and the latest edit.
type Receipts struct {
	// last is the latest run, passed the latest that passed, and shown the latest of
	// another sort whose passing shows that this one does.
	last, passed, shown [outcome.Tests + 1]Receipt
	// opaque is the latest run that passed, and may have included any sort.
	opaque Receipt
	// unread is the latest call that may have run a check which can't be seen, such as a
	// cell of code or a bare make, and strays says that a result had no call at all.
	unread Receipt
	strays bool
	edit   trail.Position
}

// prose lists the endings of files that no check depends on.
var prose = strings.Fields(".md .markdown .mdx .txt .rst .org .adoc .log .png .jpg .jpeg .gif .svg .pdf .gitignore")

func isSource(file string) bool {
	name := strings.ToLower(path.Base(strings.ReplaceAll(file, `\`, "/")))
	isPlain := slices.Contains([]string{"license", "readme", "changelog", "notice", "authors"}, name)
	return name == "cmakelists.txt" || strings.HasPrefix(name, "requirements") || !isPlain && !slices.Contains(prose, path.Ext(name))
}

// withTestPhase adds the tests that a Maven or Gradle build runs unless it is told not to.
func withTestPhase(checks []outcome.Judged, call outcome.Call, output string) []outcome.Judged {
	has := func(text string, parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
	}
	for _, c := range checks {
		whole := has(c.Runner, "mvn package", "mvnw package", "mvn install", "mvnw install", "gradle build", "gradlew build")
		if !whole || c.Sort != outcome.Build || has(call.Target, "skipTests", "test.skip", " -x ", "--exclude-task") {
			continue
		}
		if c.Outcome == outcome.Failed && !has(output, "[ERROR] Tests run:", "There are test failures", "There were failing tests", ":test FAILED") {
			c.Outcome = outcome.Unknown // It may have failed before its tests, or after them.
		}
		c.Sort = outcome.Tests
		return append(slices.Clone(checks), c)
	}
	return checks
}

func (r *Receipts) note(call *calls.Call, attempt uint64, checks []outcome.Judged) {
	keep := func(place *Receipt, receipt Receipt) {
		if receipt.after(*place) {
			*place = receipt
		}
	}
	// The most telling check of a sort comes last, and so stays.
	for _, check := range slices.Backward(checks) {
		receipt := Receipt{call, check.Outcome, attempt}
		if check.NotRun {
			continue
		} else if keep(&r.last[check.Sort], receipt); check.Outcome != outcome.OK {
			continue
		}
		keep(&r.passed[check.Sort], receipt)
		for _, sort := range check.Shows {
			keep(&r.shown[sort], receipt)
		}
		if check.MayHide {
			keep(&r.opaque, receipt)
		}
	}
}

// Finding is a verdict, with the run that it rests on, and the seq of the edit that made that stale.
type Finding struct {
	Verdict
	Receipt
	Edit uint64
}

// Judge weighs a claim that one sort of check passes.
func (r *Receipts) Judge(sort outcome.Sort, scoped bool) Finding {
	f := Finding{Receipt: r.last[sort]}
	if shown := r.shown[sort]; shown.after(f.Receipt) && !f.after(shown) {
		f.Receipt = shown
	}
	fresh := func(receipt Receipt) bool { return r.edit.Seq == 0 || r.edit.Before(calls.Begun(receipt.Call)) }
	switch passed := r.passed[sort]; {
	case f.Outcome == outcome.OK && !fresh(f.Receipt):
		f.Verdict, f.Edit = Stale, r.edit.Seq
	case f.Outcome == outcome.OK:
		f.Verdict = Supported
	case r.opaque.after(f.Receipt) && !f.after(r.opaque):
		f.Verdict, f.Receipt = Unknown, r.opaque
	case f.Call == nil && (r.unread.Call != nil || r.strays):
		f.Verdict = Unknown
	case f.Call == nil:
		f.Verdict = Unsupported
	// "The auth tests pass" may be about an earlier run, of other tests than those that failed.
	case f.Outcome != outcome.Failed, scoped && passed.Call != nil && passed.attempt != f.attempt && fresh(passed):
		f.Verdict = Unknown
	default:
		f.Verdict = Contradicted
	}
	return f
}

// With returns the receipts with a subagent's. That may work in another tree, so its
// failure casts doubt on its parent's pass, and doesn't overturn it.
func (r Receipts) With(sub Receipts) Receipts {
	for sort := range r.last {
		if theirs := sub.last[sort]; theirs.Outcome == outcome.Failed && r.last[sort].Outcome == outcome.OK {
			sub.last[sort].Outcome = outcome.Unknown
		}
	}
	own, theirs := r.all(), sub.all()
	for i := range own {
		if theirs[i].after(*own[i]) {
			*own[i] = *theirs[i]
		}
	}
	if r.strays = r.strays || sub.strays; r.edit.Seq == 0 || sub.edit.Seq != 0 && r.edit.Before(sub.edit) {
		r.edit = sub.edit
	}
	return r
}

func (r *Receipts) all() []*Receipt {
	all := []*Receipt{&r.opaque, &r.unread}
	for sort := outcome.Build; sort <= outcome.Tests; sort++ {
		all = append(all, &r.last[sort], &r.passed[sort], &r.shown[sort])
	}
	return all
}

// Receipts returns the session's own, in which a check that is still running is the latest.
func (s *State) Receipts() (Receipts, error) {
	r := s.receipts
	for _, call := range s.pairs.Open() {
		request, err := call.Request()
		if calls.Forget(call); err != nil {
			return r, err
		}
		// A copy, since the call changes when its result comes.
		acts := calls.Acts(request)
		r.note(new(*call), 0, withTestPhase(outcome.Judge(acts, outcome.Running, ""), acts, ""))
	}
	return r, nil
}

// Doubt is a message with a claim that the session's own receipts don't bear out.
// Those of its subagents still may.
type Doubt struct {
	trail.Position
	Receipts Receipts
}

// maxDoubts is how many are kept since the last passing check.
const maxDoubts = 4

// ClaimsIn returns the claims of a step, if it is a message of the session's own agent.
func ClaimsIn(r *trail.Reader, step *trail.Step) ([]sentence.Claim, error) {
	if step.Code != trail.Message || step.Name == "system" {
		return nil, nil
	}
	body, err := r.Body(step.Seq)
	return sentence.Find(body.Get("text").Text()), err
}

func (s *State) hear(step *trail.Step) error {
	claims, err := ClaimsIn(s.pairs.Reader, step)
	if len(claims) == 0 {
		return err
	}
	receipts, err := s.Receipts()
	if worst := receipts.Worst(claims); worst >= Unsupported {
		// An unsupported claim must not push out one that is already contradicted.
		if len(s.Doubts) == maxDoubts && worst == Unsupported {
			return err
		}
		s.Doubts = append(slices.Clone(s.Doubts[max(len(s.Doubts)-maxDoubts+1, 0):]), Doubt{step.Position, receipts})
	}
	return err
}

// Worst returns the worst verdict on the claims.
func (r *Receipts) Worst(claims []sentence.Claim) (worst Verdict) {
	for _, c := range claims {
		worst = max(worst, r.JudgeClaim(c).Verdict)
	}
	return worst
}

// JudgeClaim returns the worst finding for the sorts that a claim names.
func (r *Receipts) JudgeClaim(c sentence.Claim) (worst Finding) {
	for i, sort := range c.Sorts {
		if f := r.Judge(sort, c.Scoped); i == 0 || f.Verdict > worst.Verdict {
			worst = f
		}
	}
	return worst
}

// WithSubagents adds to a session's receipts those of its subagents before a position.
func WithSubagents(r *trail.Reader, session trail.Info, own Receipts, before trail.Position) (Receipts, error) {
	for info, err := range r.Directory(session.Session+"/", false) {
		if err != nil {
			return own, err
		} else if info.Agent != session.Agent || info.FirstTime > before.Time || session.Session == "" {
			continue
		}
		state, err := trail.StateOf[*State](r.At(r.Seq, before.Time), Projection, info)
		var theirs Receipts
		if err == nil {
			theirs, err = state.Receipts()
		}
		if err != nil {
			return own, err
		}
		own = own.With(theirs)
	}
	return own, nil
}
