// Package scripted is a stand-in for a language model. It answers each request with the
// next turn of a script, in Anthropic's Messages API, OpenAI's Responses API or the
// Gemini API. It speaks only their streaming forms, which are what agents use.
package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// Turn is one response: a call if Tool is set, and otherwise Text.
type Turn struct {
	Text string
	Tool string
	// Input is the call's arguments. In the Responses API a string is the input of a custom tool.
	Input any
}

// Tokens are those of one response. Input leaves out the cached ones, and Output includes Reasoning.
type Tokens struct {
	Input, CacheRead, CacheWrite, Output, Reasoning int
}

// Exchange is a request that the model answered, and the tokens that it reported.
type Exchange struct {
	Request string
	Tokens  Tokens
}

// reply is a turn with what sets it apart from every other.
type reply struct {
	Turn
	number int
	model  string
	tokens Tokens
}

func (r reply) id(prefix string) string { return fmt.Sprintf("%s_scripted_%03d", prefix, r.number) }

// object is JSON on its way out. The APIs' events have too many shapes for a struct each.
type object = map[string]any

// api is one vendor's protocol.
type api struct {
	pathSuffix  string
	events      func(reply) []object
	cacheWrites bool // whether it reports them
}

var apis = []api{
	{pathSuffix: "/v1/messages", events: messagesEvents, cacheWrites: true},
	{pathSuffix: "/v1/responses", events: responsesEvents},
	{pathSuffix: ":streamGenerateContent", events: geminiEvents},
}

// Model is an [http.Handler]. Its zero value has an empty script.
type Model struct {
	mu        sync.Mutex
	script    []Turn
	exchanges []Exchange
}

// Add puts turns at the end of the script.
func (m *Model) Add(turns ...Turn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = append(m.script, turns...)
}

// Left returns how many turns have not been asked for.
func (m *Model) Left() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.script) - len(m.exchanges)
}

// Exchanges returns those so far, in order.
func (m *Model) Exchanges() []Exchange {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.exchanges)
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	index := slices.IndexFunc(apis, func(a api) bool { return strings.HasSuffix(r.URL.Path, a.pathSuffix) })
	if index < 0 || r.Method != http.MethodPost {
		// Agents also ask for things that they can do without, such as a turn's cost.
		http.NotFound(w, r)
		return
	}
	next, err := m.answer(apis[index], r.Body)
	if err != nil {
		// An agent gives up on this status, where it would retry a server's error.
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Request-Id", next.id("req"))
	for _, event := range apis[index].events(next) {
		if name, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", JSON(event))
	}
}

// answer takes the next turn of the script, and records the exchange.
func (m *Model) answer(a api, body io.Reader) (reply, error) {
	text, err := io.ReadAll(body)
	if err != nil {
		return reply{}, err
	}
	var request struct{ Model string }
	if err := json.Unmarshal(text, &request); err != nil {
		return reply{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	n := len(m.exchanges) + 1
	if n > len(m.script) {
		return reply{}, fmt.Errorf("the script has no turn %d", n)
	}
	// No two counts are alike, so a reader that swaps or repeats one gets a wrong total.
	tokens := Tokens{Input: 2000 + 7*n, CacheRead: 500 + 5*n, Output: 100 + 3*n, Reasoning: 10 + n}
	if a.cacheWrites {
		tokens.CacheWrite = 300 + 2*n
	}
	m.exchanges = append(m.exchanges, Exchange{Request: string(text), Tokens: tokens})
	return reply{Turn: m.script[n-1], number: n, model: request.Model, tokens: tokens}, nil
}

// JSON returns value as JSON, with < > and & as a model writes them. It panics if
// value has no such form, which is a mistake in the script.
func JSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
