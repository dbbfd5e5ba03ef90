package diagnosis

import (
	"cmp"
	"math/bits"

	"github.com/ansdb/ansdb/internal/projection/physiology"
)

// Advice is what to do about a lesion: now, to mend it, and to keep it from coming back.
type Advice struct {
	Containment string `json:"containment"`
	Repair      string `json:"repair"`
	Prevention  string `json:"prevention"`
}

// advice is by cause, and then by sort. Its repairs hold until a lesion blocks.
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
	"one error": {
		"Don't try another form of the command: the form is not what is wrong.",
		"Find what the error itself asks for, and mend that.",
		"When two commands fail alike, look for the cause that they share.",
	},
	"wrong folder": {
		"Don't create the missing files, or look for them further.",
		"Run pwd, and go back to the project's folder.",
		"Use whole paths, or put a cd in a subshell.",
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

// blocked has the repairs for a lesion that blocks, when to try again has been shown not to work.
var blocked = map[string]string{
	"check":        "Your changes are not reaching this error, so stop editing. Print the values that it depends on, or read the code that raises it, and test one new explanation.",
	"command":      "Changing its details has not helped. Read its help or its source, or reach the goal another way.",
	"one error":    "Stop running these commands. Look up the error's exact words, and change the set-up that causes it.",
	"wrong folder": "Stop using relative paths. Begin the next command with a cd to the project's whole path.",
	"edit":         "Your text doesn't match the file. Print the lines with their white space shown, or write the whole file afresh.",
	"tool":         "This tool is not going to take that input. Use another tool, or leave this step and say so.",
	"loop":         "Write down what this result tells you, and take a different next step.",
	"edit-loop":    "Neither version is right. Leave the file as it is, and look for the cause somewhere else.",
	"network":      "Leave this step, and tell the user what can't be reached.",
	"rate-limit":   "Leave this step, and tell the user of the limit.",
	"time-out":     "Don't run it whole again. Find the part that hangs, or tell the user.",
}

// longRun is the number of failures, or of rounds, from which the advice is to step back.
const longRun = 7

const (
	stepBack = "It keeps failing in new ways. Before the next edit, read the code and the whole output again, and decide whether the approach is right."
	giveUp   = "End your turn now. Tell the user what keeps happening, what you have tried, and what you need."
)

// Advised is a lesion with its advice.
type Advised struct {
	physiology.Lesion
	Advice
}

// Advise adds advice to a lesion. Its repair changes as the lesion gets worse.
func Advise(l physiology.Lesion) Advised {
	topic := topicOf(l)
	a := advice[topic]
	switch {
	case l.Severity == physiology.Block && stage(l) > 0:
		a.Repair = giveUp
	case l.Severity == physiology.Block:
		a.Repair = cmp.Or(blocked[topic], a.Repair)
	case stage(l) > 0 && l.Cause == "":
		a.Repair = stepBack
	}
	return Advised{l, a}
}

func topicOf(l physiology.Lesion) string {
	switch {
	case l.Flaky && l.Streak == 0:
		return "flaky"
	case l.Cause != "":
		return l.Cause
	case l.Actions > 1 && l.Folder != "":
		return "wrong folder"
	case l.Actions > 1 && len(l.Tests) == 0:
		return "one error"
	}
	return l.Sort
}

// stage is 0 before a long run, and rises by one each time that the run doubles.
func stage(l physiology.Lesion) int {
	if l.Severity == physiology.Block {
		return bits.Len(uint(l.Streak / longRun))
	}
	return bits.Len(uint(l.Depth / longRun))
}

// IsWorse reports whether a lesion has got so much worse that its advice is worth giving again.
func IsWorse(l, was physiology.Lesion) bool {
	return cmp.Or(physiology.CompareSeverity(l.Severity, was.Severity), stage(l)-stage(was)) > 0
}
