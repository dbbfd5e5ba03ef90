package bundle

import (
	"fmt"
	"slices"

	"github.com/ansdb/ansdb/internal/evidence"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/verdict"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/checks"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections"
	"github.com/ansdb/ansdb/projections/kind"
)

// The judge gives a missing body the benefit of the doubt: a run whose result is gone takes
// nothing from an earlier pass. That is not safe in a bundle, where the missing body may be the
// very failure. So a verdict that a missing body could change becomes unknown.

// gap is an event whose body is missing.
type gap struct {
	ledger.Event
	// begun is a result's call, or else the event itself.
	begun trail.Position
	// harmless says that it is the result of a call which could neither run a check nor change a file.
	harmless bool
}

// discountWithheld applies the rule to a report's claims, and lists the events that have no body.
func discountWithheld(view *ledger.View, report *evidence.Report) ([]uint64, error) {
	t, err := streams.Open(view, view.Head().Seq, when.FromMicros(when.Max))
	if err != nil {
		return nil, err
	}
	gaps, err := findGaps(view, t)
	if err != nil {
		return nil, err
	}
	seqs := []uint64{}
	for _, g := range gaps {
		seqs = append(seqs, g.Seq)
	}
	for _, commit := range report.Commits {
		for _, work := range commit.Sessions {
			for i := range work.Claims {
				if err := discount(t.Reader, &work.Claims[i], gaps); err != nil {
					return nil, err
				}
			}
		}
	}
	return seqs, nil
}

func findGaps(view *ledger.View, t *streams.Trail) (gaps []*gap, err error) {
	for recorded, err := range view.Events(1) {
		if err != nil {
			return nil, err
		}
		if !recorded.Erased || recorded.Kind == revision.Kind {
			continue
		}
		e, err := t.Reader.Event(recorded.Seq)
		if err != nil {
			return nil, err
		}
		if e.Erased {
			gaps = append(gaps, &gap{Event: e, begun: positionOf(&e)})
		}
	}
	all, err := t.Streams()
	for i := 0; i < len(all) && err == nil && gaps != nil; i++ {
		err = pairResults(t, all[i], gaps)
	}
	return gaps, err
}

// pairResults fills in the gaps that are results of a stream's calls.
func pairResults(t *streams.Trail, stream streams.Stream, gaps []*gap) error {
	first, last := when.FromMicros(when.Min), when.FromMicros(when.Max)
	// After a run with no clear end, even "cat" may be what shows how it ended.
	unclear := trail.Position{Time: when.Max}
	for check, err := range checks.Of(t, stream, first, last) {
		if err != nil {
			return err
		}
		if !check.NotRun && check.Outcome != outcome.OK && check.Outcome != outcome.Failed {
			unclear = trail.Position{Time: check.Time.UnixMicro(), Seq: check.Seq}
			break
		}
	}
	for call, err := range calls.Of(t, stream, first, last) {
		if err != nil {
			return err
		}
		i := slices.IndexFunc(gaps, func(g *gap) bool { return g.Seq == call.ResultSeq })
		if i < 0 {
			continue
		}
		request, err := call.Request()
		if err != nil {
			return err
		}
		gaps[i].begun = calls.Begun(call)
		gaps[i].harmless = gaps[i].begun.Before(unclear) && onlyLooks(request)
	}
	return nil
}

func onlyLooks(request calls.Request) bool {
	call := calls.Acts(request)
	did := effect.Unanswered(call, rawjson.Value(request.Input), outcome.OK)
	return !calls.Erased(request) && call.Role() == outcome.Inert && did.Traits() == effect.Known
}

// discount makes a claim unknown if a gap before it could change its verdict. An accusation
// stands if every such gap came before the run that it rests on.
func discount(r *trail.Reader, claim *witness.Claim, gaps []*gap) error {
	if claim.Verdict == verdict.Unknown.String() {
		return nil
	}
	isSupported := claim.Verdict == verdict.Supported.String()
	at, rests := trail.Position{Time: claim.Time.UnixMicro(), Seq: claim.Seq}, trail.Start
	if !isSupported && claim.Verdict != verdict.Unsupported.String() && len(claim.Evidence) > 0 {
		run, err := r.Event(claim.Evidence[0])
		if err != nil {
			return err
		}
		rests = positionOf(&run)
	}
	for _, g := range slices.Backward(gaps) {
		reaches, err := g.reaches(r, claim)
		if err != nil {
			return err
		}
		switch {
		case !reaches, g.harmless, g.Kind == kind.Message:
		case g.Kind != kind.Config && (at.Before(g.begun) || positionOf(&g.Event).Before(rests)):
		// A prompt can only excuse a claim, by telling of a run.
		case g.Kind == kind.Observation && isSupported:
		default:
			claim.Reason = fmt.Sprintf("the body of seq %d is withheld, and could change the verdict, which without it is %s", g.Seq, claim.Verdict)
			claim.Verdict, claim.Caveats, claim.Evidence = verdict.Unknown.String(), []projections.Caveat{}, append(claim.Evidence, g.Seq)
			return nil
		}
	}
	return nil
}

// reaches reports whether the judge reads a gap's stream when it weighs a claim.
func (g *gap) reaches(r *trail.Reader, claim *witness.Claim) (bool, error) {
	if g.Kind == kind.Config {
		return true, nil
	}
	members, err := evidence.Members(r, claim.Agent, claim.Session)
	if err != nil || g.Agent != claim.Agent {
		return false, err
	}
	if g.Session == "" || slices.ContainsFunc(members, func(s streams.Stream) bool { return s.Session() == g.Session }) {
		return true, nil
	}
	// A fork may have inherited it.
	fork, err := r.LastFork(members[0].Info)
	return fork != trail.Start, err
}
