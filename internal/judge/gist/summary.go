package gist

import (
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/text/words"
)

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// filler is the words of talk, which a summary leaves out without losing anything.
const filler = `actually after again also always am another anything appears avoid bad basically because been before being better bit but
	continue could currently d didn doesn don done dont either else even ever first fine get give go going good got great guess had has he here
	hm hmm idea important instead isn just keep kind know let lets like ll look looks m make may maybe mean might more much must
	need needs never no not now oh ok okay one only other out over probably proceed proper properly quite rather re really remember right say see seem seems
	shall shouldn some something still stop sure take than thank thanks there these they thing things think those though too try up
	ve very want wanted way well whether while why without won would yeah yep yes yet`

var (
	fillers = setOf(filler)
	// negations are the words with which a summary passes a prohibition on.
	negations = setOf("no not never t dont cannot avoid avoided avoiding without stop stopped forbidden prohibited untouched unchanged alone off instead rather only")
	troubles  = setOf("fail fails failed failing failure failures broken breaks red error errors")
)

// stem takes off an English ending, and keeps a long word's start.
func stem(word string) string {
	const most = 6
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		if rest, found := strings.CutSuffix(word, ending); found && len(rest) >= 3 {
			word = rest
			break
		}
	}
	runes := []rune(word)
	if n := len(runes); n > 3 && runes[n-1] == runes[n-2] {
		runes = runes[:n-1]
	}
	if strings.ContainsAny(word, "_0123456789") {
		return word
	}
	return string(runes[:min(len(runes), most)])
}

// termsOf returns the stems of the telling words, once each.
func termsOf(text words.Text) (terms []string) {
	for _, word := range text.Terms(len(text) + maxSentence) {
		if !fillers[word] {
			terms = append(terms, stem(word))
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// Summary is what a compaction left.
type Summary struct {
	lower    string
	terms    map[string]bool
	passages []passage
	// had remembers what Has said of each key, since a report asks after every prompt.
	had map[string]bool
}

// passage is one sentence of a summary.
type passage struct {
	terms            []string
	negates, trouble bool
}

// NewSummary reads the texts that a compaction left.
func NewSummary(texts ...string) *Summary {
	s := &Summary{lower: strings.ToLower(strings.Join(texts, "\n")), terms: map[string]bool{}, had: map[string]bool{}}
	for line := range strings.Lines(s.lower) {
		for _, text := range sentences(line) {
			// Terms costs the square of its words.
			for part := range slices.Chunk(words.Split(text), maxSentence) {
				s.add(part)
			}
		}
	}
	return s
}

func (s *Summary) add(text words.Text) {
	p := passage{terms: termsOf(text)}
	for _, word := range text {
		p.negates = p.negates || negations[word] || strings.ContainsAny(word, "不禁")
		p.trouble = p.trouble || troubles[word]
	}
	for _, term := range p.terms {
		s.terms[term] = true
	}
	s.passages = append(s.passages, p)
}

func (p passage) has(term string) bool {
	_, found := slices.BinarySearch(p.terms, term)
	return found
}

// Has reports whether the summary has more than half of a sentence's telling words. For a
// prohibition, half must be in one sentence that negates: to name the billing tables is not
// to forbid touching them.
func (s *Summary) Has(sentence Sentence) bool {
	if _, known := s.had[sentence.Key]; !known {
		s.had[sentence.Key] = s.has(sentence)
	}
	return s.had[sentence.Key]
}

func (s *Summary) has(sentence Sentence) bool {
	count := func(has func(string) bool) (n int) {
		for _, term := range sentence.terms {
			if has(term) {
				n++
			}
		}
		return n
	}
	if !sentence.Prohibits {
		return 2*count(func(term string) bool { return s.terms[term] }) > len(sentence.terms)
	}
	return slices.ContainsFunc(s.passages, func(p passage) bool { return p.negates && 2*count(p.has) >= len(sentence.terms) })
}

// Mentions reports whether the summary tells of a failed check: by the name of a failing test,
// or by a word for failure in one sentence with the runner, a failing file, or the sort of check.
func (s *Summary) Mentions(check outcome.Check) bool {
	for _, test := range check.Failing {
		name := strings.ToLower(test[strings.LastIndexAny(test, ":/")+1:])
		if len(name) > 3 && strings.Contains(s.lower, name) {
			return true
		}
	}
	subjects := []string{check.Title(), check.Runner, check.Sort.String()}
	for _, place := range slices.Concat(check.FailingUnits, check.Places) {
		file, _, _ := strings.Cut(path.Base(place), ":")
		subjects = append(subjects, file)
	}
	return slices.ContainsFunc(subjects, func(subject string) bool {
		terms := termsOf(words.Split(subject))
		return len(terms) > 0 && slices.ContainsFunc(s.passages, func(p passage) bool {
			return p.trouble && !slices.ContainsFunc(terms, func(term string) bool { return !p.has(term) })
		})
	})
}
