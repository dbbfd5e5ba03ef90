package bundle

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/evidence"
	"github.com/ansdb/ansdb/internal/judge/verdict"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/ledger"
)

// Make signs a bundle for a report that was made from view. keyFile is as for [ansdb.DB.Anchor].
// It also returns what a verifier will make of the bundle.
func Make(ctx context.Context, db *ansdb.DB, view *ledger.View, commits []evidence.Linked, report *evidence.Report, keyFile string) (*Bundle, *Verified, error) {
	linked, err := json.Marshal(commits, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, nil, err
	}
	b := &Bundle{Format: formatName, V: formatVersion, Range: report.Range, Commits: linked}
	seqs, err := b.addEvents(view, commits)
	if err != nil {
		return nil, nil, err
	}
	verified, err := b.sign(ctx, db, seqs, keyFile)
	if err != nil {
		return nil, nil, err
	}
	// Only a signed bundle can be judged, and the signature must cover what that shows to be lost.
	b.Admitted = admissions(report.Claims(), verified.Claims())
	if b.Admitted != nil {
		verified, err = b.sign(ctx, db, seqs, keyFile)
	}
	if err != nil {
		return nil, nil, err
	}
	return b, verified, checkNoBetter(report.Claims(), verified.Claims())
}

func (b *Bundle) addEvents(view *ledger.View, commits []evidence.Linked) (seqs []uint64, err error) {
	withBody, err := choose(view, commits)
	if err != nil {
		return nil, err
	}
	seqs, size := slices.Sorted(maps.Keys(withBody)), 0
	for _, seq := range seqs {
		excerpt, err := view.Excerpt(seq, withBody[seq])
		if err != nil {
			return nil, err
		}
		b.Events = append(b.Events, excerpt)
		size += len(excerpt.Line)
		if size > MaxBytes {
			return nil, errTooLarge
		}
	}
	return seqs, nil
}

// sign adds the checkpoint and the proofs, and returns what a verifier makes of the bundle.
func (b *Bundle) sign(ctx context.Context, db *ansdb.DB, seqs []uint64, keyFile string) (*Verified, error) {
	statement, err := b.statement()
	if err != nil {
		return nil, err
	}
	checkpoint, err := db.Attest(ctx, keyFile, statement)
	if err != nil {
		return nil, err
	}
	b.Checkpoint = string(checkpoint.Signed)
	// The checkpoint may cover events that came after the report's view.
	view, err := db.View(ctx)
	for i := 0; i < len(seqs) && err == nil; i++ {
		b.Events[i].Proof, err = view.ProofOf(seqs[i], checkpoint)
	}
	if err != nil {
		return nil, err
	}
	return b.Verify(checkpoint.Key)
}

// checkNoBetter refuses a bundle in which a claim is supported, though in the store it isn't, or has a caveat that is lost.
func checkNoBetter(stored, bundled []witness.Claim) error {
	for _, claim := range bundled {
		isSame := func(own witness.Claim) bool {
			return own.Seq == claim.Seq && own.Text == claim.Text && own.Verdict == claim.Verdict && len(own.Caveats) <= len(claim.Caveats)
		}
		if claim.Verdict == verdict.Supported.String() && !slices.ContainsFunc(stored, isSame) {
			return fmt.Errorf("refusing to write a bundle in which the claim at seq %d would look better than it does in the store", claim.Seq)
		}
	}
	return nil
}
