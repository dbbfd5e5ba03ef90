package exec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"
	"unicode"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/query/internal/plan"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// many is the most arguments that a function can take.
const many = 1000

// function is a scalar function.
type function struct {
	fewest, most int
	kind         value.Kind
	// takesNull lets NULL arguments through. Otherwise one makes the result NULL.
	takesNull bool
	// numeric makes the result NULL if an argument is text that is not a number.
	numeric bool
	// timeArg is the position, from 1, of an argument that is converted to a time.
	timeArg int
	// jsonArg says that the first argument is read as it was written.
	jsonArg bool
	call    func(c *call) value.Value
	// build, if set, compiles the call in place of all the above.
	build func(s *compiler, args []*expr) *expr
}

// call is one place where a function is called, with its current arguments.
type call struct {
	*Run
	args    []value.Value
	offset  int
	pattern *regexp.Regexp
	// path is the last JSON path that was parsed, from the argument pathOf.
	path   []syntax.Step
	pathOf value.Value
}

func (c *call) text(i int) string { return c.args[i].Text(c.Zone) }

// number converts an argument as arithmetic does, and reports whether it was all number.
func (c *call) number(i int) (value.Value, bool) {
	if c.args[i].Kind() >= value.Text {
		return value.ParseNumber(c.text(i))
	}
	return c.args[i].Number(), true
}

func (c *call) reject(format string, args ...any) value.Value {
	c.mistake(c.offset, format, args...)
	return value.Value{}
}

var functions = sync.OnceValue(func() map[string]function {
	all := map[string]function{}
	for _, group := range []map[string]function{generalFunctions(), numberFunctions(), bitFunctions(), textFunctions(), jsonFunctions(), jsonBuilders(), timeFunctions()} {
		maps.Copy(all, group)
	}
	return all
})

// FunctionNames lists the scalar, aggregate and window functions.
func FunctionNames() []string {
	names := slices.Concat(slices.Collect(maps.Keys(functions())), slices.Collect(maps.Keys(aggregates())), slices.Collect(maps.Keys(windowFunctions)))
	slices.Sort(names)
	isOperator := func(name string) bool { return !unicode.IsLetter(rune(name[0])) }
	return slices.DeleteFunc(slices.Compact(names), isOperator)
}

func (s *compiler) call(e *plan.Expr) *expr {
	if e.Over != nil {
		// Its operator works it out, so only its type is wanted here.
		return &expr{kind: s.over(e).kind}
	}
	f, known := functions()[e.Text]
	_, needsWindow := windowFunctions[e.Text]
	switch {
	case needsWindow:
		return s.run.mistake(e.Offset, "%s is a window function: write %[1]s(…) OVER (ORDER BY …)", e.Text)
	case !known:
		return s.unknownFunction(e)
	case !s.checkCount(e, f.fewest, f.most):
		return constant(value.Value{})
	}
	return s.apply(f, s.compileAll(e.Args), e.Offset)
}

func (s *compiler) unknownFunction(e *plan.Expr) *expr {
	if slices.ContainsFunc(s.run.catalog().Tables, func(t *table.Table) bool { return t.Name == e.Text && t.Params != nil }) {
		return s.run.mistake(e.Offset, "%s gives a table: write FROM %[1]s(…)", e.Text)
	}
	return s.run.mistake(e.Offset, "there is no function %.60s%s", e.Text, suggest.Hint(e.Text, FunctionNames()))
}

func (s *compiler) checkCount(e *plan.Expr, fewest, most int) bool {
	if len(e.Args) >= fewest && len(e.Args) <= most {
		return true
	}
	want := fmt.Sprint(fewest, " to ", most, " arguments")
	if fewest == 1 && most == 1 {
		want = "1 argument"
	} else if fewest == most {
		want = fmt.Sprint(most, " arguments")
	}
	s.run.mistake(e.Offset, "%s takes %s, not %d", e.Text, want, len(e.Args))
	return false
}

func (s *compiler) apply(f function, args []*expr, offset int) *expr {
	if f.build != nil {
		return f.build(s, args)
	}
	if f.timeArg > 0 && len(args) >= f.timeArg {
		args[f.timeArg-1] = s.run.convert(args[f.timeArg-1], value.Time)
	}
	c := &call{Run: s.run, args: make([]value.Value, len(args)), offset: offset}
	e := derived(f.kind, args, func() value.Value {
		defer clear(c.args)
		var size tally
		for i, arg := range args {
			if i == 0 && f.jsonArg {
				c.args[i] = arg.output()()
			} else {
				c.args[i] = arg.eval()
			}
			usable := f.takesNull || !c.args[i].IsNull()
			if usable && f.numeric {
				_, usable = c.number(i)
			}
			if !usable || !c.fits(size.add(c.args[i])) {
				return value.Value{}
			}
		}
		return f.call(c)
	})
	if e.constant && e.kind == value.Text {
		// It is kept until the run ends.
		(&budget{run: s.run}).charge(int64(len(e.eval().Raw())))
	}
	return e
}
