package bundle

import (
	"cmp"
	"strings"

	"github.com/ansdb/ansdb/internal/evidence"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/judge/sentence"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// A verdict can depend on any earlier call of its session, if only because that call was not a
// run of the tests. So a bundle has each session from its start to the end of its last span,
// but only the kinds of event that the judge reads.

// chooser picks a bundle's events.
type chooser struct {
	view   *ledger.View
	reader *trail.Reader
	// withBody has each event that is chosen, and whether its body goes with it.
	withBody map[uint64]bool
	// secrets has those of all the bundle's sessions.
	secrets secret.Known
}

func choose(view *ledger.View, commits []evidence.Linked) (withBody map[uint64]bool, err error) {
	reader, err := trail.Open(view, view.Head().Seq, when.Max)
	if err != nil {
		return nil, err
	}
	c, ends := &chooser{view: view, reader: reader, withBody: map[uint64]bool{}}, map[[2]string]trail.Position{}
	for _, commit := range commits {
		for _, link := range commit.Links {
			key := [2]string{link.Agent, link.Session}
			if end, known := ends[key]; !known || end.Before(link.Last.Position()) {
				ends[key] = link.Last.Position()
			}
		}
	}
	for key := range ends {
		members, err := evidence.Members(reader, key[0], key[1])
		for i := 0; i < len(members) && err == nil; i++ {
			err = reader.LearnSecrets(&c.secrets, members[i].Info)
		}
		if err != nil {
			return nil, err
		}
	}
	for key, end := range ends {
		members, err := evidence.Members(reader, key[0], key[1])
		for i := 0; i < len(members) && err == nil; i++ {
			err = cmp.Or(c.addOwn(members[i].Info, end), c.addContext(members[i].Info, end))
		}
		if err != nil {
			return nil, err
		}
	}
	if len(ends) == 0 {
		return c.withBody, nil
	}
	return c.withBody, c.addSettings()
}

// addOwn goes by headers, since the trail hides what the hook saw once a transcript has its twin.
// Without those, the transcript's events would replace later ones of the hook's.
func (c *chooser) addOwn(stream trail.Info, end trail.Position) error {
	field, name := headers.Session, stream.Session
	if name == "" {
		field, name = headers.Agent, stream.Agent
	}
	var (
		others []ledger.Event
		isLive bool
	)
	for seq, err := range headers.With(c.view, field, []string{name}, headers.Span{First: 1, Last: c.reader.Seq}) {
		if err != nil {
			return err
		}
		recorded, err := c.view.Event(seq, ledger.Headers)
		if err != nil {
			return err
		}
		e, err := c.reader.Event(cmp.Or(revision.Target(seq, recorded.Kind, recorded.Subject), seq))
		switch {
		case err != nil || e.Agent != stream.Agent || e.Session != stream.Session || end.Before(positionOf(&e)):
		case bearsOnVerdicts(&e):
			isLive = isLive || strings.HasPrefix(e.ID, kind.LivePrefix)
			err = c.add(&e)
		case e.Kind == kind.Message:
			others = append(others, e)
		}
		if err != nil {
			return err
		}
	}
	// Where the hook has recorded, a reply that claims nothing may be the twin of a whole turn that does.
	for i := 0; i < len(others) && isLive; i++ {
		if err := c.add(&others[i]); err != nil {
			return err
		}
	}
	return nil
}

// addContext adds what a fork inherited, and the events of the agent as a whole.
func (c *chooser) addContext(stream trail.Info, end trail.Position) error {
	for step, err := range c.reader.Through(end).Context(stream, trail.Start) {
		if err != nil {
			return err
		}
		if !step.Inherited && !step.Shared {
			continue
		}
		e, err := c.reader.Event(step.Seq)
		// A claim that is inherited is not the session's own.
		if err == nil && bearsOnVerdicts(&e) && (step.Code != trail.Message || step.Name == "system") {
			err = c.add(&e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addSettings adds those that say which tools are checks. No other bears on a verdict.
func (c *chooser) addSettings() error {
	steps, err := c.reader.Settings()
	if err != nil {
		return err
	}
	for _, step := range steps {
		if !strings.HasPrefix(step.Name, "ans.tools.") {
			continue
		}
		e, err := c.reader.Event(step.Seq)
		if err == nil {
			err = c.add(&e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func positionOf(e *ledger.Event) trail.Position {
	return trail.Position{Time: e.ValidFrom.UnixMicro(), Seq: e.Seq}
}

// bearsOnVerdicts is false for thinking, usage, replies that claim nothing, and the like.
func bearsOnVerdicts(e *ledger.Event) bool {
	body := rawjson.Value(e.Body)
	switch e.Kind {
	case kind.ToolCall, kind.ToolResult, kind.Observation, kind.System, kind.Session, kind.Fork, kind.Compaction:
		return true
	case kind.Message:
		return e.Erased || body.Get("role").Text() == "system" || len(sentence.Find(body.Get("text").Text())) > 0
	case kind.Other:
		return body.Get("ends_turn").True() || body.Get("ends_session").True()
	}
	return false
}

// add takes an event as its revisions have it. If it has one, the first reading goes without its
// body, which is not needed, and may be filed under another session.
func (c *chooser) add(e *ledger.Event) error {
	latest, err := c.reader.Revision(e.Seq)
	c.withBody[e.Seq] = false
	c.withBody[cmp.Or(latest, e.Seq)] = !c.secrets.AnyIn(e.Body)
	return err
}
