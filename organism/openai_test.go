package organism_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ansdb/ansdb/organism"
)

const key = "made-up/key"

func answers(code int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(code)
		fmt.Fprint(w, body)
	}
}

func TestOpenAI(t *testing.T) {
	t.Setenv("TEST_KEY", key)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	good := answers(200, `{"choices":[{"message":{"content":"hi `+key+`"}}],"usage":{"prompt_tokens":2,"completion_tokens":1}}`)
	hang := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	type script = []http.HandlerFunc
	for want, replies := range map[string]script{
		"{hi [key] {m 2 1}} <nil>":       {good},
		"hi [key]":                       {answers(429, "", "Retry-After", "0"), good},
		"503 Service Unavailable: busy":  {answers(500, ""), answers(503, `{"error":"busy"}`)},
		"left alone":                     {answers(429, "", "Retry-After", "3600")},
		"401 Unauthorized: not my [key]": {answers(401, `{"error":{"message":"not my made-up\/key"}}`)},
		"redirects are not followed":     {answers(307, "", "Location", elsewhere.URL)},
		"timed out":                      {hang, hang},
		"no body":                        {answers(200, "")},
		"no text":                        {answers(200, `{"choices":[{"message":{"content":null}}]}`)},
		"refused: not [key]":             {answers(200, `{"choices":[{"message":{"content":null,"refusal":"not `+key+`"}}]}`)},
		"refused: in a part":             {answers(200, `{"choices":[{"message":{"content":[{"type":"refusal","refusal":"in a part"}]}}]}`)},
		"length limit before any text":   {answers(200, `{"choices":[{"message":{"content":""},"finish_reason":"length"}]}`)},
		"length limit: raise":            {answers(200, `{"choices":[{"message":{"content":"half"},"finish_reason":"length"}]}`)},
		"content filter":                 {answers(200, `{"choices":[{"message":{"content":null},"finish_reason":"content_filter"}]}`)},
		"no choices":                     {answers(200, `{"choices":[]}`)},
		"not JSON":                       {answers(200, `{"choices":[`)},
		"over the limit of 4 MiB":        {answers(200, strings.Repeat(" ", 5<<20))},
	} {
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer "+key || !strings.Contains(string(body), `"ping"`) {
				t.Errorf("the request is %s %s", r.URL, body)
			}
			replies[min(int(requests.Add(1)), len(replies))-1](w, r)
		}))
		e := organism.Endpoint{BaseURL: server.URL + "/v1/", Model: "m", APIKeyEnv: "TEST_KEY", MaxRequests: 2}
		if want == "timed out" {
			e.Timeout = 50 * time.Millisecond
		}
		nucleus := must(organism.NewOpenAI(e))
		got := fmt.Sprint(nucleus.Complete(t.Context(), organism.Prompt{User: "ping"}))
		server.Close()
		if !strings.Contains(got, want) || strings.Contains(fmt.Sprintf("%s %+v", got, nucleus), key) || e.Timeout == 0 && int(requests.Load()) != len(replies) {
			t.Errorf("got %s after %d requests, want %s", got, requests.Load(), want)
		}
	}
}

func TestASecretInTheWrongPlaceIsRefusedAndNotQuoted(t *testing.T) {
	for _, e := range []organism.Endpoint{
		{BaseURL: "http://me:secret@127.0.0.1/v1", Model: "m"}, {BaseURL: "::secret", Model: "m"}, {BaseURL: "http://127.0.0.1", Model: "m", APIKeyEnv: "sk-secret"},
	} {
		if _, err := organism.NewOpenAI(e); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: %v", e, err)
		}
	}
}

func TestRetryAfterOutlivesThePrompt(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		answers(503, "", "Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))(w, r)
	}))
	defer server.Close()
	nucleus := must(organism.NewOpenAI(organism.Endpoint{BaseURL: server.URL, Model: "m"}))
	for range 2 {
		if _, err := nucleus.Complete(t.Context(), organism.Prompt{}); err == nil || requests.Load() != 1 {
			t.Errorf("%v after %d requests", err, requests.Load())
		}
	}
}

func TestTheLimitGoesByTheNameThatTheServerTakes(t *testing.T) {
	for _, c := range []struct {
		takes, refuses, complaint string
		requests                  int64
	}{
		{"max_tokens", "max_completion_tokens", "max_completion_tokens: extra inputs are not permitted", 2},
		{"max_completion_tokens", "max_tokens", "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.", 3},
	} {
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			body, _ := io.ReadAll(r.Body)
			if strings.Contains(string(body), c.refuses) || !strings.Contains(string(body), `"`+c.takes+`":7`) {
				answers(400, `{"error":{"message":"`+c.complaint+`"}}`)(w, r)
				return
			}
			answers(200, `{"choices":[{"message":{"content":"hi"}}]}`)(w, r)
		}))
		nucleus := must(organism.NewOpenAI(organism.Endpoint{BaseURL: server.URL, Model: "m", MaxTokens: 7, MaxRequests: 1}))
		for range 2 {
			if reply, err := nucleus.Complete(t.Context(), organism.Prompt{}); err != nil || reply.Text != "hi" {
				t.Errorf("with %s: %+v, %v", c.takes, reply, err)
			}
		}
		server.Close()
		if requests.Load() != c.requests {
			t.Errorf("with %s, two prompts took %d requests, want %d", c.takes, requests.Load(), c.requests)
		}
	}
}
