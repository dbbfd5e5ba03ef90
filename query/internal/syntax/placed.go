package syntax

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/sqltoken"
)

// placed has the words that are names, except in a place where no name can stand. Each rule gets
// the tokens before the word, and the three after it. Deciding here keeps the grammar LL(1).
var placed = map[string]func(before []sqltoken.Token, after [3]sqltoken.Token) bool{
	"VALUES": func(before []sqltoken.Token, after [3]sqltoken.Token) bool {
		return after[0].Is("(") && (len(before) == 0 || !before[len(before)-1].Is("AS"))
	},
	"EXTRACT": func(_ []sqltoken.Token, after [3]sqltoken.Token) bool { return after[0].Is("(") && after[2].Is("FROM") },
	"WITHIN": func(_ []sqltoken.Token, after [3]sqltoken.Token) bool {
		return after[0].Is("GROUP") && after[1].Is("(")
	},
	"WINDOW": func(_ []sqltoken.Token, after [3]sqltoken.Token) bool { return after[1].Is("AS") && after[2].Is("(") },
	"QUALIFY": func(before []sqltoken.Token, after [3]sqltoken.Token) bool {
		if len(before) < 2 || before[0].Is("KNEW") || before[1].Is("KNEW") {
			return false
		}
		last := before[len(before)-1]
		ends := endsOperand(last) || slices.ContainsFunc([]string{"NULL", "TRUE", "FALSE", "END", "ISNULL", "NOTNULL"}, last.Is) ||
			last.Is("ALL") && !before[len(before)-2].Is("SELECT") // as in FOR VALID_TIME ALL
		return ends && startsOperand(after[0]) && !after[0].Is("ASOF")
	},
}

func startsOperand(t sqltoken.Token) bool {
	if t.Type == sqltoken.Keyword || t.Type == sqltoken.Symbol {
		return slices.ContainsFunc([]string{"(", "NOT", "CASE", "CAST", "EXISTS", "TRUE", "FALSE"}, t.Is)
	}
	return t.Text != ""
}

func isPlaced(t sqltoken.Token) bool {
	return t.Type == sqltoken.Keyword && placed[strings.ToUpper(t.Text)] != nil
}

// tokensOf splits a statement. A word that is a keyword in its place is made one, and "AS OF"
// is one token, which tells it from an alias at first sight.
func tokensOf(text string) []sqltoken.Token {
	var tokens []sqltoken.Token
	for t := range sqltoken.Tokens(text) {
		if last := len(tokens) - 1; last >= 0 && t.Is("OF") && tokens[last].Is("AS") {
			tokens[last].Text = "AS OF"
		} else {
			tokens = append(tokens, t)
		}
	}
	for i, t := range tokens {
		if t.Type != sqltoken.Word || i > 0 && tokens[i-1].Text == "." {
			continue
		}
		var after [3]sqltoken.Token
		copy(after[:], tokens[i+1:])
		if fits := placed[strings.ToUpper(t.Text)]; fits != nil && fits(tokens[:i], after) {
			tokens[i].Type = sqltoken.Keyword
		}
	}
	return tokens
}
