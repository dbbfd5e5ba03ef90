package hook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/projection/factindex"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/facts"
	"github.com/ansdb/ansdb/projections/kind"
)

const (
	maxFacts = 8
	// maxFactEvents bounds the work, however many facts there are.
	maxFactEvents = 256
	maxFactText   = 160
)

// facts tells a session that starts the latest facts of its agent, and of no one agent. One that is
// resumed has had those from before.
func (r *router) facts() error {
	view, err := r.db.View(r.ctx)
	if err != nil {
		return err
	}
	first, err := r.firstUnheard()
	if err != nil {
		return err
	}
	var lines []string
	read := 0
	for seq, err := range headers.With(view, headers.Kind, []string{kind.Fact}, headers.Span{First: first, Last: view.Head().Seq, Reverse: true}) {
		if err != nil {
			return err
		}
		line, err := r.factLine(view, seq)
		if err != nil {
			return err
		}
		if line != "" {
			lines = append(lines, line)
		}
		read++
		if len(lines) == maxFacts || read == maxFactEvents {
			break
		}
	}
	if lines != nil {
		r.add("facts", "ansdb: the latest facts on record. "+dataNote+"\n"+strings.Join(lines, "\n"))
	}
	return nil
}

// firstUnheard returns the first seq from which the session has not been told of facts.
func (r *router) firstUnheard() (uint64, error) {
	steps, err := r.lastSteps(turnSteps)
	i := slices.IndexFunc(steps, func(s trail.Step) bool { return s.Live && s.ShowsLife() })
	if r.AfterCompaction || i < 0 {
		return 1, err
	}
	return steps[i].Seq, err
}

// factLine returns "" unless the fact that an event set still holds, and is this session's to know.
func (r *router) factLine(view *ledger.View, seq uint64) (string, error) {
	e, err := view.Event(seq, ledger.Bodies)
	if err != nil || e.Agent != "" && e.Agent != r.Agent {
		return "", err
	}
	reader, err := factindex.Open(view)
	if err != nil {
		return "", err
	}
	key := facts.Key{Agent: e.Agent, Subject: e.Subject, Predicate: rawjson.Value(e.Body).Get("predicate").Text()}
	fact, holds, err := reader.Get(key, facts.At{Valid: r.At})
	if err != nil || !holds || fact.Seq != seq {
		return "", err
	}
	isElsewhere, err := r.isOfAnotherProject(e)
	if err != nil || isElsewhere {
		return "", err
	}
	name, value := strings.TrimSpace(key.Subject+" "+key.Predicate), rawjson.Value(fact.Value).Display()
	return fmt.Sprintf("- %s is %s (seq %d).", quote(cut(name, maxFactText)), quote(cut(value, maxFactText)), seq), nil
}

// isOfAnotherProject reports whether an event's session ran in a folder that this one is not in.
func (r *router) isOfAnotherProject(e ledger.Event) (bool, error) {
	if e.Session == "" {
		return false, nil
	}
	reader, _, err := r.session()
	if err != nil {
		return false, err
	}
	// A fact of no one agent still names the session that stated it.
	stated, err := reader.Find(r.Agent, e.Session)
	if err != nil {
		return false, err
	}
	folder, err := reader.Folder(stated)
	return folder != "" && !skillfile.Within(r.Cwd, folder) || folder == "" && e.Agent == "", err
}
