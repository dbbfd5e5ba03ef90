package engine

import "fmt"

// guard runs a Pebble call that writes. Such a call may panic, or wait for a
// goroutine that Fatalf has parked, so it gets a goroutine that can be left
// behind. A failed write outranks whatever Pebble made of it.
func (e *Engine) guard(call func() error) error {
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer recoverInto(&err)
		err = call()
	}()
	var err error
	select {
	case err = <-done:
	case <-e.stuck:
	}
	if failure := e.fs.err(); failure != nil {
		return failure
	}
	return err
}

// recoverInto turns a panic, which Pebble can raise on a damaged file, into an error.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = &DamageError{fmt.Errorf("%v", cause)}
	}
}

func (e *Engine) isStuck() bool {
	select {
	case <-e.stuck:
		return true
	default:
		return false
	}
}

type logger struct{ e *Engine }

func (logger) Infof(string, ...any)  {}
func (logger) Errorf(string, ...any) {}

// Fatalf must not return, or Pebble goes on as if the write had worked. Nor may
// it end a program that embeds the ledger. So its goroutine stops here for good.
func (l logger) Fatalf(format string, args ...any) {
	l.e.fs.freeze(&DamageError{fmt.Errorf(format, args...)})
	l.e.stuckOnce.Do(func() { close(l.e.stuck) })
	select {}
}
