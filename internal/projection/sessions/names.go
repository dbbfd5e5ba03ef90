package sessions

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/secret"
)

// maxTitle is the most characters that a title has.
const maxTitle = 200

// asTitle returns the start of a text, on one line.
func asTitle(text string) string {
	var title []rune
	for word := range strings.FieldsSeq(text) {
		title = append(title, []rune(" "+word[:min(len(word), utf8.UTFMax*(maxTitle+1))])...)
		if len(title) > 1+maxTitle {
			return secret.Cut(string(title[1:]), len(string(title[1:maxTitle]))) + "…"
		}
	}
	return strings.TrimPrefix(string(title), " ")
}

// saysNothing matches a prompt that doesn't tell what a session is about: a bare slash command,
// a greeting, or a harness's note in brackets.
var saysNothing = regexp.MustCompile(`(?i)^(|/[\w:-]+|(hi|hey|hello|continue|warmup)\W*|\[[^\]]*\])$`)

// preamble matches what many prompts start with: tags, a heading's marks, and the words with
// which Claude Code hands a plan to a new session.
var preamble = regexp.MustCompile(`^(<[\w-]+>\s*|#+ +|Implement the following plan:\s*)+`)

func promptTitle(prompt rawjson.Value) string {
	text := strings.TrimSpace(prompt.Get("text").Text())
	return asTitle(text[len(preamble.FindString(text)):])
}

// title returns the source's latest title, or else the first prompt that says something.
func (s *Session) title(r *trail.Reader) (string, error) {
	if s.sourceTitle != "" {
		return s.sourceTitle, nil
	}
	first := ""
	for _, seq := range append(s.openings[:], s.inheritedOpening) {
		if seq == 0 {
			continue
		}
		body, err := r.Body(seq)
		title := promptTitle(body)
		if err != nil || !saysNothing.MatchString(title) {
			return title, err
		}
		first = cmp.Or(first, title)
	}
	return first, nil
}

// worktree matches the end of the path of a git worktree that is kept inside its repository,
// or beside it in NAME.worktrees.
var worktree = regexp.MustCompile(`/?\.(claude/)?worktrees/.*`)

// projectOf returns a folder's last name. A worktree counts as its repository.
func projectOf(folder string) string {
	if folder == "" {
		return ""
	}
	return path.Base(worktree.ReplaceAllString(files.Clean(folder), "/"))
}

const (
	// shortestID is how many bytes of each part of a name an id has at least, so that it is
	// likely to stay unique as sessions are added.
	shortestID = 8
	// A part no longer than wholeID is likely to be a word, and is not cut.
	wholeID = 12
)

// shortID returns a short start of each part of a session's name, which fits none of the others.
func shortID(name string, others []string) string {
	parts := strings.Split(name, "/")
	short := make([]string, len(parts))
	before := ""
	for i, part := range parts {
		length := shortestID
		if len(part) <= wholeID {
			length = len(part)
		}
		for _, other := range others {
			rest, isSibling := strings.CutPrefix(other, before)
			if sibling, _, _ := strings.Cut(rest, "/"); isSibling && sibling != part {
				length = max(length, commonLength(part, sibling)+1)
			}
		}
		if length > len(part) {
			// Only the exact name wins over a longer one.
			return name
		}
		for length < len(part) && !utf8.RuneStart(part[length]) {
			length++
		}
		short[i], before = part[:length], before+part+"/"
	}
	return strings.Join(short, "/")
}

func commonLength(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
