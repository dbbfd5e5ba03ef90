package physiology

// Most checks that fail three times are being mended one error at a time. So a lesion aches by its
// strain, in which a failure that shows progress counts for less than one that shows none.

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// A failure adds one of these to a lesion's strain, or nothing.
const (
	halfStrain = 1
	fullStrain = 2
)

// maxErrors is how many of its errors a lesion knows again.
const maxErrors = 8

// fingerprint stands for a failure's error. A signature is too coarse: it has a test's name
// without its message, and a compiler's message without its file.
func (f failure) fingerprint() uint64 {
	parts := []string{f.error.Signature, outcome.Fold(f.error.Key)}
	if f.run.Sort != outcome.Tests && len(f.run.Places) > 0 {
		file, _, _ := strings.Cut(f.run.Places[0], ":")
		parts = append(parts, file)
	}
	return trail.Hash(strings.Join(parts, "\n"))
}

// count returns how many tests or errors a failed check reports, or 0.
func (f failure) count() int {
	if f.run.Sort == outcome.Tests {
		return max(f.run.Failures, len(f.run.Failing))
	}
	return max(f.run.Failures, len(f.run.Places))
}

// hasLastErrorOf reports whether a failure has a lesion's last error, under its command or another.
func (f failure) hasLastErrorOf(l *openLesion) bool {
	isSameCause := l.key == f.key && f.key != 0 && l.attempt != f.attempt()
	return isSameCause || len(l.errors) > 0 && l.errors[len(l.errors)-1] == f.fingerprint()
}

// deepen counts a failure against a lesion, which still describes the one before.
func (l *openLesion) deepen(f failure) {
	isSameError := f.hasLastErrorOf(l)
	isFewer := 0 < f.count() && f.count() < l.fewest
	isNewError := !isSameError && !slices.Contains(l.errors, f.fingerprint())
	// To wait and try again is the right answer to a service that is down or busy.
	isPatient := l.Cause != "" && f.error.Cause == l.Cause && (l.hasWaited || f.waits())
	if !isSameError || isFewer {
		l.Streak, l.fewest = 0, f.count()
	}
	l.errors = pushed(l.errors, f.fingerprint(), maxErrors)
	if f.isNewTryOf(l) {
		l.Depth++
		if !isPatient {
			l.Streak++
		}
		switch {
		case isFewer && l.tended:
		case isNewError && l.tended, isPatient:
			l.strain += halfStrain
		default:
			l.strain += fullStrain
		}
	}
	l.Streak = max(l.Streak, 1)
}
