package reflex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/sqltoken"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query"
)

func holds(ctx context.Context, view *ledger.View, when string, b binding) (bool, error) {
	result, err := plan(ctx, view, when, b, mentioned(when, b))
	if err != nil {
		return false, err
	}
	for _, err := range result.Rows() {
		return err == nil, inCondition(err, when)
	}
	return false, nil
}

// check finds a condition's mistakes. Planning reads no event, so it needs no store.
func check(when string, b binding) error {
	depth := 0
	for token := range sqltoken.Tokens(when) {
		if token.Is("(") {
			depth++
		} else if token.Is(")") {
			depth--
		}
		if depth < 0 {
			return &query.Error{Message: "this ) closes nothing", Statement: when, Offset: token.Offset}
		}
	}
	names := mentioned(when, b)
	_, err := plan(context.Background(), new(ledger.View), when, b, names)
	if err != nil {
		// With every variable in sight, the error can suggest the one that was meant.
		_, again := plan(context.Background(), new(ledger.View), when, b, slices.AppendSeq(names, maps.Keys(b)))
		err = cmp.Or(again, err)
	}
	return err
}

// mentioned lists the variables that a condition may name. Binding only those
// keeps the statement short, and the hook parses one on every tool call.
func mentioned(when string, b binding) []string {
	names := []string{"event"}
	for token := range sqltoken.Tokens(when) {
		name := strings.ToLower(strings.TrimLeft(sqltoken.Unquote(token.Text), ":@$"))
		if _, defined := b.lookUp(name); defined && token.Type != sqltoken.String {
			names = append(names, name)
		}
	}
	return names
}

// opening comes just before the condition, in the statement that tests it.
const opening = ") AS variables WHERE ("

// plan makes each variable a parameter, and a column of a table with one row.
func plan(ctx context.Context, view *ledger.View, when string, b binding, names []string) (*query.Result, error) {
	var columns []string
	var options []query.Option
	if at, ok := b.moment(); ok {
		options = append(options, query.ValidAt(at), query.Zone(at.Location()))
	}
	for i, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		// A column's name can be quoted and a parameter's can't, so it is filled from a numbered one.
		value, _ := b.lookUp(name)
		numbered := fmt.Sprint("variable_", i)
		options = append(options, query.Param(numbered, value), query.Param(name, value))
		columns = append(columns, fmt.Sprintf(`:%s AS "%s"`, numbered, strings.ReplaceAll(name, `"`, `""`)))
	}
	result, err := query.Run(ctx, view, "SELECT 1 FROM (SELECT "+strings.Join(columns, ", ")+opening+when+closing, options...)
	return result, inCondition(err, when)
}

// closing starts on a new line, so that a comment at the condition's end can't hide it.
const closing = "\n)"

// inCondition moves a mistake's place from the statement to the part that the user wrote.
func inCondition(err error, when string) error {
	mistake, ok := errors.AsType[*query.Error](err)
	if !ok {
		return err
	}
	offset := mistake.Offset - (len(mistake.Statement) - len(when) - len(closing))
	message := mistake.Message
	if rest, ok := strings.CutPrefix(message, "there is no column "); ok && !strings.Contains(strings.ToLower(when), "select") {
		message = "there is no variable " + rest
	} else if before, _, ok := strings.Cut(message, ": give it one with --param"); ok {
		message = before + ": it is no variable"
	} else if offset >= len(strings.TrimSpace(when)) {
		message = "the condition ends too soon"
	}
	return &query.Error{Message: message, Statement: when, Offset: min(max(offset, 0), len(when))}
}

// locate adds the rule's place to an error. A bad file is no bad command line, so
// the result is not a query.Error.
func (rs Rules) locate(r placed, err error) error {
	mistake, ok := errors.AsType[*query.Error](err)
	if !ok {
		return fmt.Errorf("%s, line %d: the rule %.60q: %w", rs.file, r.line, r.Name, err)
	}
	line := r.line
	if r.verbatim {
		line += strings.Count(r.When[:mistake.Offset], "\n")
	}
	return fmt.Errorf("%s, line %d: the rule %.60q: %s", rs.file, line, r.Name, mistake.Message)
}
