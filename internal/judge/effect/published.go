package effect

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Place is where an agent says something.
type Place string

// The places.
const (
	InMessage     Place = "message"
	InCommit      Place = "commit"
	InPullRequest Place = "pull request"
)

// Text is what an agent wrote in a place.
type Text struct {
	Place Place
	Text  string
}

// MayPublish rules out, without parsing it, nearly every call's body that [Published] has nothing for.
func MayPublish(body []byte) bool {
	return slices.ContainsFunc([]string{" commit", "gh pr ", "glab mr ", "pull_request"}, func(words string) bool { return bytes.Contains(body, []byte(words)) })
}

// Published returns the commit messages and the texts of pull requests that a call writes.
func Published(call outcome.Call, input rawjson.Value) (texts []Text) {
	if strings.HasSuffix(call.Tool, "create_pull_request") || strings.HasSuffix(call.Tool, "update_pull_request") {
		return []Text{{InPullRequest, input.Get("body").Text()}}
	}
	commands := call.Commands()
	for _, c := range commands {
		switch {
		case c.Is("git") && c.Verb() == "commit":
			texts = append(texts, Text{InCommit, textOf(c, "-m -am -sm -qm --message", "-F --file", commands)})
		case c.Is("gh glab") && shell.OneOf(c.Verb(), "pr mr") && c.Has("create edit"):
			texts = append(texts, Text{InPullRequest, textOf(c, "-b --body -d --description", "-F --body-file", commands)})
		}
	}
	return texts
}

// textOf returns a text that is given in flags, or in a file that the same line has written.
func textOf(c shell.Command, textFlags, fileFlags string, commands []shell.Command) string {
	files := c.Values(fileFlags)
	if files == nil {
		return strings.Join(c.Values(textFlags), "\n\n")
	}
	for _, writer := range commands {
		if slices.ContainsFunc(writer.Writes, func(w shell.Write) bool { return w.Path == files[0] }) {
			return cmp.Or(c.Input, writer.Input)
		}
	}
	return c.Input
}
