package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/live/setup"
	"github.com/ansdb/ansdb/internal/show/sessiontext"
	"github.com/ansdb/ansdb/internal/text/render"
)

// stepWords has what is said of an action before it is taken, and after.
var stepWords = map[setup.Action]struct{ planned, done string }{
	setup.Add:     {"add the hook to %s", "added the hook to %s"},
	setup.Update:  {"update the hook in %s", "updated the hook in %s"},
	setup.Remove:  {"take the hook out of %s", "took the hook out of %s"},
	setup.Nothing: {planned: "nothing to change in %s"},
	setup.Refuse:  {planned: "can't change %s: see the error below"},
}

// printAbout prints a line about an agent, with ~ for the home folder.
func printAbout(home, agent, format string, args ...any) {
	fmt.Printf("  %-12s %s\n", agent, withTilde(home, fmt.Sprintf(format, args...)))
}

// withTilde shortens the paths in a text, and makes it safe to print.
func withTilde(home, text string) string {
	separator := string(filepath.Separator)
	return render.Safe(strings.ReplaceAll(" "+text, " "+filepath.Clean(home)+separator, " ~"+separator)[1:])
}

func printNoAgents(home string) {
	fmt.Printf("No agent's folder was found under %s.\n", render.Safe(home))
}

func (r *setupRun) printPlan() {
	if len(r.Logs) == 0 && len(r.Hooks) == 0 {
		printNoAgents(r.home)
		if !r.isRemoval {
			fmt.Println("ansdb import PATH reads logs from elsewhere, and ansdb demo needs none.")
		}
	}
	if len(r.Logs) > 0 {
		fmt.Println(withTilde(r.home, "Import what is new in these logs, into "+r.Store+":"))
	}
	for _, logs := range r.Logs {
		printAbout(r.home, logs.Agent, "%s", logs.Path)
	}
	if len(r.Hooks) > 0 {
		fmt.Println("Hooks (a file is backed up before it is changed):")
	}
	for _, step := range r.Hooks {
		printAbout(r.home, step.Agent, stepWords[step.Action].planned, step.Settings)
		if step.Action == setup.Update {
			printAbout(r.home, "", "from: %s", step.Replaces)
			printAbout(r.home, "", "to:   %s", step.Command)
		}
		if step.Changes() && step.Caution != "" {
			printAbout(r.home, "", "(%s)", step.Caution)
		}
	}
	for _, key := range r.TurnOn {
		fmt.Printf("Turn on %s.\n", key)
	}
	fmt.Println()
}

func (r *setupRun) printOutcome() error {
	if r.Import != nil {
		fmt.Printf("Imported %s from %s.\n", render.Count(r.Import.Appended, "new event"), render.Count(r.Import.Files, "file"))
		if len(r.Import.Skipped) > 0 {
			fmt.Printf("Skipped %s, which ansdb import lists.\n", render.Count(len(r.Import.Skipped), "file"))
		}
		if r.Import.DamagedLines > 0 {
			fmt.Printf("Found %s, which ansdb import lists.\n", render.Count(r.Import.DamagedLines, "damaged line"))
		}
	}
	for _, step := range r.Hooks {
		if step.Changed {
			printAbout(r.home, step.Agent, stepWords[step.Action].done, step.Settings)
		}
		if step.Changed && step.Backup != "" {
			printAbout(r.home, "", "its backup is %s", step.Backup)
		}
	}
	if r.isRemoval {
		fmt.Println(withTilde(r.home, "The store is kept, in "+r.Store+"."))
		return nil
	}
	for _, offer := range setup.Offers {
		if slices.Contains(r.TurnOn, offer.Key) {
			fmt.Printf("%s is on: ansdb config set %[1]s off undoes that.\n", offer.Key)
		} else if slices.Contains(r.toOffer, offer) {
			fmt.Printf("%s is off: ansdb setup --%s turns it on.\n", offer.Key, offer.Flag)
		}
	}
	if len(r.Problems) > 0 {
		fmt.Println("\nWorth a look:")
		if err := sessiontext.List(os.Stdout, r.Problems, time.Now(), styleOf(os.Stdout)); err != nil {
			return err
		}
	}
	fmt.Println()
	for _, step := range r.Hooks {
		if step.Advice != "" {
			fmt.Println(step.Advice + ".")
		}
	}
	if r.Next != "" {
		fmt.Println("Next:", r.Next)
	}
	return nil
}
