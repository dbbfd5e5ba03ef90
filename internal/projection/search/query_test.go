package search

import (
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// marked returns the snippet with its matches in brackets, or "" if the text doesn't match.
func marked(t *testing.T, query string, syntax Syntax, text string) (snippet string) {
	t.Helper()
	q, err := Parse(query, syntax)
	if err != nil {
		t.Fatal(err)
	}
	matches := (&matcher{Query: q}).match([]byte(text))
	if matches == nil {
		return ""
	}
	for _, piece := range snippetOf([]byte(text), matches) {
		if piece.IsMatch {
			piece.Text = "[" + piece.Text + "]"
		}
		snippet += piece.Text
	}
	return snippet
}

func TestWords(t *testing.T) {
	for _, c := range []struct{ query, text, want string }{
		{"upload RETRY", "Retry the\n\tUpload\n", "[Retry] the [Upload]"},
		{"upload retry", "Retry the download", ""},
		{"load", "upload loads", ""},
		{"upl*", "an Upload, a couple", "an [Upload], a couple"},
		{"u*", "an Upload", "an [Upload]"},
		{`"retry the upload"`, "Retry, the\nupload", "[Retry, the upload]"},
		{`"retry the upload"`, "retry not the upload", ""},
		{`"ret* the upl"*`, "retry the upload", "[retry the upload]"},
		{`"left open`, "left, open", "[left, open]"},
		{"retry", "parseRetryAfter max_retry_count", "parse[Retry]After max_[retry]_count"},
		{"parseretryafter", "parseRetryAfter", "[parseRetryAfter]"},
		{"parseRetryAfter", "PARSERETRYAFTER", "[PARSERETRYAFTER]"},
		{"retryAfter", "parseRetryAfter", "parse[RetryAfter]"},
		{"retryAf*", "parseRetryAfter", "parse[RetryAfter]"},
		{"http", "parseHTTPHeader", "parse[HTTP]Header"},
		{"sha", "sha256", ""},
		{"retry_count", "MAX_RETRY_COUNT", "MAX_[RETRY_COUNT]"},
		{"retry_count", "retry count", ""},
		{"(up.go)", "src/up.go:3", "src/[up.go]:3"},
		{"ÉCOLE οδός", "école ΟΔΌΣ", "[école] [ΟΔΌΣ]"},
		{"失败", "上传失败了", "上传[失败]了"},
		{"失败", "失去，打败", ""},
		{"サーバー api", "APIサーバーが", "[API][サーバー]が"},
		{"warning", "⚠️warning", "⚠️[warning]"},
		{"a b", "a " + strings.Repeat("filler ", 40) + "b a", "…filler filler filler filler filler [b] [a]"},
	} {
		if got := marked(t, c.query, Words, c.text); got != c.want {
			t.Errorf("%s in %q gives %q, want %q", c.query, c.text, got, c.want)
		}
	}
}

func TestScans(t *testing.T) {
	for _, c := range []struct {
		syntax            Syntax
		query, text, want string
	}{
		{Fixed, `f="x.`, `href="x.y"`, `hre[f="x.]y"`},
		{Fixed, "Retry", "retry", ""},
		{Regex, `^b\d+$`, "a\nb12\nc\n", "a [b12] c"},
		{Regex, `\n$`, "a\n", "a"},
		{Regex, `x+`, strings.Repeat("x", 999), "[" + strings.Repeat("x", snippetRest-16) + "]…"},
	} {
		if got := marked(t, c.query, c.syntax, c.text); got != c.want {
			t.Errorf("%s in %q gives %q, want %q", c.query, c.text, got, c.want)
		}
	}
}

func TestBadQueries(t *testing.T) {
	for _, c := range []struct {
		syntax      Syntax
		query, want string
	}{
		{Fixed, "", "nothing to search"},
		{Words, `"" -> *`, "no letter or digit"},
		{Words, "a\xff", "UTF-8"},
		{Words, strings.Repeat("a ", maxQuery), "limited"},
		{Regex, "(a", "missing closing )"},
	} {
		if _, err := Parse(c.query, c.syntax); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.20q gives %v, want %q", c.query, err, c.want)
		}
	}
}

func TestWhichTextIsSearched(t *testing.T) {
	for _, c := range []struct{ kind, body, want string }{
		{"tool.call", `{"call_id":"c","input":{"edits":[{"new":"a\n\u00e9"}],"n":1},"source":"f:1"}`, "a\né\n"},
		{"tool.result", `{"call_id":"c","output":"\u001b[1;31merror\u001b[0m"}`, "error\n"},
		{"usage", `{"text":"a"}`, ""},
		{"own.kind", `{"text":"a","more":"b"}`, "a\n"},
	} {
		if got := appendText(nil, c.kind, rawjson.Value(c.body)); string(got) != c.want {
			t.Errorf("%s gives %q, want %q", c.body, got, c.want)
		}
	}
}
