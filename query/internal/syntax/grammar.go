package syntax

import "github.com/alecthomas/participle/v2/lexer"

// The grammar is LL(1), and is parsed with no lookahead: nothing is ever parsed
// twice, and an error is at the first token that can't go on. Numbers are
// captured as text, since participle would read 010 as octal.

type statement struct {
	Explain bool        `parser:"( @'EXPLAIN'"`
	Analyze bool        `parser:"  ( @'ANALYZE' | 'QUERY' 'PLAN' )? )?"`
	Select  *selectRule `parser:"( @@"`
	Diff    *diffRule   `parser:"| @@"`
	Knew    *knewRule   `parser:"| @@ ) ';'*"`
}

type knewRule struct {
	Agent      *primary `parser:"'KNEW' ( (?! 'SESSION' | 'AT' ) @@ )?"`
	Session    *operand `parser:"( 'SESSION' @@ )?"`
	IsSeq      bool     `parser:"( 'AT' @'SEQ'?"`
	At         *operand `parser:"  @@ )?"`
	AsRecorded bool     `parser:"( 'AS' @'RECORDED' )?"`
}

type diffRule struct {
	Table *nameRule   `parser:"'DIFF' @@"`
	Axis  string      `parser:"( 'FOR' @( 'VALID_TIME' | 'RECORD_TIME' | 'SYSTEM_TIME' ) )?"`
	From  *pointRule  `parser:"'FROM' @@"`
	To    *pointRule  `parser:"'TO' @@"`
	Where *expression `parser:"( 'WHERE' @@ )?"`
	Tail  tailRule    `parser:"@@?"`
}

type selectRule struct {
	Distinct bool          `parser:"'SELECT' ( @'DISTINCT' | 'ALL' )?"`
	Items    []*itemRule   `parser:"@@ ( ',' @@ )*"`
	From     *sourceRule   `parser:"( 'FROM' @@"`
	Joins    []*joinRule   `parser:"  @@* )?"`
	Where    *expression   `parser:"( 'WHERE' @@ )?"`
	GroupBy  []*expression `parser:"( 'GROUP' 'BY' @@ ( ',' @@ )* )?"`
	Having   *expression   `parser:"( 'HAVING' @@ )?"`
	Tail     tailRule      `parser:"@@?"`
}

type tailRule struct {
	OrderBy []*orderRule `parser:"(?= 'ORDER' | 'LIMIT' | 'OFFSET' ) ( 'ORDER' 'BY' @@ ( ',' @@ )* )?"`
	Limit   *expression  `parser:"( 'LIMIT' @@"`
	Count   *expression  `parser:"  ( ',' @@ )? )?"`
	Offset  *expression  `parser:"( 'OFFSET' @@ )?"`
}

type orderRule struct {
	Expr  *expression `parser:"@@"`
	Desc  bool        `parser:"( @'DESC' | 'ASC' )?"`
	Nulls string      `parser:"( 'NULLS' @( 'FIRST' | 'LAST' ) )?"`
}

type itemRule struct {
	Pos   lexer.Position
	Star  bool        `parser:"  @'*'"`
	Expr  *expression `parser:"| @@"`
	Alias string      `parser:"  ( 'AS' @( Word | Quoted | String ) | @( Word | Quoted ) )?"`
}

type nameRule struct {
	Pos  lexer.Position
	Name string `parser:"@( Word | Quoted )"`
}

type sourceRule struct {
	Pos   lexer.Position
	Query *selectRule   `parser:"( '(' @@ ')'"`
	Table *nameRule     `parser:"| @@ )"`
	Times []*clauseRule `parser:"@@*"`
	Alias string        `parser:"( 'AS' @( Word | Quoted ) | @( Word | Quoted ) )?"`
	Later []*clauseRule `parser:"@@*"`
}

type joinRule struct {
	Left   bool        `parser:"( ',' | 'JOIN' | ( 'INNER' | 'CROSS' ) 'JOIN' | @'LEFT' 'OUTER'? 'JOIN' )"`
	Source *sourceRule `parser:"@@"`
	On     *expression `parser:"( 'ON' @@ )?"`
}

type clauseRule struct {
	Pos     lexer.Position
	Both    *pointRule `parser:"  'AS OF' @@"`
	Axis    string     `parser:"| 'FOR' @( 'VALID_TIME' | 'RECORD_TIME' | 'SYSTEM_TIME' )"`
	AsOf    *pointRule `parser:"  ( 'AS OF' @@"`
	All     bool       `parser:"  | @'ALL'"`
	From    []*operand `parser:"  | 'FROM' @@ 'TO' @@"`
	Between []*operand `parser:"  | 'BETWEEN' @@ 'AND' @@ )"`
}

type pointRule struct {
	Pos   lexer.Position
	IsSeq bool     `parser:"@'SEQ'?"`
	At    *operand `parser:"@@"`
}

type expression struct {
	EndPos lexer.Position
	Terms  []*conjunction `parser:"@@ ( 'OR' @@ )*"`
}

type conjunction struct {
	Terms []*predicate `parser:"@@ ( 'AND' @@ )*"`
}

type predicate struct {
	Pos   lexer.Position
	Nots  []string `parser:"@'NOT'*"`
	Left  *operand `parser:"@@"`
	Tests []*test  `parser:"@@*"`
}

type test struct {
	Pos      lexer.Position
	Equality string        `parser:"( @( '=' | '==' | '<>' | '!=' | 'IS' )"`
	IsNot    bool          `parser:"  @'NOT'?"`
	Distinct bool          `parser:"  ( @'DISTINCT' 'FROM' )?"`
	Right    *operand      `parser:"  @@"`
	NullTest string        `parser:"| @( 'ISNULL' | 'NOTNULL' )"`
	Not      bool          `parser:"| @'NOT'?"`
	Between  []*operand    `parser:"  ( 'BETWEEN' @@ 'AND' @@"`
	Match    string        `parser:"  | @( 'LIKE' | 'ILIKE' | 'REGEXP' )"`
	Pattern  []*operand    `parser:"    @@ ( 'ESCAPE' @@ )?"`
	NotNull  bool          `parser:"  | (?= 'NULL' ) @'NULL'"`
	Query    *selectRule   `parser:"  | 'IN' '(' ( @@"`
	List     []*expression `parser:"    | @@ ( ',' @@ )* )? ')' ) )"`
}

// operand is flat, and gets its operators' precedence when it is lowered.
type operand struct {
	First *unary       `parser:"@@"`
	Rest  []*operation `parser:"@@*"`
}

type operation struct {
	Pos   lexer.Position
	Op    string `parser:"@( '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | '/' | '%' | '||' | '->' | '->>' )"`
	Right *unary `parser:"@@"`
}

type unary struct {
	Signs   []string `parser:"@( '-' | '+' )*"`
	Primary *primary `parser:"@@"`
}

type primary struct {
	Pos      lexer.Position
	Number   string        `parser:"  @Number"`
	String   string        `parser:"| @String"`
	Named    *namedRule    `parser:"| @@"`
	Param    string        `parser:"| @Param"`
	Constant string        `parser:"| @( 'NULL' | 'TRUE' | 'FALSE' )"`
	Query    *selectRule   `parser:"| '(' ( @@"`
	Group    *expression   `parser:"      | @@ ) ')'"`
	Exists   *selectRule   `parser:"| 'EXISTS' '(' @@ ')'"`
	Case     *caseRule     `parser:"| @@"`
	Cast     *castRule     `parser:"| @@"`
	Interval *intervalRule `parser:"| @@"`
}

type namedRule struct {
	Name    string      `parser:"@( Word | Quoted )"`
	Call    *callRule   `parser:"( @@"`
	Literal string      `parser:"| @String"`
	Steps   []*stepRule `parser:"| @@+ )?"`
}

type stepRule struct {
	Key   string `parser:"  '.' @( Word | Quoted | '*' )"`
	Index string `parser:"| '[' ( @( '-'? Number )"`
	Text  string `parser:"      | @( String | Quoted ) ) ']'"`
}

type callRule struct {
	Distinct bool          `parser:"'(' @'DISTINCT'?"`
	Star     bool          `parser:"( @'*'"`
	Args     []*expression `parser:"| @@ ( ',' @@ )* )? ')'"`
	Filter   *expression   `parser:"( 'FILTER' '(' 'WHERE' @@ ')' )?"`
}

type caseRule struct {
	Subject *expression `parser:"'CASE' @@?"`
	Arms    []*armRule  `parser:"@@+"`
	Else    *expression `parser:"( 'ELSE' @@ )? 'END'"`
}

// armRule is a rule of its own because participle reorders two captures into one
// slice when they repeat.
type armRule struct {
	When *expression `parser:"'WHEN' @@"`
	Then *expression `parser:"'THEN' @@"`
}

type castRule struct {
	Value *expression `parser:"'CAST' '(' @@"`
	Type  string      `parser:"'AS' @Word ')'"`
}

type intervalRule struct {
	Amount *primary `parser:"'INTERVAL' (?= String | Number | Param ) @@"`
	Unit   string   `parser:"@( 'SECOND' | 'SECONDS' | 'MINUTE' | 'MINUTES' | 'HOUR' | 'HOURS' | 'DAY' | 'DAYS' | 'WEEK' | 'WEEKS' | 'MONTH' | 'MONTHS' | 'YEAR' | 'YEARS' )?"`
}
