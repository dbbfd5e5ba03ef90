package syntax

import (
	"errors"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/ansdb/ansdb/internal/text/sqltoken"
)

// The limits of a query. participle has none, and a stack overflow can't be
// recovered, so they are checked before it runs.
const (
	MaxBytes   = 1 << 20
	MaxNesting = 200
	MaxTables  = 64
	maxTerms   = 500
	// maxChain bounds the tree that a run of operators makes, as in 1+1+1+….
	maxChain = 1000
	// endOfText is an offset after every token's.
	endOfText = MaxBytes + 1
)

var parser = sync.OnceValue(func() *participle.Parser[statement] {
	return participle.MustBuild[statement](participle.Lexer(tokenTypes{}), participle.CaseInsensitive("Word", "Keyword"), participle.UseLookahead(0))
})

// Parse reads one statement. Its errors are of type *Error.
func Parse(text string) (*Statement, error) {
	if len(text) > MaxBytes {
		return nil, Errorf(0, "the query is %d bytes, over the limit of 1 MiB", len(text))
	} else if !utf8.ValidString(text) {
		return nil, Errorf(0, "the query is not valid UTF-8")
	}
	tokens := tokensOf(text)
	if err := screen(tokens); err != nil {
		return nil, err
	}
	tree, stop := parse(tokens)
	if tree == nil {
		return nil, explain(tokens, stop)
	}
	l := lowering{text: text, tokens: tokens}
	if s := l.statement(tree); l.err == nil {
		return s, nil
	}
	return nil, l.err
}

// parse returns the tree, or nil and the offset of the first token that can't go on.
func parse(tokens []sqltoken.Token) (tree *statement, stop int) {
	stream, err := lexer.Upgrade(&tokenStream{tokens, endOfText})
	if err == nil {
		tree, err = parser().ParseFromLexer(stream)
	}
	if failure, ok := errors.AsType[participle.Error](err); ok {
		return nil, failure.Position().Offset
	} else if err != nil {
		return nil, 0
	}
	return tree, endOfText
}

// tokenTypes tells participle about sqltoken's types.
type tokenTypes struct{}

func typeOf(t sqltoken.Type) lexer.TokenType { return lexer.EOF - 1 - lexer.TokenType(t) }

func (tokenTypes) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Word": typeOf(sqltoken.Word), "Keyword": typeOf(sqltoken.Keyword), "Quoted": typeOf(sqltoken.Quoted),
		"String": typeOf(sqltoken.String), "Number": typeOf(sqltoken.Number), "Param": typeOf(sqltoken.Param), "Symbol": typeOf(sqltoken.Symbol),
	}
}

func (tokenTypes) Lex(_ string, r io.Reader) (lexer.Lexer, error) {
	var text strings.Builder
	_, err := io.Copy(&text, r)
	return &tokenStream{tokensOf(text.String()), text.Len()}, err
}

type tokenStream struct {
	tokens []sqltoken.Token
	end    int
}

func (s *tokenStream) Next() (lexer.Token, error) {
	if len(s.tokens) == 0 {
		return lexer.EOFToken(lexer.Position{Offset: s.end}), nil
	}
	t := s.tokens[0]
	s.tokens = s.tokens[1:]
	if isPlaced(t) {
		t.Text += ":"
	}
	// A string keeps its quotes, so it never matches a keyword.
	return lexer.Token{Type: typeOf(t.Type), Value: t.Text, Pos: lexer.Position{Offset: t.Offset}}, nil
}
