package scripted

// messagesEvents is a reply in Anthropic's Messages API. As there, the first event has a
// provisional count of the output, and the true one comes at the end.
func messagesEvents(r reply) []object {
	block := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": r.Text}
	stop := "end_turn"
	if r.Tool != "" {
		block = object{"type": "tool_use", "id": r.id("toolu"), "name": r.Tool, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": JSON(r.Input)}
		stop = "tool_use"
	}
	usage := object{
		"input_tokens":                r.tokens.Input,
		"cache_read_input_tokens":     r.tokens.CacheRead,
		"cache_creation_input_tokens": r.tokens.CacheWrite,
		"output_tokens":               1,
	}
	message := object{"id": r.id("msg"), "type": "message", "role": "assistant", "model": r.model, "content": []object{}, "usage": usage}
	return []object{
		{"type": "message_start", "message": message},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": r.tokens.Output}},
		{"type": "message_stop"},
	}
}

// responsesEvents is a reply in OpenAI's Responses API, whose input includes what was cached.
func responsesEvents(r reply) []object {
	item := responsesItem(r)
	input := r.tokens.Input + r.tokens.CacheRead
	usage := object{
		"input_tokens":          input,
		"input_tokens_details":  object{"cached_tokens": r.tokens.CacheRead},
		"output_tokens":         r.tokens.Output,
		"output_tokens_details": object{"reasoning_tokens": r.tokens.Reasoning},
		"total_tokens":          input + r.tokens.Output,
	}
	return []object{
		{"type": "response.created", "response": object{"id": r.id("resp"), "model": r.model, "status": "in_progress"}},
		{"type": "response.output_item.done", "output_index": 0, "item": item},
		{"type": "response.completed", "response": object{"id": r.id("resp"), "model": r.model, "status": "completed", "output": []object{item}, "usage": usage}},
	}
}

func responsesItem(r reply) object {
	text, custom := r.Input.(string)
	switch {
	case r.Tool == "":
		return object{"type": "message", "id": r.id("msg"), "role": "assistant", "content": []object{{"type": "output_text", "text": r.Text}}}
	case custom:
		return object{"type": "custom_tool_call", "id": r.id("ctc"), "call_id": r.id("call"), "name": r.Tool, "input": text}
	default:
		return object{"type": "function_call", "id": r.id("fc"), "call_id": r.id("call"), "name": r.Tool, "arguments": JSON(r.Input)}
	}
}

// geminiEvents is a reply in the Gemini API, whose input includes what was cached, and
// whose output leaves out reasoning.
func geminiEvents(r reply) []object {
	part := object{"text": r.Text}
	if r.Tool != "" {
		part = object{"functionCall": object{"name": r.Tool, "args": r.Input}}
	}
	input := r.tokens.Input + r.tokens.CacheRead
	return []object{{
		"responseId": r.id("resp"),
		"candidates": []object{{"index": 0, "content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount":        input,
			"cachedContentTokenCount": r.tokens.CacheRead,
			"candidatesTokenCount":    r.tokens.Output - r.tokens.Reasoning,
			"thoughtsTokenCount":      r.tokens.Reasoning,
			"totalTokenCount":         input + r.tokens.Output,
		},
	}}
}
