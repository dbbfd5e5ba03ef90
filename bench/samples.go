package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer"
)

// realEvents loads the events of real transcripts into each store, once each: to
// repeat them would flatter compression. They are too few for a target to apply.
func (b *bench) realEvents() error {
	if b.samples == "" {
		return nil
	}
	corpus, err := b.importSamples()
	if err != nil {
		return err
	}
	b.corpus = fmt.Sprint(len(corpus), " real events")
	first := len(b.results)
	_, err = b.bulk(corpus)
	for i := first; i < len(b.results); i++ {
		b.results[i].Target, b.results[i].Met = "", nil
	}
	return err
}

func (b *bench) importSamples() (entries []ansdb.Entry, err error) {
	p, err := openProduct(filepath.Join(b.dir, "samples"))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	if _, err := importer.Import(context.Background(), []string{b.samples}, func() (*ansdb.DB, error) { return p.db, nil }, importer.Options{}); err != nil {
		return nil, err
	}
	for e, err := range p.db.Events(context.Background(), 1) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, ansdb.Entry{Kind: e.Kind, Agent: e.Agent, Session: e.Session, ID: e.ID, ValidFrom: e.ValidFrom, Body: e.Body})
	}
	if entries == nil {
		return nil, fmt.Errorf("%s has no transcripts", b.samples)
	}
	return entries, nil
}
