package outcome

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxCommand bounds the parser's recursion, since a stack overflow can't be
	// recovered. Of a longer command, only the first line is read.
	maxCommand = 128 << 10
	// maxShells bounds "bash -c" within "bash -c".
	maxShells = 4
	// maxRecentScript bounds the memory of recentScripts: longer ones all share one place.
	maxRecentScript = 2 << 10
)

// exitFate says what becomes of a command's exit code.
type exitFate uint8

const (
	exitSeen   exitFate = iota // it is the whole line's, if it isn't 0
	exitHidden                 // a pipe, "||" or a later command replaces it
	exitLater                  // the command runs in the background
)

// command is one program that a shell line runs, with its wrappers taken off.
type command struct {
	args []string
	exit exitFate
	// muted says that its output goes to a file, or that its failure is waved away.
	muted bool
}

func (c command) program() string { return programName(c.args[0]) }

func programName(path string) string {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	if at := strings.LastIndex(name, "@"); at > 0 {
		name = name[:at]
	}
	for _, suffix := range [...]string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

// commands lists what the call runs, in order. Text that is only printed, and
// the bodies of functions, run nothing.
func (c Call) commands() []command {
	if !c.Shell {
		return nil
	}
	slot := &recentScripts[0]
	if len(c.Target) <= maxRecentScript {
		slot = &recentScripts[maphash.String(scriptSeed, c.Target)%uint64(len(recentScripts))]
	}
	if last := slot.Load(); last != nil && last.script == c.Target {
		return last.commands
	}
	var w walker
	w.script(c.Target, exitSeen)
	slot.Store(&parsed{c.Target, slices.Clip(w.found)})
	return slices.Clip(w.found)
}

// recentScripts spares parsing a script again for the importer, the index and each fold
// in turn. Its commands are shared, and must not be changed.
var (
	recentScripts [2048]atomic.Pointer[parsed]
	scriptSeed    = maphash.MakeSeed()
)

type parsed struct {
	script   string
	commands []command
}

type walker struct {
	found  []command
	shells int
	muted  bool
}

func (w *walker) script(text string, exit exitFate) {
	if len(text) <= maxCommand {
		for _, language := range [...]syntax.LangVariant{syntax.LangBash, syntax.LangZsh} {
			if file, err := syntax.NewParser(syntax.Variant(language)).Parse(strings.NewReader(text), ""); err == nil {
				w.list(file.Stmts, exit)
				return
			}
		}
	}
	line, _, _ := strings.Cut(text[:min(len(text), maxCommand)], "\n")
	w.add(strings.Fields(line), max(exit, exitHidden))
}

func (w *walker) list(statements []*syntax.Stmt, exit exitFate) {
	for i, statement := range statements {
		if i < len(statements)-1 {
			w.statement(statement, max(exit, exitHidden))
		} else {
			w.statement(statement, exit)
		}
	}
}

func (w *walker) statement(s *syntax.Stmt, exit exitFate) {
	if s == nil {
		return
	}
	hidden := max(exit, exitHidden)
	if s.Background {
		exit, hidden = exitLater, exitLater
	} else if s.Negated {
		exit = hidden
	}
	defer func(was bool) { w.muted = was }(w.muted)
	w.muted = w.muted || slices.ContainsFunc(s.Redirs, func(r *syntax.Redirect) bool {
		return slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll}, r.Op) && (r.N == nil || r.N.Value == "1")
	})
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		w.call(c, exit)
	case *syntax.BinaryCmd:
		if c.Op == syntax.AndStmt {
			w.statement(c.X, exit)
		} else {
			was := w.muted
			w.muted = was || c.Op == syntax.OrStmt
			w.statement(c.X, hidden)
			w.muted = was
		}
		w.statement(c.Y, exit)
	case *syntax.DeclClause:
		w.substitutions(c, exit)
	case *syntax.Subshell:
		w.list(c.Stmts, exit)
	case *syntax.Block:
		w.list(c.Stmts, exit)
	case *syntax.TimeClause:
		w.statement(c.Stmt, exit)
	case *syntax.TestClause:
		w.add([]string{"test"}, exit)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			w.list(slices.Concat(c.Cond, c.Then), hidden)
		}
	case *syntax.ForClause:
		w.list(c.Do, hidden)
	case *syntax.WhileClause:
		w.list(slices.Concat(c.Cond, c.Do), hidden)
	}
}

func (w *walker) substitutions(within syntax.Node, exit exitFate) {
	syntax.Walk(within, func(node syntax.Node) bool {
		substitution, ok := node.(*syntax.CmdSubst)
		if ok {
			w.list(substitution.Stmts, max(exit, exitHidden))
		}
		return !ok
	})
}

func (w *walker) call(c *syntax.CallExpr, exit exitFate) {
	w.substitutions(c, exit)
	args := make([]string, len(c.Args))
	for i, word := range c.Args {
		args[i] = literal(word.Parts)
	}
	w.add(args, exit)
}

func (w *walker) add(args []string, exit exitFate) {
	if args = unwrap(args); len(args) == 0 {
		return
	}
	if script, ok := inlineScript(args); ok && w.shells < maxShells {
		w.shells++
		w.script(script, exit)
		w.shells--
		return
	}
	w.found = append(w.found, command{args, exit, w.muted})
}

// literal returns a word without its quotes, and with "$" for each expansion.
func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text.WriteString(p.Value)
		case *syntax.SglQuoted:
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			text.WriteString(strings.ReplaceAll(literal(p.Parts), `\"`, `"`))
		default:
			text.WriteByte('$')
		}
	}
	return text.String()
}

func isShell(program string) bool { return oneOf(program, "sh bash zsh dash ksh") }

// inlineScript returns the script of "bash -c SCRIPT".
func inlineScript(args []string) (string, bool) {
	if len(args) < 3 || !isShell(programName(args[0])) {
		return "", false
	}
	for i, arg := range args[1 : len(args)-1] {
		if strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "c") {
			return args[i+2], true
		}
	}
	return "", false
}

// oneOf reports whether word is among the space-separated words.
func oneOf(word, words string) bool {
	if !strings.Contains(words, word) {
		return false
	}
	for candidate := range strings.FieldsSeq(words) {
		if candidate == word {
			return true
		}
	}
	return false
}

func (c command) has(flags string) bool {
	return slices.ContainsFunc(c.args[1:], func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return oneOf(name, flags)
	})
}

// answersByExitCode reports whether exit code 1 is the program's answer "no".
func (c command) answersByExitCode() bool {
	if c.program() == "git" {
		return c.has("grep check-ignore --is-ancestor") || c.has("diff") && c.has("--exit-code --quiet --no-index")
	}
	return oneOf(c.program(), "grep egrep fgrep zgrep rg ag ack findstr pgrep pkill pidof lsof which type command test [ diff cmp")
}

// printsText reports whether the program's output is someone else's words.
func (c command) printsText() bool {
	return oneOf(c.program(), "cat head tail less more bat sed awk jq echo printf curl journalctl grep egrep zgrep zcat rg ag")
}
