package heartbeat

import (
	"fmt"

	"github.com/ansdb/ansdb/internal/projection/tasks"
)

// likeness is what two tasks must share to be taken for one. ok is false for a
// task that it doesn't apply to. place tells it from its namesakes.
type likeness func(t *tasks.Task, place string) (key [4]string, ok bool)

func dates(t *tasks.Task) string { return fmt.Sprint(t.Deadline.Unix(), t.Scheduled.Unix()) }

// likenesses go from the surest to the loosest, so that of tasks with one title,
// each goes to the one that it resembles most.
var likenesses = []likeness{
	func(t *tasks.Task, _ string) ([4]string, bool) { return [4]string{t.OrgID}, t.OrgID != "" },
	func(t *tasks.Task, place string) ([4]string, bool) {
		return [4]string{t.Title, t.Parent, t.State, dates(t) + place}, true
	},
	func(t *tasks.Task, _ string) ([4]string, bool) {
		return [4]string{t.Title, t.Parent, t.State, dates(t)}, true
	},
	func(t *tasks.Task, _ string) ([4]string, bool) { return [4]string{t.Title, t.Parent, dates(t)}, true },
	func(t *tasks.Task, _ string) ([4]string, bool) { return [4]string{t.Title, t.Parent, t.State}, true },
	func(t *tasks.Task, _ string) ([4]string, bool) { return [4]string{t.Title, t.Parent}, true },
	func(t *tasks.Task, _ string) ([4]string, bool) { return [4]string{t.Title, t.State, dates(t)}, true },
	func(t *tasks.Task, _ string) ([4]string, bool) { return [4]string{t.Title, dates(t)}, true },
	func(t *tasks.Task, _ string) ([4]string, bool) { return [4]string{t.Title}, true },
}

// identify gives those of a file's tasks that have no ID that of a known task in
// the same file, if one is like it. No ID is given twice.
func identify(read, known []tasks.Task) {
	taken := map[uint64]bool{}
	for _, t := range read {
		taken[t.ID] = true
	}
	readPlaces, knownPlaces := places(read), places(known)
	for _, like := range likenesses {
		free := map[[4]string][]uint64{}
		for i := range known {
			if id := known[i].ID; !taken[id] {
				if key, ok := like(&known[i], knownPlaces[i]); ok {
					free[key] = append(free[key], id)
				}
			}
		}
		for i := 0; i < len(read) && len(free) > 0; i++ {
			if t := &read[i]; t.ID == 0 {
				if key, ok := like(t, readPlaces[i]); ok && len(free[key]) > 0 {
					t.ID, free[key] = free[key][0], free[key][1:]
					taken[t.ID] = true
				}
			}
		}
	}
}

// places says "2 of 3" for the second of three tasks with one title and parent.
func places(list []tasks.Task) []string {
	totals, ordinals, places := map[[2]string]int{}, make([]int, len(list)), make([]string, len(list))
	for i, t := range list {
		totals[[2]string{t.Title, t.Parent}]++
		ordinals[i] = totals[[2]string{t.Title, t.Parent}]
	}
	for i, t := range list {
		if total := totals[[2]string{t.Title, t.Parent}]; total > 1 {
			places[i] = fmt.Sprint(", ", ordinals[i], " of ", total)
		}
	}
	return places
}
