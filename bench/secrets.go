package main

import (
	"time"

	"github.com/ansdb/ansdb/internal/text/secret"
)

// secrets measures the scanner on one core, on the bodies of real transcripts.
func (b *bench) secrets() error {
	if b.samples == "" {
		return nil
	}
	corpus, err := b.importSamples()
	if err != nil {
		return err
	}
	var rates []float64
	for range b.rounds {
		size, start := 0, time.Now()
		for _, e := range corpus {
			secret.FindBytes(e.Body)
			size += len(e.Body)
		}
		rates = append(rates, float64(size)/1e6/time.Since(start).Seconds())
	}
	b.corpus = "real events"
	b.add(result{Measure: "scanning for secrets", Unit: "MB/s", Ansdb: median(rates)}.atLeast(100))
	return nil
}
