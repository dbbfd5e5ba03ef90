// Package atif reads Harbor's Agent Trajectory Interchange Format.
package atif

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Format is the format of ATIF trajectories.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "atif" }

// Version implements format.Format.
func (Format) Version() int64 { return 3 }

// Detect implements format.Format.
func (Format) Detect(head []byte) bool { return format.SniffDocuments(head, isTrajectory) }

func isTrajectory(v rawjson.Value) bool {
	for name, member := range v.Members() {
		switch string(name) {
		case "schema_version":
			return strings.HasPrefix(member.Text(), "ATIF")
		case "steps":
			for _, step := range member.Elements() {
				return step.Get("step_id") != nil && step.Get("source") != nil
			}
		}
	}
	return false
}

// Read implements format.Format.
func (Format) Read(source format.Source, sink format.Sink) error {
	var visit func(format.Node) error
	visit = func(node format.Node) error {
		if node.Value.Kind() == rawjson.Object {
			return read(node, sink, "", source.ModTime, 0)
		}
		for element := range node.Elements() {
			if element.Value.Kind() != rawjson.Object {
				element.Record(sink)
			} else if err := visit(element); err != nil {
				return err
			}
		}
		return nil
	}
	return format.Documents{Sink: sink, Opening: []string{`{"schema_version"`}, Whole: isTrajectory, Visit: visit}.Read(source)
}

// firstTime returns the time of the first step of its own that has one, or zero.
func firstTime(steps format.Node) time.Time {
	if bytes.Contains(steps.Value, []byte(`"timestamp"`)) {
		for step := range steps.Elements() {
			if first := format.FirstTime(step.Value.Get("timestamp")); !first.IsZero() && !step.Value.Get("is_copied_context").True() {
				return first
			}
		}
	}
	return time.Time{}
}

// maxDepth is how deeply subagents' trajectories may be embedded in one another.
const maxDepth = 32

// read adds one trajectory, and those of its subagents that are embedded in it.
func read(node format.Node, sink format.Sink, parent string, fallback time.Time, depth int) error {
	lists, head := node.Split("steps", "subagent_trajectories")
	steps := lists[0]
	if steps.Value == nil && node.IsCut() {
		return nil
	} else if steps.Value == nil || depth > maxDepth {
		sink.Damaged(node.Line, "it is no trajectory with steps, or is inside more than 32 others")
		return nil
	}
	thread := &format.Thread{Sink: sink, Name: head.First("session_id", "trajectory_id").Display()}
	if parent != "" {
		thread.Name = parent + "/" + cmp.Or(head.First("trajectory_id", "session_id").Display(), "subagent")
	}
	agent := head.Get("agent")
	t := trajectory{Writer: format.Writer{Sink: thread, Time: firstTime(steps), Line: node.Line}, model: agent.Get("model_name").Text(), isSubagent: parent != ""}
	if t.Time.IsZero() {
		t.StartAtFileTime(fallback)
	}
	about := rawjson.Builder{}.Text("parent", parent).Text("name", agent.Get("name").Text()).
		Text("version", agent.Get("version").Text()).Text("cwd", agent.Get("extra").Get("cwd").Text())
	position := 0
	for step := range steps.Elements() {
		position++
		raw := step.Record(sink)
		if raw == nil {
			continue
		} else if about != nil {
			t.Add(kind.Session, "session", about, nil)
		}
		t.Line, about = step.Line, nil
		t.step(raw, strconv.Itoa(position))
	}
	t.Line = node.Line
	if !node.IsCut() {
		t.Other("metadata", "metadata:"+format.ContentDigest("", head), head)
	}
	session, err := thread.Flush()
	for child := range lists[1].Elements() {
		if err = cmp.Or(t.Err, err); err == nil {
			err = read(child, sink, session, t.Time, depth+1)
		}
	}
	return cmp.Or(t.Err, err)
}
