package kernel

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/sys/process"
	"github.com/ansdb/ansdb/internal/sys/waiting"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections/kind"
)

const (
	defaultTimeout = time.Minute
	// skillTool is the tool by which agents use a skill, and which the witness counts.
	skillTool = "Skill"
	// callPrefix starts a program's call id. The turn's intent follows it.
	callPrefix = "kernel-"
)

var (
	errNotStarted  = errors.New("it was not started")
	errQuarantined = fmt.Errorf("%w: it is in quarantine", errNotStarted)
)

// program is what a SKILL.md names under "run".
type program struct {
	// file is the absolute path of the SKILL.md.
	file string
	args []string
}

// handlerOf returns the handler that runs a program on the turn as it is now. The call is
// appended before the program starts, so that no crash can hide that it ran.
func (k *Kernel) handlerOf(p program, turn *Turn) Handler {
	stdin, marshalErr := rawjson.Marshal(turn)
	return func(ctx context.Context, c Call) (string, error) {
		quarantined, err := k.isQuarantined(ctx, p.file)
		if quarantined {
			return "", errQuarantined
		} else if err := errors.Join(err, marshalErr); err != nil {
			return "", fmt.Errorf("%w: %w", errNotStarted, err)
		}
		input := rawjson.Builder{}.Text("skill", c.Skill.Name).Raw("run", rawjson.Texts(p.args)).Done()
		call := format.Call{ID: callPrefix + c.Intent + "-" + rand.Text(), Tool: skillTool, Acts: outcome.Describe(skillTool, input)}
		if err := k.record(ctx, kind.ToolCall, format.Sized(input).Text("call_id", call.ID).Text("tool", call.Tool).Raw("input", input)); err != nil {
			return "", fmt.Errorf("%w, since its call could not be recorded: %w", errNotStarted, err)
		}
		output, err := p.run(ctx, string(stdin)+"\n", k.options.Timeout)
		result := resultOf(output, err)
		if err != nil && ctx.Err() != nil {
			result.Stop = outcome.StopInterrupted
		}
		return output, errors.Join(err, k.record(ctx, kind.ToolResult, result.Body(call)))
	}
}

// run returns the end of what the program printed on both streams.
func (p program) run(ctx context.Context, stdin string, timeout time.Duration) (string, error) {
	dir, name := filepath.Dir(p.file), p.args[0]
	if filepath.Base(name) != name && !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%w: %w", errNotStarted, err)
	}
	cmd := exec.Command(path, p.args[1:]...)
	cmd.Dir = dir
	output := process.Tail{Limit: maxOutput}
	_, err = process.Job{Command: cmd, Input: stdin, Timeout: timeout, Transcript: &output}.Run(ctx)
	if err != nil && cmd.Process == nil {
		err = fmt.Errorf("%w: %w", errNotStarted, err)
	}
	return output.String(), err
}

func resultOf(output string, err error) format.Result {
	if err == nil {
		return format.Result{Content: rawjson.Quote(output), Flag: outcome.FlagOK, ExitCode: new(int64)}
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return format.Result{Content: rawjson.Quote(output), Flag: outcome.FlagError, ExitCode: new(int64(exit.ExitCode()))}
	}
	return format.Result{Content: rawjson.Quote(strings.TrimSpace(output + "\n" + err.Error())), Flag: outcome.FlagError}
}

// record appends an event of the agent. What it records has happened, so an interrupt doesn't stop it.
func (k *Kernel) record(ctx context.Context, eventKind string, body rawjson.Builder) error {
	_, err := k.db.Append(context.WithoutCancel(ctx), []ansdb.Entry{{Kind: eventKind, Agent: k.options.Agent, Body: json.RawMessage(body.Done())}})
	return err
}

// isQuarantined asks the witness just before a run. A registry leaves out what is in
// quarantine, but it may be older than the verdict, or lead there by a link.
func (k *Kernel) isQuarantined(ctx context.Context, file string) (bool, error) {
	view, err := k.db.View(waiting.With(ctx, waiting.ForPresent))
	if err != nil {
		return false, err
	}
	reader, err := grades.Open(view, view.Head().Seq, when.FromMicros(when.Max))
	if err != nil {
		return false, err
	}
	target := withoutLinks(file)
	inFolder := func(s grades.Skill) bool { return skillfile.Within(target, withoutLinks(s.Quarantine)) }
	condemned := func(s grades.Skill) bool { return s.Status == grades.Quarantined && withoutLinks(s.Path) == target }
	return strings.Contains(skillfile.Slashed(target), "/"+skillfile.Quarantine+"/") ||
		slices.ContainsFunc(reader.Held(), inFolder) || slices.ContainsFunc(reader.Skills(), condemned), nil
}

// withoutLinks resolves a path that exists, and returns any other as it is.
func withoutLinks(path string) string {
	if _, err := os.Stat(path); err != nil {
		return path
	}
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}
