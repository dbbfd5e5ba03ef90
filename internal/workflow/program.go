package workflow

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/ansdb/ansdb/internal/sys/process"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/organism"
	"github.com/ansdb/ansdb/projections/facts"
)

const defaultTimeout = 5 * time.Minute

// program is a stage that runs in a process of its own.
type program struct {
	path, dir string
	args, env []string
	timeout   time.Duration
}

// find looks for a bare name in PATH, and for a relative path in the workflow's folder.
func (p *program) find() (err error) {
	name := p.args[0]
	if name != "" && filepath.Base(name) != name && !filepath.IsAbs(name) {
		name = filepath.Join(p.dir, name)
	}
	p.path, err = exec.LookPath(name)
	return err
}

func (p *program) handle(ctx context.Context, in organism.Input) (organism.Output, error) {
	request, err := rawjson.Marshal(struct {
		Task     string            `json:"task"`
		Stage    string            `json:"stage"`
		Attempt  int               `json:"attempt"`
		Shared   map[string]any    `json:"shared_state"`
		Outputs  map[string]string `json:"outputs"`
		Facts    []facts.Fact      `json:"facts"`
		Run      string            `json:"run"`
		Workflow string            `json:"workflow"`
		Stages   []string          `json:"stages"`
	}{in.Task, in.Stage, in.Attempt, in.Shared, in.Outputs, append([]facts.Fact{}, in.Facts...), in.Run, in.Topology.Name, in.Topology.Stages})
	if err != nil {
		return organism.Output{}, err
	}
	cmd := exec.Command(p.path, p.args[1:]...)
	cmd.Dir = p.dir
	printed, err := process.Job{Command: cmd, Env: p.env, Input: string(request) + "\n", Timeout: cmp.Or(p.timeout, defaultTimeout)}.Run(ctx)
	if err != nil {
		return organism.Output{Text: trimmed(printed)}, err
	}
	return parseReply(trimmed(printed))
}
