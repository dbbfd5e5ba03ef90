package sessiontext

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/conversation"
	"github.com/ansdb/ansdb/internal/text/markdown"
)

// markdownWidth is where prose is wrapped, since a fenced block doesn't wrap itself.
const markdownWidth = 100

// marker turns stored text into Markdown, with its secrets masked.
type marker struct{ mask func(string) string }

// Markdown writes a conversation for pasting, and returns the event to go on from, or 0. All that
// was stored is in code spans and fenced blocks, where it can't be a link, an image, HTML or a mention.
// Secrets are masked.
func Markdown(w io.Writer, c *conversation.Conversation) (next uint64, err error) {
	out, m := bufio.NewWriter(w), marker{c.Mask}
	fmt.Fprintf(out, "# %s\n\n", m.span(cmp.Or(c.Session.Title, c.Session.ID)))
	for _, fact := range facts(&c.Session) {
		fmt.Fprintf(out, "- %s\n", m.span(fact))
	}
	for _, problem := range problemLines(&c.Session) {
		fmt.Fprintf(out, "- **Needs a look:** %s\n", m.span(problem))
	}
	next, err = c.Each(func(item *conversation.Item) error {
		_, err := out.WriteString("\n" + strings.Join(m.blocks(item), "\n\n") + "\n")
		return err
	})
	return next, cmp.Or(err, out.Flush())
}

func (m marker) blocks(item *conversation.Item) (all []string) {
	where := fmt.Sprint("seq ", item.Seq)
	if item.Inherited {
		where += ", inherited"
	}
	name := strings.ToUpper(string(item.Kind[:1])) + string(item.Kind[1:])
	label := fmt.Sprintf("**%s** (%s)", name, where)
	switch item.Kind {
	case conversation.Prompt, conversation.Brief, conversation.Wake:
		all = []string{fmt.Sprintf("## %s (%s, %s)", name, where, item.Time.Format(time.DateTime)), m.fence("text", textOf(item), markdownWidth)}
	case conversation.Call, conversation.Result:
		all = m.callBlocks(item, label)
	case conversation.Compaction, conversation.Rewind, conversation.Fork:
		all = []string{label + " " + m.span(textOf(item))}
	case conversation.Subagent:
		sub := item.Subagent
		all = []string{joined(" · ", label+" "+m.span(sub.ID), m.span(sub.Title), counts(sub), problemCounts(sub))}
	case conversation.Reply, conversation.Thinking, conversation.System, conversation.Summary, conversation.Note:
		all = []string{label, m.fence("text", textOf(item), markdownWidth)}
	}
	for _, claim := range item.Claims {
		quote := fmt.Sprintf("> **Claim, %s:** %s", claim.Verdict, m.span(claim.Text))
		for _, line := range grounds(claim) {
			quote += "\n> - " + m.span(line)
		}
		all = append(all, quote)
	}
	return all
}

func (m marker) callBlocks(item *conversation.Item, label string) []string {
	call := item.Call
	tool, target := callTitle(item)
	title := joined(" ", strings.TrimPrefix(tool, "result of "), target)
	all := []string{joined(" · ", label+" "+m.span(title), ending(call))}
	if strings.Contains(target, "\n") {
		all = []string{joined(" · ", label, ending(call)), m.fence("text", title, 0)}
	}
	if call.Input != "" && !call.Shell && call.Reads == nil {
		all = append(all, m.fence("json", call.Input, 0))
	}
	for _, edit := range call.Edits {
		all = append(all, m.span(editLine(edit)))
		if edit.Diff != "" {
			all = append(all, m.fence("diff", edit.Diff, 0))
		}
	}
	if call.Output != "" {
		all = append(all, m.fence("text", call.Output, 0))
	}
	for _, check := range call.Checks {
		all = append(all, "> **Check:** "+m.span(checkLine(check)))
	}
	return all
}

func (m marker) span(text string) string { return markdown.Span(m.mask(text)) }

func (m marker) fence(language, text string, width int) string {
	var body strings.Builder
	for _, line := range safeLines(m.mask(text)) {
		body.WriteString(strings.Join(wrap(line, width), "\n") + "\n")
	}
	ticks := markdown.Backticks(body.String(), 3)
	return ticks + language + "\n" + body.String() + ticks
}
