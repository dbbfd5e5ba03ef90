package main

import (
	"errors"

	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/ledger"
)

// momentFlags name a moment by its time or by an event.
type momentFlags struct {
	At    string  `placeholder:"TIME" xor:"moment" help:"The moment, such as '2025-07-14 23:17' or '2h ago' (default: now)."`
	AtSeq *uint64 `placeholder:"N" xor:"moment" help:"The moment just after that event, in its session."`
}

func (f momentFlags) moment(a *app) (m streams.Moment, err error) {
	if f.AtSeq == nil {
		m.At, err = a.moment("--at", f.At)
		return m, err
	}
	if *f.AtSeq == 0 {
		return m, usageError{errors.New("--at-seq counts from 1")}
	}
	return streams.Moment{Seq: *f.AtSeq}, nil
}

// view returns the present state of a store that exists.
func (a *app) view() (*ledger.View, error) {
	db, err := a.open()
	if err != nil {
		return nil, err
	}
	return db.View(a.ctx)
}
