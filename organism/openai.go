package organism

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

const (
	defaultTimeout  = 2 * time.Minute
	defaultRequests = 3
	maxReplyBytes   = 4 << 20
	firstBackoff    = 250 * time.Millisecond
	maxWait         = time.Minute
	// minSecret is the shortest key that is blanked in a model's text. Local servers
	// take a placeholder such as "x", and blanking that would mangle every answer.
	minSecret = 8

	// These are the two names of the limit on an answer's length.
	maxTokens           = "max_tokens"
	maxCompletionTokens = "max_completion_tokens"
)

// Endpoint is a server with OpenAI's chat completions API, such as Ollama or llama.cpp.
type Endpoint struct {
	// BaseURL is what comes before /chat/completions. It may not hold a user or a password.
	BaseURL string
	Model   string
	// APIKeyEnv names the environment variable that has the key, if one is needed.
	APIKeyEnv string
	// Timeout bounds each request, by default to two minutes.
	Timeout time.Duration
	// MaxRequests bounds the requests for one prompt, by default to 3.
	MaxRequests int
	// MaxTokens bounds the answer, unless it is 0.
	MaxTokens int
}

// NewOpenAI returns a nucleus that asks an endpoint. It is safe for concurrent use.
//
// It tries again after a time-out, a broken connection, or the status 408, 429 or
// 5xx. It sends nothing before a Retry-After has passed, and fails rather than wait
// more than a minute. A reply is at most 4 MiB. It follows no redirect, and blanks
// the key wherever the server echoes it.
//
// MaxTokens is sent as max_tokens, which all compatible servers know. If the server asks
// for max_completion_tokens, as it does for a reasoning model, that is sent instead.
// The refused request doesn't count towards MaxRequests.
func NewOpenAI(e Endpoint) (Nucleus, error) {
	// No error quotes the URL or the variable's name, where a key may have been pasted.
	base, err := url.Parse(e.BaseURL)
	switch {
	case err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "":
		return nil, errors.New("the base URL must be like http://127.0.0.1:11434/v1")
	case base.User != nil:
		return nil, errors.New("the base URL holds a user or a password: put the key in an environment variable")
	case strings.TrimSpace(e.Model) == "":
		return nil, errors.New("no model is named")
	case e.Timeout < 0 || e.MaxRequests < 0 || e.MaxTokens < 0:
		return nil, errors.New("a time-out or a limit is negative")
	}
	key, err := keyIn(e.APIKeyEnv)
	if err != nil {
		return nil, err
	}
	e.Timeout, e.MaxRequests = cmp.Or(e.Timeout, defaultTimeout), cmp.Or(e.MaxRequests, defaultRequests)
	address := base.JoinPath("chat", "completions").String()
	return &openAI{Endpoint: Endpoint{Model: e.Model, Timeout: e.Timeout, MaxRequests: e.MaxRequests, MaxTokens: e.MaxTokens}, host: base.Host,
		secrets: func() (string, string) { return address, key }}, nil
}

func keyIn(variable string) (string, error) {
	if variable == "" {
		return "", nil
	}
	name := "that is named for the key"
	if strings.Trim(variable, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == "" {
		name = variable
	}
	key := strings.TrimSpace(os.Getenv(variable))
	if key == "" {
		return "", fmt.Errorf("the environment variable %s is not set", name)
	} else if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("the environment variable %s has a character that no key has", name)
	}
	return key, nil
}

type openAI struct {
	Endpoint
	host string
	// secrets is a function so that printing the client shows neither.
	secrets func() (address, key string)
	// notBefore outlives a prompt, so that a stage's retry honours Retry-After too.
	notBefore atomic.Pointer[time.Time]
	// wantsCompletionTokens says that the server takes max_completion_tokens, and not max_tokens.
	wantsCompletionTokens atomic.Bool
}

// transient is a failure that another request may not have.
type transient struct{ error }

// wrongLimit is a refused request whose error names max_completion_tokens.
type wrongLimit struct{ error }

func (c *openAI) Complete(ctx context.Context, p Prompt) (Reply, error) {
	reply, err := c.complete(ctx, p)
	if _, key := c.secrets(); len(key) >= minSecret {
		reply.Text, reply.Usage.Model = c.blank(reply.Text), c.blank(reply.Usage.Model)
	}
	switch {
	case err == nil:
		return reply, nil
	case ctx.Err() != nil:
		return reply, context.Cause(ctx)
	case errors.Is(err, ErrEmptyReply):
		return reply, fmt.Errorf("%s: %w", c.host, ErrEmptyReply)
	}
	// Blanking comes before cutting, which could leave part of the key.
	return reply, fmt.Errorf("%s: %.300s", c.host, c.blank(err.Error()))
}

func (c *openAI) blank(text string) string {
	if _, key := c.secrets(); key != "" {
		return strings.ReplaceAll(text, key, "[key]")
	}
	return text
}

// complete tries max_tokens first, since a server that doesn't know the newer name may
// ignore it and answer with no limit.
func (c *openAI) complete(ctx context.Context, p Prompt) (Reply, error) {
	if !c.wantsCompletionTokens.Load() {
		reply, err := c.send(ctx, c.request(p, maxTokens))
		if _, refused := errors.AsType[wrongLimit](err); !refused || c.MaxTokens == 0 {
			return reply, err
		}
	}
	reply, err := c.send(ctx, c.request(p, maxCompletionTokens))
	_, refused := errors.AsType[wrongLimit](err)
	c.wantsCompletionTokens.Store(!refused)
	return reply, err
}

func (c *openAI) request(p Prompt, limitName string) []byte {
	message := func(role, content string) rawjson.Value {
		return rawjson.Builder{}.Text("role", role).Raw("content", rawjson.Quote(content)).Done()
	}
	request := rawjson.Builder{}.Text("model", c.Model).Raw("messages", rawjson.NewArray([]rawjson.Value{message("system", p.System), message("user", p.User)}))
	if c.MaxTokens > 0 {
		request = request.Int(limitName, int64(c.MaxTokens))
	}
	return request.Done()
}

// send posts a request until it has an outcome that is not transient.
func (c *openAI) send(ctx context.Context, body []byte) (reply Reply, err error) {
	var backoff time.Duration
	for range c.MaxRequests {
		if waitErr := c.wait(ctx, backoff); waitErr != nil {
			return reply, waitErr
		}
		reply, err = c.post(ctx, body)
		if _, again := errors.AsType[transient](err); !again {
			break
		}
		backoff = min(max(2*backoff, firstBackoff), maxWait)
	}
	return reply, err
}

func (c *openAI) wait(ctx context.Context, pause time.Duration) error {
	if t := c.notBefore.Load(); t != nil {
		pause = max(pause, time.Until(*t))
	}
	if pause > maxWait {
		return fmt.Errorf("it asks to be left alone for %s, over the limit of %s", pause.Round(time.Second), maxWait)
	}
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (c *openAI) post(ctx context.Context, body []byte) (Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("timed out after %s", c.Timeout))
	defer cancel()
	address, key := c.secrets()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return Reply{}, withoutURL(ctx, err)
	}
	if request.Header.Set("Content-Type", "application/json"); key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, transient{withoutURL(ctx, err)}
	}
	defer func() { _ = response.Body.Close() }() // It was only read.
	if t, ok := retryAfter(response.Header.Get("Retry-After")); ok && response.StatusCode >= 400 {
		c.notBefore.Store(&t)
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch code := response.StatusCode; {
	case code == http.StatusRequestTimeout || code == http.StatusTooManyRequests || code >= 500:
		return Reply{}, transient{statusError(code, text)}
	case code/100 == 4 && bytes.Contains(text, []byte(maxCompletionTokens)):
		return Reply{}, wrongLimit{statusError(code, text)}
	case code/100 != 2:
		return Reply{}, statusError(code, text)
	case err != nil:
		return Reply{}, transient{withoutURL(ctx, err)}
	case len(text) > maxReplyBytes:
		return Reply{}, errors.New("the reply is over the limit of 4 MiB")
	}
	return parseCompletion(text, c.Model)
}

// withoutURL drops the address from an error, since its query may hold a secret.
func withoutURL(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

func retryAfter(header string) (time.Time, bool) {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds >= 0 {
		const year = 365 * 24 * 3600
		return time.Now().Add(time.Duration(min(seconds, year) * float64(time.Second))), true
	}
	t, err := http.ParseTime(header)
	return t, err == nil
}
