// Command bench measures ansdb beside SQLite and a plain file, on synthetic events.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strings"
	"time"
)

var groups = []string{"bulk", "verify", "queries", "facts", "commits", "memory", "import", "live", "reading", "search", "page", "samples", "agenda", "claims", "secrets", "growth"}

// bench is one run of the harness.
type bench struct {
	dir string
	// corpus names what is being measured on, and events is its size.
	corpus  string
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
	quick := flag.Bool("quick", false, "use only 100,000 events, and one round")
	job := flag.String("job", "", "for the harness itself: do one `job` on one store, so that its memory can be watched")
	layouts := flag.Bool("layouts", false, "compare ways to lay events out in Pebble, and nothing else")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`")
	flag.IntVar(&b.events, "events", 1_000_000, "how many events to load; a tenth of that is measured too")
	flag.IntVar(&b.rounds, "rounds", 3, "how many times to take each measure, for its median")
	flag.StringVar(&b.samples, "samples", os.Getenv("ANSDB_SAMPLES"), "a `folder` of real transcripts, to measure on as well (default: $ANSDB_SAMPLES)")
	flag.StringVar(&b.only, "only", "", "run only these `groups`, with commas between: "+strings.Join(groups, ", "))
	flag.Parse()
	if *quick {
		b.events, b.rounds = min(b.events, 100_000), 1
	}
	if *job != "" {
		return doJob(*job, flag.Arg(0), flag.Arg(1), b.events)
	} else if b.events < 10_000 || b.rounds < 1 {
		return errors.New("it takes at least 10,000 events and one round")
	}
	for group := range strings.SplitSeq(b.only, ",") {
		if group != "" && !slices.Contains(groups, group) {
			return fmt.Errorf("there is no group %q: there are %s", group, strings.Join(groups, ", "))
		}
	}
	sizes := []int{b.events / 10, b.events}
	if *quick {
		sizes = sizes[1:]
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
	} else if err := b.all(sizes); err != nil {
		return err
	} else if *asJSON {
		return json.NewEncoder(os.Stdout).Encode(b.results)
	}
	fmt.Printf("Medians of %d, on %d cores of %s/%s with %s. SQLite's index of words is %s. The targets are set for 1,000,000 events.\n", b.rounds, runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version(), fullTextModule)
	return printResults(os.Stdout, b.results)
}

func (b *bench) wants(group string) bool {
	return b.only == "" || slices.Contains(strings.Split(b.only, ","), group)
}

// part is a measure, and the groups that ask for it.
type part struct {
	groups  []string
	measure func() error
}

func (b *bench) all(sizes []int) error {
	for _, b.events = range sizes {
		b.corpus = fmt.Sprint(b.events, " synthetic events")
		err := b.each(
			part{[]string{"bulk", "verify", "queries", "facts", "commits"}, b.library},
			part{[]string{"memory"}, b.memory}, part{[]string{"import"}, b.commandLine}, part{[]string{"live"}, b.live},
			part{[]string{"reading"}, b.reading}, part{[]string{"search"}, b.search}, part{[]string{"page"}, b.page},
		)
		if err != nil {
			return err
		}
	}
	return b.each(part{[]string{"samples"}, b.realEvents}, part{[]string{"agenda"}, b.agenda}, part{[]string{"claims"}, b.claims}, part{[]string{"secrets"}, b.secrets}, part{[]string{"growth"}, b.growth})
}

// each gives every part an empty folder, so that the disk holds one part's stores at a time.
func (b *bench) each(parts ...part) error {
	for _, p := range parts {
		if slices.ContainsFunc(p.groups, b.wants) {
			if err := errors.Join(p.measure(), os.RemoveAll(b.dir), os.Mkdir(b.dir, 0o700)); err != nil {
				return err
			}
			debug.FreeOSMemory()
		}
	}
	return nil
}

func (b *bench) add(r result) {
	r.Corpus = b.corpus
	fmt.Fprintf(os.Stderr, "measured on %s: %s\n", r.Corpus, r.Measure)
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
