// Package shell lists the programs that a shell line runs, without running it.
package shell

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxScript bounds the parser's recursion, since a stack overflow can't be
	// recovered. Of a longer script, only the first line is read.
	maxScript = 128 << 10
	// maxShells bounds "bash -c" within "bash -c".
	maxShells = 4
	// maxRecentScript bounds the memory of recentScripts: longer ones all share one place.
	maxRecentScript = 2 << 10
)

// recentScripts spares parsing a script again for the importer, the index and each fold in turn.
var (
	recentScripts [2048]atomic.Pointer[parsed]
	scriptSeed    = maphash.MakeSeed()
	parsers       = sync.Pool{New: func() any { return syntax.NewParser() }}
)

type parsed struct {
	script   string
	commands []Command
	endsIn   string
}

// Commands lists what a script runs, in order. Text that is only printed, and the bodies
// of functions, run nothing. The result is shared, and must not be changed.
func Commands(script string) []Command { return parsedOf(script).commands }

// EndsIn returns the folder that a script's own cd leaves its shell in, or "".
func EndsIn(script string) string { return parsedOf(script).endsIn }

func parsedOf(script string) *parsed {
	slot := &recentScripts[0]
	if len(script) <= maxRecentScript {
		slot = &recentScripts[maphash.String(scriptSeed, script)%uint64(len(recentScripts))]
	}
	if last := slot.Load(); last != nil && last.script == script {
		return last
	}
	var w walker
	w.script(script, ExitSeen)
	result := &parsed{script, slices.Clip(w.found), w.around.Dir}
	slot.Store(result)
	return result
}

type walker struct {
	found  []Command
	shells int
	// around is what the enclosing statements give each command: all but its Args and Exit.
	around Command
}

func parse(text string) (*syntax.File, error) {
	bash, _ := parsers.Get().(*syntax.Parser)
	defer parsers.Put(bash)
	if file, err := bash.Parse(strings.NewReader(text), ""); err == nil {
		return file, nil
	}
	return syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(text), "")
}

func (w *walker) script(text string, exit Exit) {
	if len(text) <= maxScript {
		if file, err := parse(text); err == nil {
			w.list(file.Stmts, exit)
			return
		}
	}
	line, _, _ := strings.Cut(text[:min(len(text), maxScript)], "\n")
	w.add(strings.Fields(line), max(exit, ExitHidden))
}

func (w *walker) list(statements []*syntax.Stmt, exit Exit) {
	for i, statement := range statements {
		if i < len(statements)-1 {
			w.statement(statement, max(exit, ExitHidden))
		} else {
			w.statement(statement, exit)
		}
	}
}

func (w *walker) redirect(r *syntax.Redirect, ofGroup bool) {
	switch r.Op {
	case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll:
		if r.N == nil || r.N.Value == "1" {
			write := Write{literal(r.Word.Parts), r.Op == syntax.AppOut || r.Op == syntax.AppAll, ofGroup}
			w.around.Muted, w.around.Writes = true, append(slices.Clip(w.around.Writes), write)
		}
	case syntax.Hdoc, syntax.DashHdoc:
		if r.Hdoc != nil {
			w.around.Input = literal(r.Hdoc.Parts)
			isQuoted := r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`)
			w.around.InputExpands = r.Op == syntax.DashHdoc || !isQuoted && (r.Hdoc.Lit() == "" || strings.Contains(w.around.Input, `\`))
		}
	default:
	}
}

func (w *walker) statement(s *syntax.Stmt, exit Exit) {
	if s == nil {
		return
	}
	hidden := max(exit, ExitHidden)
	if s.Background {
		exit, hidden = ExitLater, ExitLater
	} else if s.Negated {
		exit = hidden
	}
	outer := w.around
	defer func() {
		w.around.Muted, w.around.Writes, w.around.Input, w.around.Conditional = outer.Muted, outer.Writes, outer.Input, outer.Conditional
	}()
	_, isSimple := s.Cmd.(*syntax.CallExpr)
	for _, r := range s.Redirs {
		w.redirect(r, !isSimple)
	}
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		w.call(c, exit)
	case *syntax.BinaryCmd:
		w.binary(c, exit, hidden)
	case *syntax.DeclClause:
		w.substitutions(c, exit)
	case *syntax.Subshell:
		w.list(c.Stmts, exit)
		w.around.Dir = outer.Dir
	case *syntax.Block:
		w.list(c.Stmts, exit)
	case *syntax.TimeClause:
		w.statement(c.Stmt, exit)
	case *syntax.TestClause:
		w.add([]string{"test"}, exit)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			w.list(c.Cond, hidden)
			w.around.Conditional = true
			w.list(c.Then, hidden)
		}
	case *syntax.CaseClause:
		w.around.Conditional = true
		for _, item := range c.Items {
			w.list(item.Stmts, hidden)
		}
	case *syntax.ForClause:
		w.around.Looped = true
		w.list(c.Do, hidden)
		w.around.Looped = outer.Looped
	case *syntax.WhileClause:
		w.around.Conditional = true
		w.list(slices.Concat(c.Cond, c.Do), hidden)
	}
}

// seldomFail are programs that prepare for the next, and complain if they fail.
const seldomFail = "cd pushd mkdir touch chmod cat echo printf sed nl head tail pwd cp mv rm set export source ."

func (w *walker) binary(c *syntax.BinaryCmd, exit, hidden Exit) {
	first, muted := len(w.found), w.around.Muted
	if c.Op == syntax.AndStmt {
		w.statement(c.X, exit)
		// Where the exit code is seen, a success says that both ran.
		if last := len(w.found) - 1; exit != ExitSeen && last >= first && (w.found[last].Conditional || !w.found[last].Is(seldomFail)) {
			w.around.Conditional = true
		}
		w.statement(c.Y, exit)
		return
	}
	w.around.Muted = muted || c.Op == syntax.OrStmt
	w.statement(c.X, hidden)
	w.around.Muted, w.around.Conditional = muted, w.around.Conditional || c.Op == syntax.OrStmt
	second := len(w.found)
	w.statement(c.Y, exit)
	// A bound on the stages keeps a very long pipeline from costing its square.
	const maxStages = 8
	for i := max(first, second-maxStages); i < second && c.Op != syntax.OrStmt; i++ {
		w.found[i].Pipe = append(w.found[i].Pipe, w.found[second:min(len(w.found), second+maxStages)]...)
	}
}

// substitutions adds what "$(…)" runs. Its output goes to no file of the statement's.
func (w *walker) substitutions(within syntax.Node, exit Exit) {
	outer := w.around
	w.around.Writes, w.around.Input, w.around.Substituted = nil, "", true
	syntax.Walk(within, func(node syntax.Node) bool {
		substitution, ok := node.(*syntax.CmdSubst)
		if ok {
			w.list(substitution.Stmts, max(exit, ExitHidden))
		}
		return !ok
	})
	w.around = outer
}

func (w *walker) call(c *syntax.CallExpr, exit Exit) {
	w.substitutions(c, exit)
	args := make([]string, len(c.Args))
	for i, word := range c.Args {
		args[i] = literal(word.Parts)
	}
	w.add(args, exit)
}

func (w *walker) add(args []string, exit Exit) {
	args = Unwrap(args)
	if len(args) == 0 {
		return
	}
	if script, ok := InlineScript(args); ok && w.shells < maxShells {
		dir := w.around.Dir
		w.shells++
		w.script(script, exit)
		w.shells, w.around.Dir = w.shells-1, dir
		return
	}
	c := w.around
	c.Args, c.Exit = args, exit
	w.found = append(w.found, c)
	if c.Is("cd pushd") && len(args) > 1 {
		w.around.Dir = Resolve(c.Dir, args[len(args)-1])
	}
}

// literal returns a word without its quotes, and with "$" for each expansion. The
// exception is "$(cat <<EOF …)", which is how agents quote a long text.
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
		case *syntax.CmdSubst:
			text.WriteString(hereDocument(p))
		default:
			text.WriteByte('$')
		}
	}
	return text.String()
}

func hereDocument(substitution *syntax.CmdSubst) string {
	if len(substitution.Stmts) != 1 {
		return "$"
	}
	s := substitution.Stmts[0]
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 1 || call.Args[0].Lit() != "cat" || len(s.Redirs) != 1 || s.Redirs[0].Hdoc == nil {
		return "$"
	}
	return literal(s.Redirs[0].Hdoc.Parts)
}

// IsShell reports whether a program is a POSIX shell.
func IsShell(program string) bool { return OneOf(program, "sh bash zsh dash ksh") }

// InlineScript returns the script of "bash -c SCRIPT".
func InlineScript(args []string) (string, bool) {
	if len(args) < 3 || !IsShell(ProgramName(args[0])) {
		return "", false
	}
	for i, arg := range args[1 : len(args)-1] {
		if strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "c") {
			return args[i+2], true
		}
	}
	return "", false
}
