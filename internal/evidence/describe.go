package evidence

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/checks"
	"github.com/ansdb/ansdb/internal/projection/claims"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/ledger"
)

// Describe works out what each linked session was asked, claimed and ran. It reads no other session.
func Describe(view *ledger.View, revision string, commits []Linked) (*Report, error) {
	whole, err := streams.Open(view, view.Head().Seq, latest)
	if err != nil {
		return nil, err
	}
	families, known, err := loadLinked(whole, commits)
	if err != nil {
		return nil, err
	}
	report := &Report{Range: secret.Mask(revision), Commits: []Commit{}}
	for _, linked := range commits {
		commit := Commit{Summary: linked.Summary, Sessions: []Work{}}
		for _, link := range linked.Links {
			t := &streams.Trail{Reader: whole.Reader.Through(link.Last.Position())}
			work, err := families[[2]string{link.Agent, link.Session}].describe(t, link, linked.Files, known)
			if err != nil {
				return nil, err
			}
			commit.Sessions = append(commit.Sessions, work)
		}
		report.Commits = append(report.Commits, commit)
	}
	return report, nil
}

// loadLinked returns the commits' families, by agent and session, and all their secrets.
func loadLinked(t *streams.Trail, commits []Linked) (map[[2]string]*family, *secret.Known, error) {
	families, known := map[[2]string]*family{}, &secret.Known{}
	for _, linked := range commits {
		for _, link := range linked.Links {
			key := [2]string{link.Agent, link.Session}
			if families[key] != nil {
				continue
			}
			f, err := loadFamily(t, link.Agent, link.Session)
			for i := 0; err == nil && i < len(f.members); i++ {
				err = t.Reader.LearnSecrets(known, f.members[i].Info)
			}
			if err != nil {
				return nil, nil, err
			}
			families[key] = f
		}
	}
	return families, known, nil
}

// describe takes a trail that ends with the link's span.
func (f *family) describe(t *streams.Trail, link Link, paths []string, known *secret.Known) (Work, error) {
	prompts, err := f.asked(t.Reader, link, known)
	if err != nil {
		return Work{}, err
	}
	w := Work{Link: link, Prompts: prompts, Claims: []witness.Claim{}, LastEdit: f.lastEdit(link, paths), Checks: []Check{}}
	for _, member := range f.members {
		if err := w.addClaims(t, member, known); err != nil {
			return Work{}, err
		}
		if err := w.addChecks(t, member, known); err != nil {
			return Work{}, err
		}
	}
	slices.SortStableFunc(w.Claims, func(a, b witness.Claim) int {
		return Point{a.Seq, a.Time}.Position().Compare(Point{b.Seq, b.Time}.Position())
	})
	slices.SortStableFunc(w.Checks, func(a, b Check) int { return a.Position().Compare(b.Position()) })
	w.Agent, w.Session = secret.Mask(w.Agent), secret.Mask(w.Session)
	return w, nil
}

// asked returns the prompts in a span, and the one that led to it. If that is as short as
// "yes, do that", those before it are given too.
func (f *family) asked(r *trail.Reader, link Link, known *secret.Known) ([]Prompt, error) {
	const shortest, mostBefore = 4, 3
	prompts, before := []Prompt{}, 0
	for _, at := range slices.Backward(f.prompts) {
		if link.Last.Position().Before(at) {
			continue
		}
		body, err := r.Body(at.Seq)
		if err != nil {
			return nil, err
		}
		text := known.Mask(body.Get("text").Display())
		prompts = append(prompts, Prompt{pointAt(at), text})
		if link.First.Position().Before(at) {
			continue
		}
		before++
		if before == mostBefore || len(strings.Fields(text)) >= shortest {
			break
		}
	}
	slices.Reverse(prompts)
	return prompts, nil
}

func (f *family) lastEdit(link Link, paths []string) *Edit {
	for _, u := range slices.Backward(f.uses) {
		if !isChange(&u) || link.Last.Position().Before(positionOf(&u)) {
			continue
		}
		if path := fileOf(&u, paths); path != "" {
			return &Edit{pointAt(positionOf(&u)), path}
		}
	}
	return nil
}

func (w *Work) addClaims(t *streams.Trail, member streams.Stream, known *secret.Known) error {
	for c, err := range claims.Of(t, member, w.First.Time, w.Last.Time) {
		if err != nil {
			return err
		}
		if (Point{c.Seq, c.Time}).Position().Before(w.First.Position()) {
			continue
		}
		body, err := t.Reader.Body(c.Seq)
		if err != nil {
			return err
		}
		claim := witness.Claim{Claim: c, Agent: member.Agent(), Session: member.Session(), Source: body.Get("source").Text()}
		for _, text := range []*string{&claim.Text, &claim.Reason, &claim.Command, &claim.Summary, &claim.Agent, &claim.Session, &claim.Source} {
			*text = known.Mask(*text)
		}
		for i := range claim.Caveats {
			claim.Caveats[i].Detail = known.Mask(claim.Caveats[i].Detail)
		}
		w.Claims = append(w.Claims, claim)
	}
	return nil
}

func (w *Work) addChecks(t *streams.Trail, member streams.Stream, known *secret.Known) error {
	since := w.First
	if w.LastEdit != nil {
		since = w.LastEdit.Point
	}
	for c, err := range checks.Of(t, member, since.Time, w.Last.Time) {
		if err != nil {
			return err
		}
		at := Point{c.Seq, c.Time}
		if at.Position().Before(since.Position()) || c.NotRun || c.Baseline {
			continue
		}
		if w.LastEdit != nil && c.Seq == w.LastEdit.Seq {
			editedAfter, err := editsAfterItsRuns(t.Reader, c.Seq)
			if err != nil {
				return err
			}
			if editedAfter {
				continue
			}
		}
		w.Checks = append(w.Checks, Check{at, c.Sort.String(), known.Mask(c.Target), string(c.Outcome), known.Mask(c.Summary)})
	}
	return nil
}

// editsAfterItsRuns reports whether a call such as "pytest && sed -i …" changes a file after its checks.
func editsAfterItsRuns(r *trail.Reader, seq uint64) (bool, error) {
	body, err := r.Body(seq)
	input := body.Get("input")
	did := effect.Unanswered(outcome.Describe(body.Get("tool").Text(), input), input, outcome.OK)
	return slices.ContainsFunc(did.Changes, func(c effect.Change) bool { return c.AfterRuns }), err
}
