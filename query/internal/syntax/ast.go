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

// Statement is a query, which a DIFF becomes too, a KNEW, or a question about the schema.
type Statement struct {
	Explain, Analyze bool
	Query            *Query
	Knew             *Knew
	ShowTables       bool
	Describe         *Describe
	// Notes say where the text was read in a way that its writer may not have meant.
	Notes []string
}

// Describe asks for a table's columns.
type Describe struct {
	Table  string
	Offset int
}

// Knew asks what an agent knew. Each part may be nil.
type Knew struct {
	Agent, Session, At, AtSeq *Expr
	AsRecorded                bool
}

// Query is a whole query or subquery.
type Query struct {
	Offset int
	With   []*With
	// Terms are combined from the left, each by its own SetOp.
	Terms       []*Select
	OrderBy     []Order
	Limit, Skip *Expr
}

// With is a common table expression.
type With struct {
	Name    string
	Offset  int
	Columns []string
	Query   *Query
}

// SetOp is how a SELECT is combined with those before it.
type SetOp string

// The set operations.
const (
	UnionAll  SetOp = "UNION ALL"
	Union     SetOp = "UNION"
	Intersect SetOp = "INTERSECT"
	Except    SetOp = "EXCEPT"
)

// Select is one SELECT, or one VALUES.
type Select struct {
	Offset int
	SetOp  SetOp
	Values [][]*Expr

	Distinct               bool
	DistinctOn             []*Expr
	Items                  []Item
	From                   *Source
	Where, Having, Qualify *Expr
	GroupBy                []*Expr
	Windows                []*Window
}

// Window is what follows OVER, or an entry of WINDOW, which has a Name.
type Window struct {
	Offset int
	// Base names the window that this one adds to.
	Name, Base  string
	PartitionBy []*Expr
	OrderBy     []Order
	Frame       *Frame
}

// Frame is the rows round the current one that a window function sees.
type Frame struct {
	// Unit is ROWS, RANGE or GROUPS.
	Unit       string
	Start, End Bound
	// Exclude is CURRENT, GROUP, TIES or "".
	Exclude string
}

// Bound is one end of a frame.
type Bound struct {
	// Side is -1 for PRECEDING, 0 for CURRENT ROW and 1 for FOLLOWING.
	Side int
	// Distance is nil for UNBOUNDED and for CURRENT ROW.
	Distance *Expr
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

// Source is a table, a call of a table function, a subquery or a join.
type Source struct {
	Offset int
	Table  string
	IsCall bool
	Args   []*Expr
	Query  *Query
	Join   *Join
	Alias  string
	// Columns gives the columns other names.
	Columns []string
	Times   Times
	// Before is set for a DIFF, which compares the table then with the table at Times.
	Before *Times
}

// Join is two sources, and how their rows are paired.
type Join struct {
	Left, Right *Source
	// KeepsLeft and KeepsRight say that a row of that side is kept even if nothing pairs with it.
	KeepsLeft, KeepsRight bool
	AsOf, Natural         bool
	On                    *Expr
	Using                 []string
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
	Call        // Text, Args, Distinct, Star, OrderBy, Filter, Over
	Cast        // Args[0] as Text
	Negate      // Args[0]
	Plus        // Args[0], without its affinity or index
	Not         // Args[0]
	And         // Args
	Or          // Args
	Binary      // Args[0] Text Args[1]: arithmetic, bitwise, "||", "->" and "->>"
	Compare     // Args[0] Text Args[1], where Text is one of = <> < <= > >= IS
	Range       // Args[0] BETWEEN Args[1] AND Args[2]
	Match       // Args[0] Text Args[1] [ESCAPE Args[2]], where Text is LIKE, ILIKE, GLOB or REGEXP
	In          // Args[0] IN (Args[1:] or Query)
	Exists      // Query
	Scalar      // Query, and for one column of a row value Pick and Width
	Row         // Args
	Case        // Args: the subject, WHEN and THEN in pairs, and ELSE; the first and last may be nil
)

// Expr is an expression.
type Expr struct {
	Op             Op
	Offset         int
	Text           string
	Args           []*Expr
	Path           []Step
	Query          *Query
	Pick, Width    int
	OrderBy        []Order
	Filter         *Expr
	Over           *Window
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
