package syntax

import "github.com/alecthomas/participle/v2/lexer"

// The grammar is LL(1), and is parsed with no lookahead: nothing is ever parsed
// twice, and an error is at the first token that can't go on. Numbers are
// captured as text, since participle would read 010 as octal. A literal that ends in
// a colon is a word that is a keyword only in its place: see placed.go.

type statement struct {
	Explain  bool       `parser:"( @'EXPLAIN'"`
	Analyze  bool       `parser:"  ( @'ANALYZE' | 'QUERY' 'PLAN' )? )?"`
	Query    *queryRule `parser:"( @@"`
	Show     bool       `parser:"| @'SHOW' 'TABLES'"`
	Describe *nameRule  `parser:"| ( 'DESCRIBE' | 'DESC' ) @@"`
	Diff     *diffRule  `parser:"| @@"`
	Knew     *knewRule  `parser:"| @@ ) ';'*"`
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

type queryRule struct {
	Pos   lexer.Position
	With  []*withRule `parser:"( 'WITH' 'RECURSIVE'? @@ ( ',' @@ )* )?"`
	First *selectRule `parser:"@@"`
	Rest  []*setRule  `parser:"@@*"`
	Tail  tailRule    `parser:"@@?"`
}

type withRule struct {
	Name    *nameRule   `parser:"@@"`
	Columns []*nameRule `parser:"( '(' @@ ( ',' @@ )* ')' )?"`
	Query   *queryRule  `parser:"'AS' ( 'NOT' 'MATERIALIZED' | 'MATERIALIZED' )? '(' @@ ')'"`
}

type setRule struct {
	Pos    lexer.Position
	Op     string      `parser:"@( 'UNION' | 'INTERSECT' | 'EXCEPT' )"`
	All    bool        `parser:"( @'ALL' | 'DISTINCT' )?"`
	Select *selectRule `parser:"@@"`
}

type selectRule struct {
	Pos      lexer.Position
	Values   []*listRule        `parser:"  'VALUES:' @@ ( ',' @@ )*"`
	Distinct bool               `parser:"| 'SELECT' ( @'DISTINCT'"`
	On       *listRule          `parser:"  ( 'ON' @@ )? | 'ALL' )?"`
	Items    []*itemRule        `parser:"  @@ ( ',' @@ )*"`
	From     *fromRule          `parser:"  ( 'FROM' @@ )?"`
	Where    *expression        `parser:"  ( 'WHERE' @@ )?"`
	GroupBy  []*expression      `parser:"  ( 'GROUP' 'BY' @@ ( ',' @@ )* )?"`
	Having   *expression        `parser:"  ( 'HAVING' @@ )?"`
	Windows  []*namedWindowRule `parser:"  ( 'WINDOW:' @@ ( ',' @@ )* )?"`
	Qualify  *expression        `parser:"  ( 'QUALIFY:' @@ )?"`
}

type listRule struct {
	Items []*expression `parser:"'(' @@ ( ',' @@ )* ')'"`
}

type namedWindowRule struct {
	Name   *nameRule   `parser:"@@ 'AS'"`
	Window *windowRule `parser:"@@"`
}

type windowRule struct {
	Pos         lexer.Position
	Base        *nameRule     `parser:"'(' ( (?! 'PARTITION' | 'ROWS' | 'RANGE' | 'GROUPS' ) @@ )?"`
	PartitionBy []*expression `parser:"( 'PARTITION' 'BY' @@ ( ',' @@ )* )?"`
	OrderBy     []*orderRule  `parser:"( 'ORDER' 'BY' @@ ( ',' @@ )* )?"`
	Unit        string        `parser:"( @( 'ROWS' | 'RANGE' | 'GROUPS' )"`
	Bounds      []*boundRule  `parser:"  ( 'BETWEEN' @@ 'AND' @@ | @@ )"`
	Exclude     string        `parser:"  ( 'EXCLUDE' ( 'NO' 'OTHERS' | @'CURRENT' 'ROW' | @'GROUP' | @'TIES' ) )? )? ')'"`
}

type boundRule struct {
	Current  bool     `parser:"  @'CURRENT' 'ROW'"`
	Distance *operand `parser:"| ( 'UNBOUNDED' | @@ )"`
	Follows  bool     `parser:"  ( 'PRECEDING' | @'FOLLOWING' )"`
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

type fromRule struct {
	First *sourceRule `parser:"@@"`
	Joins []*joinRule `parser:"@@*"`
}

type sourceRule struct {
	Pos     lexer.Position
	Query   *queryRule    `parser:"( '(' ( @@"`
	Joined  *fromRule     `parser:"      | @@ ) ')'"`
	Table   *nameRule     `parser:"| @@"`
	IsCall  bool          `parser:"  ( @'('"`
	Args    []*expression `parser:"    ( @@ ( ',' @@ )* )? ')' )? )"`
	Times   []*clauseRule `parser:"@@*"`
	HasAs   bool          `parser:"( ( @'AS'"`
	Alias   string        `parser:"    @( Word | Quoted ) | @( Word | Quoted ) )"`
	Columns []*nameRule   `parser:"  ( '(' @@ ( ',' @@ )* ')' )? )?"`
	Later   []*clauseRule `parser:"@@*"`
}

type joinRule struct {
	Pos    lexer.Position
	Manner string      `parser:"( ',' | @( 'NATURAL' | 'ASOF' )?"`
	Outer  string      `parser:"  ( 'INNER' | 'CROSS' | @( 'LEFT' | 'RIGHT' | 'FULL' ) 'OUTER'? )? 'JOIN' )"`
	Source *sourceRule `parser:"@@"`
	On     *expression `parser:"( 'ON' @@"`
	Using  []*nameRule `parser:"| 'USING' '(' @@ ( ',' @@ )* ')' )?"`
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
	Match    string        `parser:"  | @( 'LIKE' | 'ILIKE' | 'GLOB' | 'REGEXP' | '~' | '~*' | '!~' | '!~*' )"`
	Pattern  []*operand    `parser:"    @@ ( 'ESCAPE' @@ )?"`
	NotNull  bool          `parser:"  | (?= 'NULL' ) @'NULL'"`
	Query    *queryRule    `parser:"  | 'IN' '(' ( @@"`
	List     []*expression `parser:"    | @@ ( ',' @@ )* )? ')' ) )"`
}

// operand is flat, and gets its operators' precedence when it is lowered.
type operand struct {
	First *unary       `parser:"@@"`
	Rest  []*operation `parser:"@@*"`
}

type operation struct {
	Pos   lexer.Position
	Op    string `parser:"@( '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | '/' | '%' | '||' | '->' | '->>' | '&' | '|' | '<<' | '>>' )"`
	Right *unary `parser:"@@"`
}

type unary struct {
	Signs   []string `parser:"@( '-' | '+' | '~' )*"`
	Primary *primary `parser:"@@"`
	Casts   []string `parser:"( '::' ( @'DOUBLE' 'PRECISION'? | @( Word | 'INTERVAL' ) ) )*"`
}

type primary struct {
	Pos      lexer.Position
	Number   string        `parser:"  @Number"`
	String   string        `parser:"| @String"`
	Named    *namedRule    `parser:"| @@"`
	Param    string        `parser:"| @Param"`
	Constant string        `parser:"| @( 'NULL' | 'TRUE' | 'FALSE' )"`
	Query    *queryRule    `parser:"| '(' ( @@"`
	Group    []*expression `parser:"      | @@ ( ',' @@ )* ) ')'"`
	Extract  *extractRule  `parser:"| @@"`
	Exists   *queryRule    `parser:"| 'EXISTS' '(' @@ ')'"`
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
	Distinct bool          `parser:"'(' ( @'DISTINCT' | 'ALL' )?"`
	Star     bool          `parser:"( @'*'"`
	Args     []*expression `parser:"| @@ ( ',' @@ )* )?"`
	OrderBy  []*orderRule  `parser:"( 'ORDER' 'BY' @@ ( ',' @@ )* )? ')'"`
	Within   []*orderRule  `parser:"( 'WITHIN:' 'GROUP' '(' 'ORDER' 'BY' @@ ( ',' @@ )* ')' )?"`
	Filter   *expression   `parser:"( 'FILTER' '(' 'WHERE' @@ ')' )?"`
	Over     *windowRule   `parser:"( 'OVER' ( @@"`
	OverName *nameRule     `parser:"       | @@ ) )?"`
}

type extractRule struct {
	Field string      `parser:"'EXTRACT:' '(' @( Word | String )"`
	From  *expression `parser:"'FROM' @@ ')'"`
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
	Type  string      `parser:"'AS' ( @'DOUBLE' 'PRECISION'? | @( Word | 'INTERVAL' ) ) ')'"`
}

type intervalRule struct {
	Amount *primary `parser:"'INTERVAL' (?= String | Number | Param ) @@"`
	Unit   string   `parser:"@( 'SECOND' | 'SECONDS' | 'MINUTE' | 'MINUTES' | 'HOUR' | 'HOURS' | 'DAY' | 'DAYS' | 'WEEK' | 'WEEKS' | 'MONTH' | 'MONTHS' | 'YEAR' | 'YEARS' )?"`
}
