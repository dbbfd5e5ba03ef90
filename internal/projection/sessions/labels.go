package sessions

import (
	"math"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// The index of labels lets a filter pass over a session without reading its events. For each
// stream it has every folder, branch and title that the stream could have, whichever of its events
// count. Nothing is taken back, so it may let a session through in vain, but never hides one.
//
//	'l' session 0xff agent 0xff    the stream's labels

// LabelsSpec registers the index.
var LabelsSpec = spec.Projection{Indexer: labelsIndexer}

const (
	familyLabels = 'l'
	// labelledPrompts is twice as many as a title is chosen from, since the hook and a
	// transcript may each have recorded them.
	labelledPrompts = 2 * openings
	// maxLabels is how many of a sort are kept. A stream with more passes every filter.
	maxLabels = 32
)

type labels struct {
	folders, branches, titles []string
	// anyTitle says that titles may lack the right one, and overflowed that any list may.
	anyTitle, overflowed bool
	// prompts counts those that are among the titles, of which the last was at lastPrompt.
	prompts, lastPrompt int64
}

type streamName struct{ agent, session string }

func (n streamName) key() kv.Key { return kv.Tag(familyLabels).Text(n.session).Text(n.agent) }

func labelsIndexer() index.Indexer[*ledger.Event] {
	return index.Indexer[*ledger.Event]{Name: "labels", Version: 1, Index: func(e *ledger.Event, w *index.Writer) error {
		name, body := streamName{e.Agent, e.Session}, rawjson.Value(e.Body)
		switch e.Kind {
		case kind.Session:
			return relabel(w, name, func(l *labels) bool { return l.addSession(body) })
		case kind.Observation:
			return relabel(w, name, func(l *labels) bool { return l.addPrompt(e.ValidFrom.UnixMicro(), body) })
		case kind.Fork:
			return relabel(w, name, (*labels).allowAnyTitle)
		case revision.Kind:
			return labelRevision(e, w)
		}
		return nil
	}}
}

// labelRevision gives up on the titles of streams whose prompts are revised, since any prompt
// may then be the first.
func labelRevision(e *ledger.Event, w *index.Writer) error {
	target := revision.Target(e.Seq, e.Kind, e.Subject)
	revised, body, valid := revision.Read(rawjson.Value(e.Body))
	if target == 0 || !valid {
		return nil
	}
	original, err := w.Event(target)
	if err == nil && original.Kind == kind.Observation {
		err = relabel(w, streamName{original.Agent, original.Session}, (*labels).allowAnyTitle)
	}
	switch {
	case err != nil:
		return err
	case revised == kind.Session:
		return relabel(w, streamName{e.Agent, e.Session}, func(l *labels) bool { return l.addSession(body) })
	case revised == kind.Observation || revised == kind.Fork:
		return relabel(w, streamName{e.Agent, e.Session}, (*labels).allowAnyTitle)
	}
	return nil
}

// relabel applies a change, which reports whether there is anything to write.
func relabel(w *index.Writer, name streamName, change func(*labels) bool) error {
	if name.session == "" {
		return nil
	}
	stored, err := w.Get(name.key())
	if err != nil {
		return err
	}
	l, err := decodeLabels(stored)
	if err == nil && !l.overflowed && change(&l) {
		w.Set(name.key(), l.encode())
	}
	return err
}

func (l *labels) addSession(body rawjson.Value) bool {
	l.add(&l.folders, body.Get("cwd").Text())
	l.add(&l.branches, body.Get("git_branch").Text())
	l.add(&l.titles, asTitle(body.Get("title").Text()))
	return true
}

func (l *labels) addPrompt(at int64, body rawjson.Value) bool {
	if l.prompts >= labelledPrompts && at >= l.lastPrompt {
		return false
	}
	l.prompts++
	l.lastPrompt = max(l.lastPrompt, at)
	l.add(&l.titles, promptTitle(body))
	return true
}

func (l *labels) allowAnyTitle() bool {
	l.anyTitle = true
	return true
}

func (l *labels) add(list *[]string, label string) {
	switch {
	case label == "" || slices.Contains(*list, label):
	case len(*list) == maxLabels || len(label) > ledger.MaxHeaderBytes*8:
		l.overflowed = true
	default:
		*list = append(*list, label)
	}
}

func (l *labels) lists() []*[]string { return []*[]string{&l.folders, &l.branches, &l.titles} }

func (l *labels) encode() []byte {
	w := binenc.Writer{}.Bool(l.anyTitle).Bool(l.overflowed).Int(l.prompts).Int(l.lastPrompt)
	for _, list := range l.lists() {
		w = w.Len(len(*list))
		for _, label := range *list {
			w = w.Text(label)
		}
	}
	return w
}

func decodeLabels(stored []byte) (labels, error) {
	if stored == nil {
		return labels{lastPrompt: math.MinInt64}, nil
	}
	r := binenc.NewReader(stored)
	l := labels{anyTitle: r.Bool(), overflowed: r.Bool(), prompts: r.Int(), lastPrompt: r.Int()}
	for _, list := range l.lists() {
		for range r.Len() {
			*list = append(*list, r.Text())
		}
	}
	return l, r.Err()
}

// mayPass returns the streams that may have a filter's project, branch and words.
func mayPass(view *ledger.View, f *Filter) (map[streamName]bool, error) {
	stored, err := view.Index(labelsIndexer())
	if err != nil {
		return nil, err
	}
	words := strings.Fields(strings.ToLower(f.Words))
	passing := map[streamName]bool{}
	for pair, err := range kv.Scan(stored, kv.Prefix(kv.Tag(familyLabels))) {
		if err != nil {
			return nil, err
		}
		l, err := decodeLabels(pair.Value)
		if err != nil {
			return nil, err
		}
		inProject := f.Project == "" || slices.ContainsFunc(l.folders, f.hasFolder)
		onBranch := f.Branch == "" || slices.Contains(l.branches, f.Branch)
		titled := l.anyTitle || hasWords(strings.Join(l.titles, " "), words)
		if l.overflowed || inProject && onBranch && titled {
			session, rest := pair.Key[1:].CutText()
			agent, _ := rest.CutText()
			passing[streamName{agent, session}] = true
		}
	}
	return passing, nil
}
