// Package syntax parses the query language into a tree.
package syntax

import "fmt"

// Error is a mistake in a query, at a byte offset.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error at offset.
func Errorf(offset int, format string, args ...any) error {
	return &Error{offset, fmt.Sprintf(format, args...)}
}

// Statement is a SELECT, which a DIFF becomes too, or a KNEW.
type Statement struct {
	Explain, Analyze bool
	Select           *Select
	Knew             *Knew
}

// Knew asks what an agent knew. Each part may be nil.
type Knew struct {
	Agent, Session, At, AtSeq *Expr
	AsRecorded                bool
}

// Select is a query or a subquery.
type Select struct {
	Distinct      bool
	Items         []Item
	From          []*Source
	Where, Having *Expr
	GroupBy       []*Expr
	OrderBy       []Order
	Limit, Offset *Expr
}

// Item is one entry of a select list.
type Item struct {
	// Expr is nil for "*" and for "TABLE.*".
	Expr   *Expr
	Table  string
	Alias  string
	Text   string // as written
	Offset int
}

// Order is one term of ORDER BY.
type Order struct {
	Expr             *Expr
	Desc, NullsFirst bool
}

// Source is a table or a subquery in FROM.
type Source struct {
	Table  string
	Query  *Select
	Alias  string
	Offset int
	Times  Times
	// Before is set for a DIFF, which compares the table then with the table at Times.
	Before *Times
	Left   bool
	On     *Expr
}

// Times holds a table's time clauses. "AS OF t" sets both to the same Clause.
type Times struct{ Valid, Record *Clause }

// Form is the shape of a time clause.
type Form uint8

// The forms.
const (
	AsOf    Form = iota // From
	AsOfSeq             // From
	FromTo              // [From, To)
	Between             // [From, To]
	All
)

// Clause is a point or a period on one axis of time.
type Clause struct {
	Form     Form
	From, To *Expr
	Offset   int
}

// Op is the kind of an expression.
type Op uint8

// The kinds of expression, and what each has.
const (
	Null     Op = iota
	Bool        // Text
	Number      // Text
	String      // Text
	Param       // Text
	Interval    // Args[0], and Text, a unit or ""
	Name        // Path
	Call        // Text, Args, Distinct, Star, Filter
	Cast        // Args[0] as Text
	Negate      // Args[0]
	Plus        // Args[0], without its affinity or index
	Not         // Args[0]
	And         // Args
	Or          // Args
	Binary      // Args[0] Text Args[1]: arithmetic, "||", "->" and "->>"
	Compare     // Args[0] Text Args[1], where Text is one of = <> < <= > >= IS
	Range       // Args[0] BETWEEN Args[1] AND Args[2]
	Match       // Args[0] Text Args[1] [ESCAPE Args[2]], where Text is LIKE, ILIKE or REGEXP
	In          // Args[0] IN (Args[1:] or Query)
	Exists      // Query
	Scalar      // Query
	Case        // Args: the subject, WHEN and THEN in pairs, and ELSE; the first and last may be nil
)

// Expr is an expression.
type Expr struct {
	Op             Op
	Offset         int
	Text           string
	Args           []*Expr
	Path           []Step
	Query          *Select
	Filter         *Expr
	Distinct, Star bool

	depth int
}

// Step is one part of a dotted name: a table, a column, a JSON key or an index.
type Step struct {
	Name    string
	Index   int64
	IsIndex bool
	// InQuotes says that Name was written in quotes, so a JSON key must match exactly.
	InQuotes bool
}
