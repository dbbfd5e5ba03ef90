package main

import (
	"cmp"
	"os"
	"runtime"
	"runtime/debug"
)

// These are values of GOGC. With startingGC, the first collection comes at a heap of 16 MB.
const startingGC, usualGC = 400, 100

// gcOfCommand has the commands that go on collecting less often than usual.
var gcOfCommand = map[string]int{
	// It holds little and allocates much, and is a tenth faster so.
	"import": 200,
	// Most of what it allocates lives to the end.
	"agenda": 400,
}

// tuneCollector puts off the first garbage collection, so that most commands end before it.
// It does nothing if GOGC is set.
func tuneCollector(command string) {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(startingGC)
	// Nothing refers to this object, so its cleanup runs after the first collection.
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, cmp.Or(gcOfCommand[command], usualGC))
}
