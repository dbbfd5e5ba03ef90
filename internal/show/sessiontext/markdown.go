package sessiontext

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/conversation"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/secret"
)

// markdownWidth is where prose is wrapped, since a fenced block doesn't wrap itself.
const markdownWidth = 100

// Markdown writes a conversation for pasting, and returns the event to go on from, or 0. All that
// was stored is in code spans and fenced blocks, where it can't be a link, an image, HTML or a mention.
// Secrets are masked.
func Markdown(w io.Writer, c *conversation.Conversation) (next uint64, err error) {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "# %s\n\n", span(cmp.Or(c.Session.Title, c.Session.ID)))
	for _, fact := range facts(&c.Session) {
		fmt.Fprintf(out, "- %s\n", span(fact))
	}
	for _, problem := range problemLines(&c.Session) {
		fmt.Fprintf(out, "- **Needs a look:** %s\n", span(problem))
	}
	next, err = c.Each(func(item *conversation.Item) error {
		_, err := out.WriteString("\n" + strings.Join(blocks(item), "\n\n") + "\n")
		return err
	})
	return next, cmp.Or(err, out.Flush())
}

func blocks(item *conversation.Item) (all []string) {
	where := fmt.Sprint("seq ", item.Seq)
	if item.Inherited {
		where += ", inherited"
	}
	name := strings.ToUpper(string(item.Kind[:1])) + string(item.Kind[1:])
	label := fmt.Sprintf("**%s** (%s)", name, where)
	switch item.Kind {
	case conversation.Prompt, conversation.Brief, conversation.Wake:
		all = []string{fmt.Sprintf("## %s (%s, %s)", name, where, item.Time.Format(time.DateTime)), fence("text", textOf(item), markdownWidth)}
	case conversation.Call, conversation.Result:
		all = callBlocks(item, label)
	case conversation.Compaction, conversation.Rewind, conversation.Fork:
		all = []string{label + " " + span(textOf(item))}
	case conversation.Subagent:
		sub := item.Subagent
		all = []string{joined(" · ", label+" "+span(sub.ID), span(sub.Title), counts(sub), problemCounts(sub))}
	case conversation.Reply, conversation.Thinking, conversation.System, conversation.Summary:
		all = []string{label, fence("text", textOf(item), markdownWidth)}
	}
	for _, claim := range item.Claims {
		quote := fmt.Sprintf("> **Claim, %s:** %s", claim.Verdict, span(claim.Text))
		for _, line := range grounds(claim) {
			quote += "\n> - " + span(line)
		}
		all = append(all, quote)
	}
	return all
}

func callBlocks(item *conversation.Item, label string) []string {
	call := item.Call
	tool, target := callTitle(item)
	title := joined(" ", strings.TrimPrefix(tool, "result of "), target)
	all := []string{joined(" · ", label+" "+span(title), ending(call))}
	if strings.Contains(target, "\n") {
		all = []string{joined(" · ", label, ending(call)), fence("text", title, 0)}
	}
	if call.Input != "" && !call.Shell && call.Reads == nil {
		all = append(all, fence("json", call.Input, 0))
	}
	for _, edit := range call.Edits {
		all = append(all, span(editLine(edit)))
		if edit.Diff != "" {
			all = append(all, fence("diff", edit.Diff, 0))
		}
	}
	if call.Output != "" {
		all = append(all, fence("text", call.Output, 0))
	}
	for _, check := range call.Checks {
		all = append(all, "> **Check:** "+span(checkLine(check)))
	}
	return all
}

// backticks returns a run of at least some length, which is longer than any in a text.
func backticks(text string, least int) string {
	run := 0
	for _, c := range []byte(text) {
		run++
		if c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// span returns a text as inline code.
func span(text string) string {
	text = render.Safe(strings.TrimSpace(secret.Mask(text)))
	if text == "" {
		return ""
	}
	ticks := backticks(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func fence(language, text string, width int) string {
	var body strings.Builder
	for _, line := range safeLines(secret.Mask(text)) {
		body.WriteString(strings.Join(wrap(line, width), "\n") + "\n")
	}
	ticks := backticks(body.String(), 3)
	return ticks + language + "\n" + body.String() + ticks
}
