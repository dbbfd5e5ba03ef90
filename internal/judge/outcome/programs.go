package outcome

import (
	"slices"
	"strings"
)

// Programs returns the name of each program or script that a shell call runs.
func Programs(call Call) (names []string) {
	for _, c := range call.commands() {
		names = append(names, c.program())
	}
	return names
}

// MayRun reports whether a call runs a script of that file name, or hands it to a
// program that isn't known to only read, copy or change files.
func MayRun(call Call, script string) bool {
	const handlers = "ls stat file wc chmod chown cp mv rm ln touch mkdir tee git find diff cmp test [ which vi vim nano code open shellcheck"
	return slices.ContainsFunc(call.commands(), func(c command) bool {
		if c.printsText() || oneOf(c.program(), handlers) || isShell(c.program()) && c.has("-n") {
			return false
		}
		return slices.ContainsFunc(c.args, func(arg string) bool {
			file, _, _ := strings.Cut(arg, "::")
			return programName(file) == script
		})
	})
}

// Printed returns the arguments of each program in a shell call that prints a file.
func Printed(call Call) (args []string) {
	for _, c := range call.commands() {
		if oneOf(c.program(), "cat head tail less more bat nl Get-Content") || c.program() == "sed" && c.has("-n") {
			args = append(args, c.args[1:]...)
		}
	}
	return args
}

// MayCheckUnseen reports whether a call may run a check that neither its command nor
// its output names: a cell of code, or a build tool's default target.
func MayCheckUnseen(call Call) bool {
	if call.RunsCode || !strings.Contains(call.Target, "make") && !strings.Contains(call.Target, "ninja") {
		return call.RunsCode
	}
	return slices.ContainsFunc(call.commands(), func(c command) bool {
		return oneOf(strings.TrimSuffix(c.check("").Runner, " all"), "make gmake ninja")
	})
}
