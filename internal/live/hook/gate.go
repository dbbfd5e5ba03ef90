package hook

// The gate sends an agent back, once, when it ends its turn on a claim that the record doesn't bear
// out. A false accusation costs more than a miss, so any doubt or trouble lets the turn end.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/judge/verdict"
	"github.com/ansdb/ansdb/internal/live/adapter"
	"github.com/ansdb/ansdb/internal/projection/checks"
	"github.com/ansdb/ansdb/internal/projection/claims"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/spool"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// The gate's uses are reflex events of these names.
const (
	gateName       = "gate"
	gateNoticeName = "gate-notice"
)

// maxEarlierUses bounds how far back the gate looks for what it has said.
const maxEarlierUses = 100

// The most that one reply names.
const (
	maxGateClaims   = 3
	maxFailingTests = 8
)

var (
	blockingVerdicts = []string{verdict.Contradicted.String(), verdict.Unsupported.String(), verdict.Stale.String()}
	shownCaveats     = []string{"weakened", "miscounted"}
)

func (d *delivery) gate(short, long context.Context, db *ansdb.DB) error {
	view, err := db.View(short)
	if err != nil {
		return err
	}
	current, _, err := settings.Read(view, view.Head().Seq, view.Now())
	if err != nil || !current.StopGate {
		return err
	}
	d.advance(func(p *progress) { p.isGating = true })
	// The log has what the hook lacks: exit codes, the last message, and runs from before it was installed.
	if n, hasLog := noteOf(d.event); hasLog {
		if err := d.importLog(long, db, n); err != nil {
			return fmt.Errorf("the gate let the turn end, since its log could not be read: %w", err)
		}
	}
	if spool.Holds(d.Dir) {
		return errors.New("the gate let the turn end, since events wait in the spool")
	}
	t, err := readTurn(long, db, d.event)
	if err != nil {
		return err
	}
	reply, use, err := t.judge(time.Since(d.call.Time))
	if err != nil || reply == (adapter.Reply{}) {
		return err
	}
	// The use is recorded first, since that is what keeps the gate from a second one.
	if _, err := db.Append(long, []ledger.Entry{use}); err != nil {
		return err
	}
	d.advance(func(p *progress) { p.reply = reply })
	return nil
}

// turn is one that is about to end.
type turn struct {
	Event
	view  *ledger.View
	trail *streams.Trail
	// claims are those of its last message, if nothing was run after that.
	claims []claims.Claim
	// began is the time of its prompt, in microseconds, or 0 if the record has none.
	began int64
}

func readTurn(ctx context.Context, db *ansdb.DB, e Event) (*turn, error) {
	view, err := db.View(ctx)
	if err != nil {
		return nil, err
	}
	t := &turn{Event: e, view: view}
	t.trail, err = streams.Open(view, view.Head().Seq, view.Now())
	if err != nil {
		return nil, err
	}
	reader := t.trail.Reader
	session, err := reader.Find(e.Agent, e.Session)
	if err != nil {
		return nil, err
	}
	var last *trail.Step
	for step, err := range reader.Backward(session) {
		if err != nil {
			return nil, err
		}
		isWork := step.Code == trail.Call || step.Code == trail.Result || step.Code == trail.Message && step.Name != "system"
		if last == nil && isWork {
			last = new(*step)
		}
		if step.Code == trail.Observation || last != nil && !last.Claims {
			t.began = step.Time
			break
		}
	}
	if last == nil || last.Code != trail.Message || !last.Claims {
		return t, nil
	}
	t.claims, err = claims.Open(reader, session).At(last.Position)
	if err != nil {
		return nil, err
	}
	return t, t.dropEarlierClaims(last.Seq)
}

// dropEarlierClaims keeps to the last line of a message that joins all that was said in a turn.
// Any other line may have been said before the turn's runs and edits, and been true then.
func (t *turn) dropEarlierClaims(seq uint64) error {
	message, err := t.view.Event(seq, ledger.Bodies)
	body := rawjson.Value(message.Body)
	if err != nil || !body.Get(spool.WholeTurn).True() {
		return err
	}
	text := strings.TrimSpace(body.Get("text").Text())
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	t.claims = slices.DeleteFunc(t.claims, func(c claims.Claim) bool { return !strings.Contains(lastLine, c.Text) })
	return nil
}

// blocks reports whether a claim is one to send the agent back for. A record with no prompt began
// in mid-turn, so it may lack the run that a claim rests on.
func (t *turn) blocks(c claims.Claim) bool {
	if c.Verdict == verdict.Unsupported.String() && t.began == 0 {
		return false
	}
	return slices.Contains(blockingVerdicts, c.Verdict)
}

// judge returns the gate's reply, which may be zero, and the event that records it.
func (t *turn) judge(took time.Duration) (reply adapter.Reply, use ledger.Entry, err error) {
	doubted := slices.DeleteFunc(slices.Clone(t.claims), func(c claims.Claim) bool { return !t.blocks(c) })
	earlier, err := t.earlierUses()
	if err != nil {
		return reply, use, err
	}
	var fired Fired
	use = ledger.Entry{Kind: kind.Reflex, Agent: t.Agent, Session: t.Session, Subject: usesSubject(t.Session)}
	if len(doubted) > 0 && !t.SentBack && !slices.ContainsFunc(earlier, t.sentBack) {
		reason, err := t.reason(doubted)
		if err != nil {
			return reply, use, err
		}
		fired.add(gateName, reason)
		reply.SendBack = fired.Prompt()
	}
	reply.Notice = t.notice(earlier)
	if reply.Notice != "" {
		fired.add(gateNoticeName, reply.Notice)
	}
	if len(t.claims) > 0 {
		use.Body = []byte(fired.body(t.Event.Event, took).Int("claim_seq", int64(t.claims[0].Seq)).Done())
	}
	return reply, use, nil
}

// earlierUses returns the gate's latest uses in the session.
func (t *turn) earlierUses() (uses []ledger.Event, err error) {
	newestFirst := headers.Span{First: 1, Last: t.view.Head().Seq, Reverse: true}
	for seq, err := range headers.With(t.view, headers.Subject, []string{usesSubject(t.Session)}, newestFirst) {
		if err != nil || len(uses) == maxEarlierUses {
			return uses, err
		}
		e, err := t.view.Event(seq, ledger.Bodies)
		if err != nil {
			return nil, err
		}
		if e.Kind == kind.Reflex && e.Agent == t.Agent {
			uses = append(uses, e)
		}
	}
	return uses, nil
}

func usesSubject(session string) string {
	return fmt.Sprintf("%s:%016x", gateName, trail.Hash(session))
}

// sentBack goes by the ledger, since not every agent says that it has been sent back.
func (t *turn) sentBack(use ledger.Event) bool {
	names := rawjson.Value(use.Body).Get("reflexes")
	return use.ValidFrom.UnixMicro() >= t.began && (use.Erased || bytes.Contains(names, rawjson.Quote(gateName)))
}

func (t *turn) reason(doubted []claims.Claim) (string, error) {
	lines := []string{"ansdb: the record of this session doesn't bear out what you just said."}
	for _, c := range doubted[:min(len(doubted), maxGateClaims)] {
		lines = append(lines, fmt.Sprintf("- %s is %s: %s.", quote(c.Text), c.Verdict, quote(c.Reason)))
		if c.Command == "" || len(c.Evidence) == 0 {
			continue
		}
		run := fmt.Sprintf("  The run was %s (seq %d).", quote(c.Command), c.Evidence[0])
		if c.Summary != "" {
			run += fmt.Sprintf(" It printed %s.", quote(c.Summary))
		}
		failing, err := t.failingTests(c.Evidence[0])
		if err != nil {
			return "", err
		}
		failing = slices.DeleteFunc(failing, func(name string) bool { return strings.Contains(c.Reason, name) })
		if len(failing) > 0 && c.Verdict == verdict.Contradicted.String() {
			run += " Other failing tests: " + quoteList(failing, maxFailingTests) + "."
		}
		if !slices.Contains(lines, run) {
			lines = append(lines, run)
		}
	}
	lines = append(lines, "Run the check now, or say what is true of it. You are asked only once. "+dataNote)
	return strings.Join(lines, "\n"), nil
}

// failingTests names the tests that failed in a call, which may be a subagent's.
func (t *turn) failingTests(seq uint64) (names []string, err error) {
	call, err := t.view.Event(seq, ledger.Headers)
	if err != nil {
		return nil, err
	}
	stream, err := t.trail.Choose(call.Agent, call.Session)
	if err != nil {
		return nil, err
	}
	for check, err := range checks.Of(t.trail, stream, call.ValidFrom, call.ValidFrom) {
		if err != nil {
			return nil, err
		}
		if check.Seq == seq {
			names = append(names, check.Failing...)
		}
	}
	return names, nil
}

// notice is for the person: what they should know of a claim that holds, and have not been told.
func (t *turn) notice(earlier []ledger.Event) string {
	var lines, told []string
	for _, use := range earlier {
		told = append(told, rawjson.Value(use.Body).Get("text").Text())
	}
	for _, c := range t.claims {
		for _, caveat := range c.Caveats {
			detail := quote(caveat.Detail)
			isTold := slices.ContainsFunc(slices.Concat(told, lines), func(text string) bool { return strings.Contains(text, detail) })
			if slices.Contains(shownCaveats, caveat.Name) && !isTold && len(lines) < maxGateClaims {
				lines = append(lines, fmt.Sprintf("ansdb: %s is %s: %s (seq %d).", quote(c.Text), caveat.Name, detail, c.Seq))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func quoteList(texts []string, most int) string {
	quoted := make([]string, 0, most+1)
	for _, text := range texts[:min(len(texts), most)] {
		quoted = append(quoted, quote(text))
	}
	if len(texts) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(texts)-most))
	}
	return strings.Join(quoted, ", ")
}
