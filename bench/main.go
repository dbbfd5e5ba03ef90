// Command bench measures ansdb beside SQLite and a plain file, on synthetic events.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/pprof"
	"slices"
	"strings"
	"time"
)

// bench is one run of the harness.
type bench struct {
	dir     string
	events  int
	rounds  int
	samples string
	only    string
	results []result
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	b := &bench{}
	asJSON := flag.Bool("json", false, "print the results as JSON")
	quick := flag.Bool("quick", false, "use 100,000 events and one round")
	layouts := flag.Bool("layouts", false, "compare ways to lay events out in Pebble, and nothing else")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`")
	flag.IntVar(&b.events, "events", 1_000_000, "how many events to load")
	flag.IntVar(&b.rounds, "rounds", 3, "how many times to take each measure, for its median")
	flag.StringVar(&b.samples, "samples", "", "a `folder` of real transcripts, to measure sizes on as well")
	flag.StringVar(&b.only, "only", "", "run only these `groups`, with commas between: bulk, verify, queries, facts, commits, import, agenda, live")
	if flag.Parse(); *quick {
		b.events, b.rounds = min(b.events, 100_000), 1
	}
	if b.events < 1000 || b.rounds < 1 {
		return errors.New("it takes at least 1,000 events and one round")
	}
	if b.dir, err = os.MkdirTemp("", "ansdb-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if *profile != "" {
		file, err := os.Create(*profile)
		if err == nil {
			err = pprof.StartCPUProfile(file)
		}
		if err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	if *layouts {
		return b.layouts(*asJSON)
	} else if err := b.all(); err != nil {
		return err
	} else if *asJSON {
		return json.NewEncoder(os.Stdout).Encode(b.results)
	}
	fmt.Printf("%d synthetic events; medians of %d\n", b.events, b.rounds)
	return printResults(os.Stdout, b.results)
}

func (b *bench) wants(group string) bool {
	return b.only == "" || slices.Contains(strings.Split(b.only, ","), group)
}

func (b *bench) all() error {
	for _, part := range []struct {
		groups  []string
		measure func() error
	}{{[]string{"bulk", "verify", "queries", "facts", "commits"}, b.library}, {[]string{"import"}, b.commandLine}, {[]string{"agenda"}, b.agenda}, {[]string{"live"}, b.live}} {
		if slices.ContainsFunc(part.groups, b.wants) {
			if err := part.measure(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bench) add(r result) {
	fmt.Fprintln(os.Stderr, "measured:", r.Measure)
	b.results = append(b.results, r)
}

// race times the contenders in turn, over and over, so that noise falls on all
// alike. It returns the median seconds of each.
func race(rounds int, contenders ...func() error) ([]float64, error) {
	times := make([][]float64, len(contenders))
	for range rounds {
		for i, contender := range contenders {
			started := time.Now()
			if err := contender(); err != nil {
				return nil, err
			}
			times[i] = append(times[i], time.Since(started).Seconds())
		}
	}
	medians := make([]float64, len(times))
	for i := range times {
		medians[i] = median(times[i])
	}
	return medians, nil
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
