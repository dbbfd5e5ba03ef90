package diagnosis

import (
	"cmp"

	"github.com/ansdb/ansdb/internal/projection/physiology"
)

// Advice is what to do about a lesion: now, to mend it, and to keep it from coming back.
type Advice struct {
	Containment string `json:"containment"`
	Repair      string `json:"repair"`
	Prevention  string `json:"prevention"`
}

// advice is by cause, and then by sort.
var advice = map[string]Advice{
	"check": {
		"Don't report this check as passing, and don't push or deploy.",
		"Read the first error, change what causes it, and run the same check again.",
		"Run the narrowest check that shows this error after each edit.",
	},
	"command": {
		"Don't run the same command again unchanged.",
		"Check its paths, arguments and working folder against the error, change one thing, and run it again.",
		"Put the form that works in a script, or in the project's notes.",
	},
	"edit": {
		"Stop editing this file from memory.",
		"Read the file again, and make a smaller edit that matches exactly one place.",
		"Read a file just before editing it.",
	},
	"tool": {
		"Don't repeat the call with the same input.",
		"Check the input against the error, or reach the goal with another tool.",
		"Note the input that works.",
	},
	"loop": {
		"Don't make this call again: nothing has happened that could change its result.",
		"Use the result that you have, or do something that would change it.",
		"Before repeating a call, say what you expect to be different.",
	},
	"edit-loop": {
		"Stop editing this file back and forth.",
		"List the versions that you have tried and what was wrong with each, and then try one that is new.",
		"Find the cause before the next edit, and change one thing at a time.",
	},
	"flaky": {
		"Don't take the one pass for a repair.",
		"Run it several times, and find what differs between runs: order, time, or shared state.",
		"Make it deterministic, or set it aside and say so.",
	},
	"network": {
		"Stop retrying at once, and go on with work that needs no network.",
		"Check that the service is up, and that its address is right.",
		"Check the connection before the work that needs it.",
	},
	"rate-limit": {
		"Make no more such requests for now.",
		"Wait as long as the service asks, and then try once.",
		"Batch or cache requests, and back off on a refusal.",
	},
	"auth": {
		"Don't try other credentials.",
		"Ask the user to sign in, or to grant the access.",
		"Check access before the work that needs it.",
	},
	"disk": {
		"Write nothing more, and delete nothing that isn't yours.",
		"Find what is full or read-only, and tell the user.",
		"Clean up temporary files, and watch the free space with a sensor.",
	},
	"time-out": {
		"Don't start another run while one may still be going.",
		"Run a smaller part, or run it in the background with a longer limit.",
		"Set a limit that fits how long it takes.",
	},
	"signal": {
		"Hold back the work that depends on what this sensor watches.",
		"Mend what it reports, until it reads ok.",
		"Have the sensor warn earlier.",
	},
}

// Advised is a lesion with its advice.
type Advised struct {
	physiology.Lesion
	Advice
}

// Advise adds advice to a lesion.
func Advise(l physiology.Lesion) Advised {
	if l.Flaky && l.Streak == 0 {
		return Advised{l, advice["flaky"]}
	}
	return Advised{l, advice[cmp.Or(l.Cause, l.Sort)]}
}
