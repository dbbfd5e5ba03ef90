package adapter

import (
	"cmp"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/record/importer/gemini"
	"github.com/ansdb/ansdb/internal/spool"
	"github.com/ansdb/ansdb/projections/kind"
)

var geminiCLI = dialect{
	name: "gemini", read: readGemini, reply: replyWithoutAsking,
	takesContext: []string{SessionStart, UserPromptSubmit, PostToolUse, PostToolUseFailure},
}

var geminiEvents = map[string]string{"BeforeAgent": UserPromptSubmit, "AfterAgent": Stop, "BeforeTool": PreToolUse, "AfterTool": PostToolUse}

// geminiNoAnswer stands in for the answer of a turn that had none.
const geminiNoAnswer = "[no response text]"

func readGemini(p *Payload) {
	raw := p.raw
	p.Event = cmp.Or(geminiEvents[p.Event], p.Event)
	p.occasion = raw.Get("timestamp").Display()
	c := call{tool: p.Tool, input: p.Input, isUnlogged: true}
	switch p.Event {
	case UserPromptSubmit:
		p.say(gemini.HookPrompt(raw.Get("prompt").Text()))
	case Stop:
		if raw.Get("prompt_response").Text() != geminiNoAnswer {
			p.say(format.Said{Kind: kind.Message, Text: raw.Get("prompt_response")})
		}
		p.saidMarks = []string{spool.WholeTurn}
		if p.SentBack {
			p.saidMarks = append(p.saidMarks, spool.SentBack)
		}
	case PostToolUse:
		c.result = new(gemini.HookResult(c.acts(), raw.Get("tool_response")))
		if raw.Get("tool_response").Get("error").Given() {
			p.Event = PostToolUseFailure
		}
		fallthrough
	case PreToolUse:
		p.calls = []call{c}
	case "PreCompress":
		// It comes before every request, whether or not anything is then compressed.
		p.isNoise = raw.Get("trigger").Text() != "manual"
		if !p.isNoise {
			p.Event = PreCompact
		}
	}
}
