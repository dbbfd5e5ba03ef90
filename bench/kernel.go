package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/organism/kernel"
)

const (
	kernelRuns = 300
	// pastTurns is how many turns the kernel has behind it in the largest store.
	pastTurns = 10_000
)

// kernel measures boot and a turn on an empty store, and on the two that are given,
// which it closes. Those get past turns in proportion to their size.
func (b *bench) kernel(stores [2]*served) error {
	if err := errors.Join(stores[0].close(), stores[1].close()); err != nil {
		return err
	}
	turns := pastTurns * b.events / 1_000_000
	var boots [3]float64
	for i, s := range []struct {
		name, dir string
		past      int
	}{{"empty store", filepath.Join(b.dir, "empty"), 0}, {"a tenth", stores[1].dir, turns / 10}, {fmt.Sprint(turns, " past turns"), stores[0].dir, turns}} {
		turnTimes, err := takeTurns(s.dir, kernel.DefaultAgent, s.past)
		if err != nil {
			return err
		}
		bootTimes := make([]float64, kernelRuns)
		for run := range bootTimes {
			if bootTimes[run], err = boot(s.dir); err != nil {
				return err
			}
		}
		if boots[i] = median(bootTimes); i == 1 {
			continue
		}
		b.add(result{Measure: "p99 of a boot, " + s.name, Unit: "ms", Ansdb: p99(bootTimes) * 1e3}.under(50))
		b.add(result{Measure: "  median", Unit: "ms", Ansdb: boots[i] * 1e3})
		b.add(result{Measure: "p99 of a synced turn, " + s.name, Unit: "ms", Ansdb: p99(turnTimes) * 1e3}.under(10))
		b.add(result{Measure: "  median", Unit: "ms", Ansdb: median(turnTimes) * 1e3})
	}
	b.add(result{Measure: "boot against a tenth of the events", Unit: "times", Ansdb: boots[2] / boots[1]}.under(1.5))
	// This agent has sessions, so its questions search them.
	times, err := takeTurns(stores[0].dir, longAgent, 4)
	if err != nil {
		return err
	}
	b.add(result{Measure: "p99 of a synced turn, with questions that search", Unit: "ms", Ansdb: p99(times) * 1e3}.under(10))
	b.add(result{Measure: "  median", Unit: "ms", Ansdb: median(times) * 1e3})
	return nil
}

// boot opens the store, loads the 178 skills from their files, and resumes the state.
func boot(dir string) (seconds float64, err error) {
	ctx, started := context.Background(), time.Now()
	db, err := ansdb.Open(ctx, dir)
	if err != nil {
		return 0, err
	}
	skills, err := kernel.LoadRegistry(filepath.Join("..", "fixtures", "skills"))
	if err == nil {
		_, err = kernel.Boot(ctx, db, kernel.Options{Skills: skills})
	}
	seconds = time.Since(started).Seconds()
	return seconds, errors.Join(err, db.Close())
}

// takeTurns times the turns that follow some past ones. One in four is a question.
func takeTurns(dir, agent string, past int) (times []float64, err error) {
	ctx, words := context.Background(), newGenerator(2)
	db, err := ansdb.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	k, err := kernel.Boot(ctx, db, kernel.Options{Agent: agent})
	for i := 0; i < past+kernelRuns && err == nil; i++ {
		input, started := fmt.Sprintf("%s the project's %s", [...]string{"remember", "run", "save", "what is"}[i%4], words.text(40)), time.Now()
		if _, err = k.Run(ctx, input); i >= past {
			times = append(times, time.Since(started).Seconds())
		}
	}
	return times, errors.Join(err, db.Close())
}
