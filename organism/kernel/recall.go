package kernel

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/cognition"
	"github.com/ansdb/ansdb/internal/projection/factindex"
	"github.com/ansdb/ansdb/internal/projection/search"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/words"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/facts"
	"github.com/ansdb/ansdb/projections/kind"
)

// These bound a recall's work, however many turns there have been.
const (
	questionTerms = 16
	turnsPerTerm  = 64
	candidates    = 16
	recalled      = 5
	// shortestPrefix is the shortest stem that is searched for as a prefix.
	shortestPrefix = 4
)

// recall returns the answers that have the most of a question's terms. Among equals, facts
// come first, then stored inputs, then what search found.
func (p *past) recall(question words.Text) ([]Recalled, error) {
	answers, terms := []Recalled{}, termsOf(question)
	if len(terms) == 0 && hits(question, askingWords) == 0 {
		return answers, nil
	}
	held, factsErr := p.recallFacts(terms)
	stored, storedErr := p.recallInputs(terms)
	found, searchErr := p.recallEvents(terms)
	all := slices.Concat(held, stored, found)
	slices.SortStableFunc(all, func(a, b Recalled) int { return cmp.Compare(b.Score, a.Score) })
	for _, answer := range all {
		repeated := slices.ContainsFunc(answers, func(r Recalled) bool { return r.Input == answer.Input })
		if !repeated && len(answers) < recalled {
			answers = append(answers, answer)
		}
	}
	return answers, errors.Join(factsErr, storedErr, searchErr)
}

// shared returns how many of the terms a text has, in any form or as part of a snake_case name.
func shared(terms []string, text string) (n int) {
	own := words.Split(text)
	for _, word := range own {
		if strings.Contains(word, "_") {
			own = append(own, strings.Split(word, "_")...)
		}
	}
	own = own.Stems()
	for _, term := range terms {
		if own.Count(words.Text{words.Stem(term)}) > 0 {
			n++
		}
	}
	return n
}

func share(n int, terms []string) float64 { return round(float64(n)/float64(max(len(terms), 1)), 3) }

// recallFacts returns the facts that hold now and are the agent's or no one's, the latest first.
func (p *past) recallFacts(terms []string) (found []Recalled, err error) {
	reader, err := factindex.Open(p.view)
	if err != nil {
		return nil, err
	}
	held, err := reader.State(facts.Filter{Agents: []string{p.agent, ""}}, facts.At{})
	for _, f := range held {
		value := string(f.Value)
		if rawjson.Value(f.Value).Kind() == rawjson.String {
			value = rawjson.Value(f.Value).Text()
		}
		text := f.Subject + " " + f.Predicate + ": " + value
		if n := shared(terms, text); n > 0 {
			found = append(found, Recalled{Input: text, Seq: f.Seq, Score: share(n, terms), Kind: kind.Fact})
		}
	}
	slices.SortFunc(found, func(a, b Recalled) int { return cmp.Compare(b.Seq, a.Seq) })
	return found, err
}

// recallInputs returns the stored inputs that share terms, the rarer the better. With no
// terms, it returns the latest.
func (p *past) recallInputs(terms []string) (found []Recalled, err error) {
	seqs, err := p.likely(terms)
	if err != nil {
		return nil, err
	}
	for _, seq := range seqs {
		var turn turnBody
		if err := p.load(seq, &turn); err != nil {
			return nil, err
		}
		// The first release recorded a question as any other input.
		n := shared(terms, turn.Input)
		if turn.Input != "" && !isQuestion(turn.Input) && (n > 0 || len(terms) == 0) {
			found = append(found, Recalled{Input: turn.Input, Iteration: turn.Iteration, Seq: seq, Score: share(n, terms), Kind: kind.Turn})
		}
	}
	return found, nil
}

// likely returns the turns that the index favours, the best and then the latest first.
func (p *past) likely(terms []string) ([]uint64, error) {
	if len(terms) == 0 {
		return first(p.reader.Seqs(p.agent, cognition.Inputs, true), candidates)
	}
	scores := map[uint64]float64{}
	for _, term := range terms {
		having := map[uint64]bool{}
		for _, form := range words.Forms(term) {
			seqs, err := first(p.reader.WithTerm(p.agent, form), turnsPerTerm)
			if err != nil {
				return nil, err
			}
			for _, seq := range seqs {
				having[seq] = true
			}
		}
		for seq := range having {
			scores[seq] += 1 + float64(max(turnsPerTerm-len(having), 0))/turnsPerTerm*questionTerms
		}
	}
	seqs := slices.SortedFunc(maps.Keys(scores), func(a, b uint64) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(b, a)) })
	return seqs[:min(len(seqs), candidates)], nil
}

// recallEvents searches the rest of the agent's ledger, and puts what was said before what
// tools did. Nobody chose to store these, so a passage must have over half of the terms.
func (p *past) recallEvents(terms []string) ([]Recalled, error) {
	if p.hasOnlyOwn || len(terms) == 0 {
		return nil, nil
	}
	sought := slices.Clone(terms)
	for i, term := range terms {
		if stem := words.Stem(term); len(stem) >= shortestPrefix {
			sought[i] = stem + "*"
		}
	}
	least := min(len(terms)/2+1, maxRequired)
	found, err := search.Related(p.view, p.agent, sought, least)
	if err != nil {
		return nil, err
	}
	var said, other []Recalled
	for _, hit := range found {
		n := shared(terms, withoutQuestions(hit.Snippet))
		if n < least {
			continue
		}
		asks, err := p.asks(hit)
		answer := Recalled{Input: hit.Snippet, Seq: hit.Seq, Score: share(n, terms), Kind: hit.Kind}
		switch {
		case err != nil:
			return nil, err
		case asks:
		case hit.Kind == kind.Message || hit.Kind == kind.Observation:
			said = append(said, answer)
		default:
			other = append(other, answer)
		}
	}
	return append(said, other...), nil
}

// maxRequired is the most terms that a passage is required to have, since it is short.
const maxRequired = 3

// withoutQuestions drops the sentences that end with a question mark.
func withoutQuestions(passage string) string {
	var kept, sentence []string
	for word := range strings.FieldsSeq(passage) {
		sentence = append(sentence, word)
		switch {
		case strings.HasSuffix(strings.TrimRight(word, `"')*,`), "?"), strings.HasSuffix(word, "？"):
			sentence = nil
		case strings.ContainsAny(word[len(word)-1:], ".!"):
			kept, sentence = append(kept, sentence...), nil
		}
	}
	return strings.Join(append(kept, sentence...), " ")
}

// asks reports whether a hit is a prompt that is a question, or is of a skill that was given one.
func (p *past) asks(hit search.Hit) (bool, error) {
	if hit.Kind == kind.Message {
		return false, nil
	}
	e, err := p.view.Event(hit.Seq, ledger.Bodies)
	body := rawjson.Value(e.Body)
	if hit.Kind == kind.Observation {
		return isQuestion(body.Get("text").Text()), err
	}
	return strings.HasPrefix(body.Get("call_id").Text(), callPrefix+intentRecall), err
}
