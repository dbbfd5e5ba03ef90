package parallel

import (
	"runtime"
	"sync"
)

// Crew works on jobs while its one caller is still finding more.
type Crew struct {
	jobs    chan func()
	helpers sync.WaitGroup
	spare   int
}

// NewCrew returns a crew that lets up to backlog jobs wait.
func NewCrew(backlog int) *Crew {
	return &Crew{jobs: make(chan func(), backlog), spare: runtime.GOMAXPROCS(0) - 1}
}

// Do has a job done by the time that Finish returns. A lone job starts no goroutine.
func (c *Crew) Do(job func()) {
	if len(c.jobs) > 0 && c.spare > 0 {
		c.spare--
		c.helpers.Go(c.work)
	}
	select {
	case c.jobs <- job:
	default:
		job()
	}
}

// Finish joins in the jobs that are left, and waits for all. It must be called, once.
func (c *Crew) Finish() {
	close(c.jobs)
	c.work()
	c.helpers.Wait()
}

func (c *Crew) work() {
	for job := range c.jobs {
		job()
	}
}
