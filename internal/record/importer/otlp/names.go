package otlp

// These tables have the attributes' names in each convention. The first that a record has counts.
// The names that only one agent uses are in that agent's file.

var (
	sessionNames = []string{"gen_ai.conversation.id", "session.id", "conversation.id"}
	modelNames   = []string{"gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "ai.model.id", "model"}
	costNames    = []string{"cost_usd", "gen_ai.usage.cost", "gen_ai.usage.total_cost", "llm.cost.total", "operation.cost"}

	spanKindNames = []string{"openinference.span.kind", "traceloop.span.kind"}
	toolNames     = []string{"gen_ai.tool.name", "tool.name", "traceloop.entity.name", "ai.toolCall.name", "tool_name"}
	callIDNames   = []string{"gen_ai.tool.call.id", "tool_call.id", "tool.id", "gen_ai.tool.call_id", "ai.toolCall.id", "tool_use_id"}
	argumentNames = []string{
		"gen_ai.tool.call.arguments", "gen_ai.tool.arguments", "gcp.vertex.agent.tool_call_args", "tool_arguments",
		"input.value", "traceloop.entity.input", "tool.parameters", "ai.toolCall.args",
	}
	resultNames = []string{
		"gen_ai.tool.call.result", "gen_ai.tool.result", "gcp.vertex.agent.tool_response", "tool_response",
		"output.value", "traceloop.entity.output", "ai.toolCall.result",
	}
	exitCodeNames = []string{"process.exit.code", "process.exit_code"}

	// redactions are what agents put in place of content that they were not told to record.
	redactions = []string{"<REDACTED>", "[REDACTED]"}
)

// messageNames has the names of a list of messages: as one attribute, and as the prefixes of
// an attribute for each field of each message.
type messageNames struct{ whole, prefixes []string }

var (
	inputNames  = messageNames{[]string{"gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages"}, []string{"gen_ai.prompt.", "llm.input_messages."}}
	outputNames = messageNames{[]string{"gen_ai.output.messages", "gen_ai.completion"}, []string{"gen_ai.completion.", "llm.output_messages."}}
	// replyNames have a reply as bare text.
	replyNames = []string{"ai.response.text", "response.model_output"}
	// contentEvents are the events of a span whose attributes stand for the span's own.
	contentEvents = []string{detailsEvent, "gen_ai.content.prompt", "gen_ai.content.completion"}
)

// These are events of the conventions, on a span or as log records.
const (
	detailsEvent = "gen_ai.client.inference.operation.details"
	choiceEvent  = "gen_ai.choice"
)

// messageEvents gives the role of each event that is one message of a request.
var messageEvents = map[string]string{
	"gen_ai.system.message": "system", "gen_ai.user.message": "user", "gen_ai.assistant.message": "assistant", "gen_ai.tool.message": "tool",
}

// tokenNames has the names of a response's figures, in one way of counting them.
type tokenNames struct {
	input, output, cacheRead, cacheWrite []string
	// thoughts is reasoning that output leaves out.
	thoughts []string
	// cacheApart says that input leaves out what was read from the cache or written to it.
	cacheApart bool
}

var tokenConventions = []tokenNames{
	{
		input:  []string{"gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt", "ai.usage.inputTokens", "ai.usage.promptTokens"},
		output: []string{"gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion", "ai.usage.outputTokens", "ai.usage.completionTokens"},
		cacheRead: []string{
			"gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens", "gen_ai.usage.input_tokens.cached",
			"llm.token_count.prompt_details.cache_read", "gen_ai.usage.cached_input_tokens", "gen_ai.usage.cache_read_tokens",
			"gen_ai.usage.cached_tokens", "gen_ai.usage.details.cache_read_tokens", "ai.usage.cachedInputTokens", "cache_read_tokens",
		},
		cacheWrite: []string{
			"gen_ai.usage.cache_write.input_tokens", "gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_creation_input_tokens",
			"llm.token_count.prompt_details.cache_write", "gen_ai.usage.input_tokens.cache_write", "gen_ai.usage.cache_write_input_tokens",
			"gen_ai.usage.cache_write_tokens", "gen_ai.usage.details.cache_write_tokens", "cache_creation_tokens",
		},
	},
	claudeTokens,
	{ // Codex and Gemini CLI
		input: []string{"input_token_count"}, output: []string{"output_token_count"}, thoughts: []string{"thoughts_token_count"},
		cacheRead: []string{"cached_token_count", "cached_content_token_count"}, cacheWrite: []string{"cache_write_token_count"},
	},
}

var claudeTokens = tokenNames{
	input: []string{"input_tokens"}, output: []string{"output_tokens"},
	cacheRead: []string{"cache_read_tokens"}, cacheWrite: []string{"cache_creation_tokens"}, cacheApart: true,
}

// repetition is how an attribute comes again in a session's later records.
type repetition uint8

const (
	// repeatedWhole is a value such as a system prompt.
	repeatedWhole repetition = iota + 1
	// repeatedInParts is a value such as a history, which grows.
	repeatedInParts
)

// repeatedNames lists the attributes that are stored once in a session. A name that ends
// with a dot stands for all that go on with a number.
var repeatedNames = map[string]repetition{
	"gen_ai.system_instructions": repeatedWhole, "gen_ai.tool.definitions": repeatedWhole, "gen_ai.tool.description": repeatedWhole,
	"gen_ai.agent.description": repeatedWhole, "tool.description": repeatedWhole, "tool.json_schema": repeatedWhole,
	"ai.prompt.tools": repeatedWhole, "llm.invocation_parameters": repeatedWhole, "model_request_parameters": repeatedWhole,
	"llm.tools.": repeatedWhole, "llm.request.functions.": repeatedWhole, "llm.input_messages.": repeatedWhole, "gen_ai.prompt.": repeatedWhole,

	"gen_ai.input.messages": repeatedInParts, "gen_ai.output.messages": repeatedInParts, "gen_ai.prompt": repeatedInParts,
	"ai.prompt.messages": repeatedInParts, "ai.prompt": repeatedInParts, "input.value": repeatedInParts, "traceloop.entity.input": repeatedInParts,
	"gcp.vertex.agent.llm_request": repeatedInParts, "pydantic_ai.all_messages": repeatedInParts,
	// These are Gemini CLI's and Claude Code's.
	"request_text": repeatedInParts, "body": repeatedInParts,
}
