package syntax

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/sqltoken"
	"github.com/ansdb/ansdb/internal/suggest"
)

var (
	statementWords = []string{"SELECT", "KNEW", "DIFF", "EXPLAIN"}
	writingWords   = strings.Fields("INSERT UPDATE DELETE REPLACE MERGE CREATE DROP ALTER TRUNCATE BEGIN COMMIT ROLLBACK VACUUM ATTACH GRANT REINDEX")
	otherWords     = strings.Fields("PRAGMA SHOW DESCRIBE VALUES SET USE")
)

// unsupported names the SQL that is refused, and what to write instead.
var unsupported = map[string]string{
	"UNION":     "UNION is not supported: run the queries one by one, or join their conditions with OR",
	"INTERSECT": "INTERSECT is not supported: use IN (SELECT …)",
	"EXCEPT":    "EXCEPT is not supported: use NOT IN (SELECT …)",
	"WITH":      "WITH is not supported: put the subquery in FROM (SELECT …)",
	"RIGHT":     "RIGHT JOIN is not supported: swap the tables and use LEFT JOIN (for right(), use substr())",
	"FULL":      "FULL JOIN is not supported: use LEFT JOIN",
	"NATURAL":   "NATURAL JOIN is not supported: use JOIN … ON",
	"USING":     "JOIN … USING is not supported: use JOIN … ON",
	"OVER":      "window functions (OVER) are not supported: use GROUP BY, or a subquery",
	"COLLATE":   "COLLATE is not supported: use lower() or ILIKE",
	"GLOB":      "GLOB is not supported: use LIKE or REGEXP",
	"::":        ":: is not supported: use CAST(… AS type)",
}

// screen refuses what must not reach the parser, or is better named than parsed.
func screen(tokens []sqltoken.Token) error {
	if len(tokens) == 0 || tokens[0].Text == ";" {
		return Errorf(0, "the query is empty")
	}
	if word := strings.ToUpper(tokens[0].Text); slices.Contains(writingWords, word) {
		return Errorf(tokens[0].Offset, "%s is not supported: queries only read, and events are added with ansdb append or ansdb import", word)
	} else if slices.Contains(otherWords, word) {
		return Errorf(tokens[0].Offset, "%s is not supported: a statement starts with SELECT, KNEW, DIFF or EXPLAIN, and .schema in the REPL lists the tables", word)
	}
	var (
		open     []int // the depth outside each open bracket or CASE
		depth    int
		prefixes int
	)
	for i, t := range tokens {
		if err := screenToken(t); err != nil {
			return err
		}
		if i > 0 && tokens[i-1].Text == ";" && t.Text != ";" {
			return Errorf(t.Offset, "only one statement can be run at a time: pipe several to ansdb repl")
		}
		switch isKeyword := t.Type == sqltoken.Keyword; {
		case t.Text == "-" || t.Text == "+" || isKeyword && t.Is("NOT"):
			prefixes++
		case t.Text == "(" || isKeyword && t.Is("CASE"):
			open, depth, prefixes = append(open, depth), depth+1, 0
		case (t.Text == ")" || isKeyword && t.Is("END")) && len(open) > 0:
			open, depth, prefixes = open[:len(open)-1], open[len(open)-1], 0
		default:
			prefixes = 0
		}
		if depth+prefixes > MaxNesting {
			return Errorf(t.Offset, "the query is nested deeper than the limit of %d", MaxNesting)
		}
	}
	return nil
}

func screenToken(t sqltoken.Token) error {
	switch {
	case t.Type == sqltoken.Unclosed:
		what := map[byte]string{'\'': "string", '/': "comment", '"': "quoted name", '`': "quoted name"}[t.Text[0]]
		return Errorf(t.Offset, "this %s is never closed", what)
	case t.Type == sqltoken.Invalid && t.Text == "?":
		return Errorf(t.Offset, "? is not supported: give the parameter a name, such as :session")
	case t.Type == sqltoken.Invalid && strings.ContainsAny(t.Text, "‘’“”"):
		return Errorf(t.Offset, "%s is a typographic quote: use a plain '", t.Text)
	case t.Type == sqltoken.Invalid && t.Text[0] >= '0' && t.Text[0] <= '9':
		return Errorf(t.Offset, "%s is neither a number nor a name: text, times and intervals go in single quotes", show(t))
	case t.Type == sqltoken.Invalid:
		return Errorf(t.Offset, "the character %q is not supported here", t.Text)
	case t.Type == sqltoken.Keyword || t.Type == sqltoken.Symbol:
		if message, refused := unsupported[strings.ToUpper(t.Text)]; refused {
			return Errorf(t.Offset, "%s", message)
		}
	}
	return nil
}

func show(t sqltoken.Token) string {
	if text := fmt.Sprintf("%.40s", t.Text); text != t.Text {
		return text + "…"
	}
	return t.Text
}

// expected says what has to follow a token.
func expected(before sqltoken.Token) string {
	switch strings.ToUpper(before.Text) {
	case "FROM", "JOIN", "DIFF":
		return "a table"
	case "GROUP", "ORDER":
		return "BY"
	case "FOR":
		return "VALID_TIME or RECORD_TIME"
	case "VALID_TIME", "RECORD_TIME", "SYSTEM_TIME":
		return "AS OF, FROM … TO, BETWEEN or ALL"
	case "AS OF", "AT", "TO":
		return "a time, such as '2025-07-14 23:17'"
	case "AS", ".":
		return "a name"
	case "IN", "EXISTS", "CAST":
		return "("
	case "LEFT", "INNER", "CROSS", "OUTER":
		return "JOIN"
	case "INTERVAL":
		return "a length of time, such as '7d'"
	case "WHERE", "HAVING", "ON", "AND", "OR", "WHEN":
		return "a condition"
	case ")", "]", "*", "NULL", "TRUE", "FALSE", "END", "ASC", "DESC", "ALL", "NOT":
		return ""
	}
	if before.Type == sqltoken.Keyword || before.Type == sqltoken.Symbol {
		return "an expression"
	}
	return ""
}

// explain words a parse error, since participle's would name Go types.
func explain(tokens []sqltoken.Token, offset int) error {
	i, _ := slices.BinarySearchFunc(tokens, offset, func(t sqltoken.Token, offset int) int { return t.Offset - offset })
	if i == 0 || i == 1 && tokens[0].Is("EXPLAIN") && len(tokens) > 1 {
		return Errorf(offset, "a statement starts with SELECT, KNEW, DIFF or EXPLAIN, not %s%s", show(tokens[i]), suggest.Hint(tokens[i].Text, statementWords))
	}
	before := tokens[i-1]
	message, hint := "the query ends too early", ""
	if i < len(tokens) && tokens[i].Text != ";" {
		message, hint = "unexpected "+show(tokens[i]), hintAt(tokens, i)
	} else if offset = before.End(); expected(before) == "" {
		hint = unclosed(tokens)
	}
	if want := expected(before); want != "" {
		message += fmt.Sprintf(": %s must be followed by %s", show(before), want)
	}
	return Errorf(offset, "%s%s", message, hint)
}

func hintAt(tokens []sqltoken.Token, i int) string {
	// A misspelt keyword is taken for an alias, so it may be the token before.
	for _, t := range []sqltoken.Token{tokens[i-1], tokens[i]} {
		if word := suggest.Nearest(t.Text, sqltoken.Keywords()); t.Type == sqltoken.Word && len(t.Text) > 2 && word != "" && !t.Is(word) && len(word)+1 >= len(t.Text) {
			return fmt.Sprintf(" (did you mean %s, not %s?)", word, t.Text)
		}
	}
	switch {
	case tokens[0].Is("KNEW"):
		return ": write KNEW 'agent' SESSION 'prefix' AT 'time', with the quotes"
	case tokens[i].Type == sqltoken.Keyword && tokens[i-1].Is("AS"):
		return fmt.Sprintf(` (to use a keyword as a name, write "%s")`, tokens[i].Text)
	}
	return ""
}

func unclosed(tokens []sqltoken.Token) string {
	brackets, cases := 0, 0
	for _, t := range tokens {
		switch {
		case t.Text == "(":
			brackets++
		case t.Text == ")":
			brackets--
		case t.Type == sqltoken.Keyword && t.Is("CASE"):
			cases++
		case t.Type == sqltoken.Keyword && t.Is("END"):
			cases--
		}
	}
	switch {
	case cases > 0:
		return ": a CASE has no END"
	case brackets > 0:
		return ": a ( is never closed"
	}
	return ""
}
