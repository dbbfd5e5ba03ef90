package organism

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// parseCompletion reads the body of a chat completion.
func parseCompletion(text []byte, model string) (reply Reply, err error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return reply, errors.New("the reply has no body")
	}
	body, err := rawjson.Clean(text, rawjson.MaxDepth)
	if err != nil {
		return reply, errors.New("the reply is not JSON")
	}
	reply.Usage.Model = cmp.Or(body.Get("model").Text(), model)
	reply.Usage.InputTokens, _ = body.Get("usage").Get("prompt_tokens").Int()
	reply.Usage.OutputTokens, _ = body.Get("usage").Get("completion_tokens").Int()
	if total, _ := body.Get("usage").Get("total_tokens").Int(); total > reply.Usage.tokens() {
		// Some servers count reasoning only in the total.
		reply.Usage.OutputTokens = total - reply.Usage.InputTokens
	}
	for _, choice := range body.Get("choices").Elements() {
		message := choice.Get("message")
		content := message.Get("content")
		if message.Kind() != rawjson.Object || content.Given() && content.Kind() != rawjson.String && content.Kind() != rawjson.Array {
			return reply, errors.New("the reply's first choice is not a message with text")
		}
		reply.Text = content.Text()
		refusal := message.Get("refusal").Text()
		for _, part := range content.Elements() {
			reply.Text += part.Get("text").Text()
			refusal += part.Get("refusal").Text()
		}
		return reply, checkAnswer(reply.Text, refusal, choice.Get("finish_reason").Text())
	}
	return reply, errors.New("the reply has no choices" + complaint(text))
}

// checkAnswer says why a choice is no whole answer.
func checkAnswer(text, refusal, finishReason string) error {
	empty := strings.TrimSpace(text) == ""
	switch {
	case refusal != "":
		return errors.New("the model refused: " + refusal)
	case finishReason == "length" && empty:
		return errors.New("the answer was cut off at its length limit before any text, as when reasoning takes all the tokens: raise max_tokens")
	case finishReason == "length":
		return errors.New("the answer was cut off at its length limit: raise max_tokens")
	case finishReason == "content_filter":
		return errors.New("the answer was cut off by the server's content filter")
	case empty:
		return ErrEmptyReply
	}
	return nil
}

func statusError(code int, body []byte) error {
	status := strings.TrimSpace(fmt.Sprint(code, " ", http.StatusText(code)))
	if code/100 == 3 {
		return fmt.Errorf("%s: redirects are not followed, so give the final base URL", status)
	}
	return errors.New(status + complaint(body))
}

// complaint returns a colon and the server's own message, or "". Only a decoded
// string is shown, since in other text an escape could hide the key from blanking.
func complaint(text []byte) string {
	body, err := rawjson.Clean(text, rawjson.MaxDepth)
	if err != nil {
		return ""
	}
	message := cmp.Or(body.Get("error").Get("message").Text(), body.Get("error").Text(), body.Get("message").Text(), body.Get("detail").Text())
	if message == "" {
		return ""
	}
	return ": " + message
}
