// Package relay carries a hook's payload to the store's owner, and its reply back. It links only
// the standard library, so that ansdb-hook starts at once.
//
// A request is one frame: a [Call] as a line of JSON, and then the payload as it came. The answer
// is a [Reply] as JSON, or empty if the owner leaves the payload to the caller.
package relay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/sys/socket"
)

const (
	// MaxPayload has room for a call's input and its output, each as large as a body may be.
	MaxPayload = 128 << 20
	// TimeVariable tells "ansdb hook" that the owner has been tried, and holds the call's Time.
	TimeVariable = "ANSDB_HOOK_TIME"

	// An owner that is suspended doesn't greet, and one that has greeted bounds its own work.
	greetWithin = 250 * time.Millisecond
	replyWithin = 5 * time.Second
)

// Call is one run of a hook: its flags, with whole paths, and its payload.
type Call struct {
	From     string `json:"from,omitempty"`
	Event    string `json:"event,omitempty"`
	Agent    string `json:"agent,omitempty"`
	Rules    string `json:"rules,omitempty"`
	WorkRoot string `json:"work_root,omitempty"`
	// Time is when the hook began. The events' ids depend on it, so a call that is handled twice,
	// because its first reply was lost, is stored once.
	Time    time.Time `json:"time"`
	Payload []byte    `json:"-"`
}

// Reply is what the hook is to print.
type Reply struct {
	Stdout string `json:"stdout,omitempty"`
	Stderr string `json:"stderr,omitempty"`
}

// ReadPayload reads a hook's input, or as much as shows that it is over [MaxPayload].
func ReadPayload(in io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(in, MaxPayload+1)) }

// Send has the owner of the store in dir handle a call. After an error the caller must handle it.
func Send(ctx context.Context, dir string, call Call) (reply Reply, err error) {
	header, err := json.Marshal(call)
	if err != nil {
		return reply, err
	}
	greeting, stopGreeting := context.WithTimeout(ctx, greetWithin)
	defer stopGreeting()
	client, err := socket.Dial(greeting, dir, socket.HookName, func(string) {})
	if err != nil {
		return reply, err
	}
	defer client.Close()
	ctx, stop := context.WithTimeout(ctx, replyWithin)
	defer stop()
	answer, err := client.Call(ctx, slices.Concat(header, []byte("\n"), call.Payload))
	if err != nil {
		return reply, err
	}
	if len(answer) == 0 {
		return reply, errors.New("the store's owner left the payload to the hook")
	}
	return reply, json.Unmarshal(answer, &reply)
}

// Listen answers the hooks of the store in dir. Only one process may do so at a time.
func Listen(dir string, handle func(Call) (reply Reply, isHandled bool)) (*socket.Server, error) {
	return socket.Listen(dir, socket.HookName, func(request []byte) []byte {
		header, payload, _ := bytes.Cut(request, []byte("\n"))
		call := Call{Payload: payload}
		decoder := json.NewDecoder(bytes.NewReader(header))
		// A flag of a later release is not to be ignored.
		decoder.DisallowUnknownFields()
		if decoder.Decode(&call) != nil {
			return nil
		}
		reply, isHandled := handle(call)
		if !isHandled {
			return nil
		}
		answer, _ := json.Marshal(reply) // Strings always encode.
		return answer
	})
}
