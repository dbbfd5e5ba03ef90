// Package waiting says, through a context, what a read of the store may wait for.
// It lets ansdb's own callers tell the ledger so without adding to its API.
package waiting

import (
	"context"
	"errors"
)

// Mode is what a read may wait for.
type Mode uint8

const (
	// ForPast waits for a commit in flight, so that an answer for any past record
	// time is final. It is the mode of a context that has none.
	ForPast Mode = iota
	// ForPresent takes the last acknowledged head, for a read that names no record time.
	ForPresent
	// Tentative is ForPresent for a statement that has yet to be read. One that
	// may name a record time fails with [ErrPast], to be run again in ForPast.
	Tentative
	// Never waits neither for a commit nor for an index that is far behind.
	Never
)

// ErrPast refuses a statement in the mode [Tentative].
var ErrPast = errors.New("the statement may name a record time")

type modeKey struct{}

// With sets the mode, unless that is already [Never].
func With(ctx context.Context, mode Mode) context.Context {
	if Of(ctx) == Never {
		return ctx
	}
	return context.WithValue(ctx, modeKey{}, mode)
}

// Of returns a context's mode.
func Of(ctx context.Context) Mode {
	mode, _ := ctx.Value(modeKey{}).(Mode)
	return mode
}

type progressKey struct{}

// WithProgress has report told how many events are done while a read waits for an
// index. The last call of a wait has done equal to total. Calls may be concurrent.
func WithProgress(ctx context.Context, report func(done, total uint64)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// Progress returns what [WithProgress] set, or else a function that does nothing.
func Progress(ctx context.Context) func(done, total uint64) {
	if report, ok := ctx.Value(progressKey{}).(func(done, total uint64)); ok {
		return report
	}
	return func(uint64, uint64) {}
}
