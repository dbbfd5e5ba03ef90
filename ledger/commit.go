package ledger

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/ansdb/ansdb/internal/sys/parallel"
	"github.com/ansdb/ansdb/ledger/internal/engine"
)

const (
	// groupBytes ends a group of appends that share one sync, once it holds this much.
	groupBytes = 16 << 20
	// sharedFrom is how many events make a commit's work worth waking another core for.
	sharedFrom = 8
)

// job is a request that waits for its group's commit.
type job struct {
	*request
	done   chan struct{}
	result Result
	err    error
}

// commit queues the request. Whoever gets the turn commits all that are queued,
// so appends that arrive during one sync share the next.
func (s *store) commit(_ context.Context, r *request) (Result, error) {
	j := &job{request: r, done: make(chan struct{})}
	s.queueMu.Lock()
	s.queue = append(s.queue, j)
	s.queueMu.Unlock()
	for {
		select {
		case <-j.done:
			return j.result, j.err
		case s.turn <- struct{}{}:
			select {
			case <-j.done:
			default:
				s.commitGroup(s.takeGroup())
			}
			<-s.turn
		}
	}
}

// takeGroup is for whoever has the turn.
func (s *store) takeGroup() []*job {
	// The last group's appenders have just been woken, and most will append again. If they
	// run first, they share this sync. Otherwise every other group has only one.
	if s.lastGroupSize > 1 {
		runtime.Gosched()
	}
	s.queueMu.Lock()
	defer s.queueMu.Unlock()
	n := 0
	for size := 0; n < len(s.queue) && size < groupBytes; n++ {
		size += s.queue[n].size()
	}
	jobs := s.queue[:n:n]
	s.lastGroupSize = n
	s.queue = append([]*job(nil), s.queue[n:]...)
	return jobs
}

func (s *store) commitGroup(jobs []*job) {
	g := &group{store: s, view: s.view(), tip: s.tip, sealed: s.seal.begin()}
	for _, j := range jobs {
		if s.stopped {
			j.err = engine.ErrStopped
		} else if j.err = s.refuseIfReplica(); j.err == nil {
			j.result, j.err = g.add(j.request)
		}
	}
	err := s.write(g.events)
	s.seal.end()
	for _, j := range jobs {
		// A refusal may rest on an event of this group, so it falls with it too.
		if err != nil {
			j.result, j.err = Result{}, err
		}
		close(j.done)
	}
}

// write stores events, and what the indexers derive from them, in one synced batch.
func (s *store) write(events []Event) error {
	if len(events) == 0 {
		return s.settle()
	}
	for i := range events {
		if events[i].Kind == kindErase {
			return s.rewrite(events)
		}
	}
	runs := s.runsAt(s.tip.Seq, s.indexers)
	pages := paginate(events)
	encoded := make([][]byte, len(pages))
	tasks, grain := len(runs)+len(pages), 1
	if len(events) < sharedFrom && len(pages) == 1 {
		grain = tasks // too little work to share
	}
	_ = parallel.Each(tasks, grain, func(i int) error {
		if i < len(runs) {
			runs[i].add(events)
			runs[i].finish()
		} else {
			encoded[i-len(runs)] = encodePage(pages[i-len(runs)])
		}
		return nil
	})
	newTip := events[len(events)-1].tip()
	err := s.engine.Commit(true, func(b engine.Batch) {
		writeFormat(b)
		writeRuns(b, runs, newTip.Seq)
		writePages(b, pages, encoded)
	})
	if err == nil {
		err = s.headFile.Note(markOf(newTip.Head))
	}
	if err != nil {
		s.stop()
		return failedWrite(err)
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.tip, s.unsettled = newTip, false
	s.advance(runs, newTip.Seq)
	return nil
}

// settle syncs events that an earlier owner wrote and never acknowledged. An append
// that finds its events among them writes nothing, yet its success says "on disk".
func (s *store) settle() error {
	if !s.unsettled || s.stopped {
		return nil
	}
	err := s.engine.Commit(true, writeFormat)
	if err == nil {
		err = s.headFile.Note(markOf(s.tip.Head))
	}
	if err != nil {
		s.stop()
		return failedWrite(err)
	}
	s.unsettled = false
	return nil
}

func writePages(b engine.Batch, pages [][]Event, encoded [][]byte) {
	prefix := space{}.prefix()
	for i, page := range pages {
		b.Set(prefix, pageKey(page[len(page)-1].Seq), encoded[i])
	}
}

func failedWrite(err error) error {
	if _, damaged := errors.AsType[*engine.DamageError](err); damaged || isGone(err) {
		return fromEngine(err)
	}
	return fmt.Errorf("writing to the store failed, so %w (earlier ones are safe): %w", ErrOutcomeUnknown, err)
}
