package effect

import (
	"slices"

	"github.com/ansdb/ansdb/internal/judge/shell"
)

// Tree is what a call did to the working tree as a whole.
type Tree uint8

// The changes to a tree.
const (
	TreeKept Tree = iota
	TreeStashed
	TreeUnstashed
	// TreeSwitched is a checkout, merge, rebase or reset, or an edit in place of files that
	// the command doesn't name. It may have changed any file or none.
	TreeSwitched
)

// TreeChange returns what one command does to the tree.
func TreeChange(c shell.Command) Tree {
	if editsUnnamed(c) {
		return TreeSwitched
	}
	if !c.Is("git") {
		return TreeKept
	}
	switch verb := c.Verb(); {
	case verb == "stash" && c.Has("pop apply"):
		return TreeUnstashed
	case verb == "stash" && !c.Has("list show drop clear"):
		return TreeStashed
	case shell.OneOf(verb, "pull merge rebase cherry-pick revert am") && !c.Has("--abort"), verb == "reset" && c.Has("--hard"),
		shell.OneOf(verb, "checkout switch") && !c.Has("-b -B -c -C --") && !slices.ContainsFunc(c.Args, looksLikeFile):
		return TreeSwitched
	}
	return TreeKept
}

// treeOf returns the net change. A stash that is popped again is none.
func treeOf(commands []shell.Command) (net Tree) {
	for _, c := range commands {
		change := TreeChange(c)
		switch {
		case change == TreeUnstashed && net == TreeStashed:
			net = TreeKept
		case change != TreeKept:
			net = change
		}
	}
	return net
}

// editsUnnamed reports whether sed or its like gets its files from a pipe, a loop or find.
func editsUnnamed(c shell.Command) bool {
	if inner, found := executedBy(c); found {
		return editsInPlace(inner)
	}
	operands := c.Operands("")
	return editsInPlace(c) && (len(operands) <= 1 || shell.OneOf(operands[len(operands)-1], "$ {}"))
}

// isBaseline reports whether a line stashes its changes before a check, or checks out other
// code before it and goes back after.
func isBaseline(commands []shell.Command, check shell.Command) bool {
	i := slices.IndexFunc(commands, func(c shell.Command) bool { return slices.Equal(c.Args, check.Args) })
	if i <= 0 {
		return false
	}
	before := treeOf(commands[:i])
	return before == TreeStashed || before == TreeSwitched && slices.ContainsFunc(commands[i:], switchesBranch)
}

func switchesBranch(c shell.Command) bool {
	return TreeChange(c) == TreeSwitched && c.Is("git") && shell.OneOf(c.Verb(), "checkout switch")
}
