package main

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progress is a bar, if standard error is a terminal.
type progress struct {
	doing string
	bar   *progressbar.ProgressBar
}

func (p *progress) show(done, total uint64) {
	if p.bar == nil || p.bar.GetMax64() != int64(total) || done == 0 {
		if p.clear(); !isTerminal(os.Stderr) {
			return
		}
		p.bar = progressbar.NewOptions64(int64(total), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(p.doing),
			progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetWidth(20))
	}
	_ = p.bar.Set64(int64(done)) // Progress that can't be shown is no failure.
}

func (p *progress) clear() {
	if p.bar != nil {
		_, p.bar = p.bar.Clear(), nil
	}
}

// indexingProgress returns a function that shows a bar while any read waits for an index.
func indexingProgress() func(done, total uint64) {
	var mu sync.Mutex
	bar := progress{doing: "indexing"}
	return func(done, total uint64) {
		mu.Lock()
		defer mu.Unlock()
		if done < total {
			bar.show(done, total)
		} else {
			bar.clear()
		}
	}
}
