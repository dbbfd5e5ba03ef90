package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// The names of the stores, in the order of openers.
var storeNames = []string{"ansdb", "sqlite", "file"}

// queried is a store that can do more than append. The floor is none.
type queried interface {
	verify() error
	query(statement string) (rows int, err error)
}

// memory runs each job on each store in a process of its own, which makes its
// events as it goes, so that the peak is the store's and one batch's.
func (b *bench) memory() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for _, job := range []string{"bulk append", "verify", "GROUP BY"} {
		var peaks [len(openers)]float64
		for i, name := range storeNames {
			if name == "file" && job != "bulk append" {
				continue
			}
			if _, peaks[i], err = timeProcess(self, "-events", strconv.Itoa(b.events), "-job", job, name, filepath.Join(b.dir, name)); err != nil {
				return err
			}
		}
		if peaks[0] > 0 && peaks[1] > 0 {
			b.add(result{Measure: "peak memory of " + job, Unit: "MB", Ansdb: peaks[0], SQLite: peaks[1], Floor: peaks[2]}.smaller(0))
		}
	}
	return nil
}

func doJob(job, name, dir string, events int) error {
	i := slices.Index(storeNames, name)
	if i < 0 {
		return fmt.Errorf("there is no store %q", name)
	} else if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	} else if job == "bulk append" {
		return load(openers[i], dir, newGenerator(1).batches(events))
	}
	s, err := openers[i](dir)
	if err != nil {
		return err
	}
	switch q, ok := s.(queried); {
	case ok && job == "verify":
		err = q.verify()
	case ok && job == "GROUP BY":
		_, err = q.query(toolsFromBodies)
	default:
		err = fmt.Errorf("%s has no job %q", name, job)
	}
	return errors.Join(err, s.close())
}
