package repl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/sqltoken"
	"github.com/ansdb/ansdb/query"
)

// complete implements liner.WordCompleter, whose position counts runes.
func (s *Shell) complete(line string, position int) (head string, completions []string, tail string) {
	runes := []rune(line)
	before, tail := string(runes[:position]), string(runes[position:])
	var candidates []string
	if s.pending.Len() == 0 && isCommand(before) {
		head = before[:strings.LastIndexByte(before, ' ')+1]
		candidates = dotCandidates(strings.TrimSpace(head), before[len(head):])
	} else {
		head = strings.TrimRightFunc(before, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
		candidates = sqlCandidates(s.pending.String()+head, before[len(head):], tail)
	}
	word := strings.ToLower(before[len(head):])
	for _, candidate := range candidates {
		if strings.HasPrefix(strings.ToLower(candidate), word) && !slices.Contains(completions, candidate) {
			completions = append(completions, candidate)
		}
	}
	return head, completions, tail
}

func dotCandidates(command, word string) []string {
	switch command {
	case "":
		return dotNames()
	case ".schema", `\d`:
		return namesOf(described())
	case ".mode":
		return render.Formats()
	case ".timer":
		return []string{"on", "off"}
	case ".asof":
		return []string{"valid", "off", "today", "yesterday"}
	case ".read", ".output":
		return pathsBeside(word)
	}
	return nil
}

// pathsBeside lists the folder that a path is in, with a slash after each folder.
func pathsBeside(path string) (paths []string) {
	dir, _ := filepath.Split(path)
	entries, _ := os.ReadDir(expandHome(dir + "."))
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if render.Safe(name) == name && strings.HasPrefix(dir+name, path) {
			paths = append(paths, dir+name)
		}
	}
	return paths
}

// sqlCandidates returns what can come after the text before the cursor's word.
func sqlCandidates(before, word, after string) []string {
	tokens := slices.Collect(sqltoken.Tokens(before))
	// Keywords follow the case that is being typed.
	keywords := func(words ...string) []string {
		for i := 0; word != strings.ToUpper(word) && i < len(words); i++ {
			words[i] = strings.ToLower(words[i])
		}
		return words
	}
	if len(tokens) == 0 {
		return keywords("SELECT", "WITH", "KNEW", "DIFF", "EXPLAIN", "SHOW", "DESCRIBE")
	}
	switch last := tokens[len(tokens)-1]; {
	case last.Type == sqltoken.Unclosed:
		return nil
	case last.Is("FROM") || last.Is("JOIN"):
		return append(namesOf(query.Tables()), tableCalls()...)
	case last.Is("DIFF"):
		return namesOf(query.Tables())
	case len(tokens) == 1 && last.Is("DESCRIBE"):
		return namesOf(described())
	case len(tokens) == 1 && last.Is("SHOW"):
		return keywords("TABLES")
	case last.Is("FOR"):
		return keywords("VALID_TIME", "RECORD_TIME")
	case last.Is("AT") && slices.ContainsFunc(tokens, func(t sqltoken.Token) bool { return t.Is("KNEW") }):
		return keywords("SEQ")
	case last.Is(".") || word == "":
		return columnsIn(before + " " + after)
	}
	candidates := columnsIn(before + " " + after)
	if word == strings.ToUpper(word) {
		// In capitals it is a keyword, if it can be.
		if words := sqltoken.Keywords(); slices.ContainsFunc(words, func(k string) bool { return strings.HasPrefix(k, word) }) {
			return words
		}
	}
	candidates = append(candidates, keywords(sqltoken.Keywords()...)...)
	for _, name := range query.Functions() {
		if !slices.Contains(candidates, name) {
			candidates = append(candidates, name+"(")
		}
	}
	// A table function often follows a comma, as in FROM events, json_each(body).
	if tokens[len(tokens)-1].Is(",") && slices.ContainsFunc(tokens, func(t sqltoken.Token) bool { return t.Is("FROM") }) {
		candidates = append(candidates, tableCalls()...)
	}
	return candidates
}

// tableCalls returns each table function with its opening bracket.
func tableCalls() (calls []string) {
	for _, t := range query.TableFunctions() {
		calls = append(calls, t.Name+"(")
	}
	return calls
}

// columnsIn returns the columns of the tables that a statement names, or of all.
func columnsIn(statement string) (columns []string) {
	tokens, tables := slices.Collect(sqltoken.Tokens(statement)), described()
	named := slices.DeleteFunc(slices.Clone(tables), func(t query.Table) bool {
		return !slices.ContainsFunc(tokens, func(token sqltoken.Token) bool { return token.Is(t.Name) })
	})
	if len(named) == 0 {
		named = tables
	}
	for _, t := range named {
		for _, c := range t.Columns {
			columns = append(columns, c.Name)
		}
	}
	return columns
}
