package query

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ansdb/ansdb/query/internal/syntax"
)

// Error is a mistake in a statement.
type Error struct {
	Message string
	// Statement is the text that was run, and Offset the byte in it that is at fault.
	Statement string
	Offset    int
}

func (e *Error) Error() string {
	before := e.Statement[:min(max(e.Offset, 0), len(e.Statement))]
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Sprintf("line %d, column %d: %s", strings.Count(before, "\n")+1, column, e.Message)
}

func locate(statement string, err error) error {
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		return &Error{Message: mistake.Message, Statement: statement, Offset: mistake.Offset}
	}
	return err
}
