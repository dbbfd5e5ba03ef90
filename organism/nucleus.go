package organism

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// ErrEmptyReply says that a model answered with no text. A [Watcher] takes it for poor output.
var ErrEmptyReply = errors.New("the reply has no text")

// Nucleus is a language model.
type Nucleus interface {
	// Complete answers one prompt. The reply's Usage counts even with an error.
	Complete(context.Context, Prompt) (Reply, error)
}

// NucleusFunc makes a [Nucleus] of a function.
type NucleusFunc func(context.Context, Prompt) (Reply, error)

// Complete calls f.
func (f NucleusFunc) Complete(ctx context.Context, p Prompt) (Reply, error) { return f(ctx, p) }

// Prompt is a stage's question.
type Prompt struct {
	// System has the topology and the stage's instructions.
	System string
	// User has the task, the earlier outputs, the shared state and the facts.
	User string
}

// Reply is a model's answer.
type Reply struct {
	Text  string
	Usage Usage
}

// Usage is what an answer cost.
type Usage struct {
	Model                     string
	InputTokens, OutputTokens int64
}

func (u Usage) tokens() int64 { return u.InputTokens + u.OutputTokens }

// plausible keeps a wild count from overflowing a sum, or paying back a budget.
func (u Usage) plausible() Usage {
	const most = 1 << 40
	return Usage{u.Model, min(max(u.InputTokens, 0), most), min(max(u.OutputTokens, 0), most)}
}

func ask(ctx context.Context, n Nucleus, s Stage, in Input) (Output, error) {
	prompt, err := compose(s, in)
	if err != nil {
		return Output{}, err
	}
	reply, err := n.Complete(ctx, prompt)
	if reply.Usage.tokens() == 0 && reply.Text != "" {
		// A budget must hold with a server that reports no usage too.
		const bytesPerToken = 4
		reply.Usage.InputTokens, reply.Usage.OutputTokens = int64(len(prompt.System)+len(prompt.User))/bytesPerToken, int64(len(reply.Text))/bytesPerToken+1
	}
	return Output{Text: strings.TrimSpace(reply.Text), Usage: reply.Usage}, err
}

func compose(s Stage, in Input) (Prompt, error) {
	var user strings.Builder
	fmt.Fprintf(&user, "# Task\n%s\n", in.Task)
	for _, name := range in.Topology.Stages {
		if output, ok := in.Outputs[name]; ok {
			fmt.Fprintf(&user, "\n# Output of %s\n%s\n", name, output)
		}
	}
	if len(in.Shared) > 0 {
		shared, err := rawjson.Marshal(in.Shared)
		if err != nil {
			return Prompt{}, err
		}
		fmt.Fprintf(&user, "\n# Shared state\n%s\n", string(shared))
	}
	if len(in.Facts) > 0 {
		user.WriteString("\n# Facts\n")
	}
	for _, f := range in.Facts {
		fmt.Fprintf(&user, "%q %q = %s\n", f.Subject, f.Predicate, f.Value)
	}
	system := fmt.Sprintf("You are the stage %q of the workflow %q, whose stages are: %s.\n\n%s",
		s.Name, in.Topology.Name, strings.Join(in.Topology.Stages, ", "), s.Instructions)
	return Prompt{System: system, User: user.String()}, nil
}
