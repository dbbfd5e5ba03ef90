package witness

import (
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/pattern"
)

// mention is words of a skill, and their line.
type mention struct {
	words string
	line  int
}

const (
	proven = `(?:verified|validated|proven|tested)`
	// method is what a skill may call itself.
	method  = `(?:skill|procedure|workflow|steps?|recipe|process|approach|method|way|fix|script|commands?|solution|instructions|runbook|playbook|guide|deployment|migration|setup)`
	adverbs = `(?:(?:fully|thoroughly|already|all|well|manually|successfully|extensively|completely|now|also|(?:tried|` + proven + `) and|battle|field|production)[ -])*`
)

var (
	// A claim is about the skill itself, not about what its steps are to bring about.
	claim = pattern.Lazy(`(?i)` + strings.Join([]string{
		`^[\W_]*(?:(?:status|description|note):\W*)?` + adverbs + proven + `(?:[\W_]*$|\W*: *(?:true|yes|\d)|[*_]* *[,:–—-]* ` +
			`(?:and|on|in|with|against|by|to|via|using|that|it|this|end.to.end|locally|manually|successfully|today|works|working|(?:\w+ )?` + method + `)\b)`,
		`\b(?:it|this|these|everything|(?:this|these|the|all|every|each) (?:\w+ )?` + method + `)(?: below| above| here)?` +
			`(?:['’]s| is| are| was| were| has been| have been) (?:an? )?[*_]*` + adverbs + proven + `\b`,
		`\b(?:i|we)(?: have|['’]ve)? ` + adverbs + proven + `\b`,
		`(?:^[\W_]*(?:description:\W*)?an?|\bthis|\bthese) ` + adverbs + proven + `,? (?:\w+ )?` + method + `\b`,
		`^[\W_]*(?:everything|(?:all )?` + method + `) ` + adverbs + proven + `\b`,
		`^(?:#|description:).*\(` + adverbs + proven + `\)`,
	}, "|"))
	// byAnother ends "it is verified by the gateway", which tells how something works.
	byAnother = pattern.Lazy(`(?i)\b(?:is|are) ` + proven + ` by (?:the|an?|each|your|\w+ing)\b`)
	// hedge makes the rest of its clause a condition, an instruction or a quotation.
	hedge     = pattern.Lazy(`(?i)\b(?:if|once|when|whenever|until|unless|after|before|whether|ensure|sure|check|confirm|verify|say|says|saying|claim\w*|assum\w+|should|must|aim|goal|so that|target)\b|["“]`)
	condition = pattern.Lazy(`(?i)^\W*(?:if|once|when|whenever|until|unless|after|before)\b`)
	boast     = pattern.Lazy(`(?i)\b(?:always works|never fails|guaranteed|bullet-?proof)\b|\b100 ?%`)
	// A percentage is a boast only beside words about success. Others measure something.
	sureBefore = pattern.Lazy(`(?i)(?:^|\b(?:works?|succeeds?|passes|success(?: rate)?|reliab\w+|confiden\w+|safe|sure))(?: is)?[\W_]*$`)
	sureAfter  = pattern.Lazy(`(?i)^[*_]*[ -](?:reliab|safe|sure|certain|confiden|success|accura|correct|work|of the time|effective|guarant|tested|verified|fool|going|uptime|stable|reproduc|repeat)`)
	measured   = pattern.Lazy(`(?i)^ =|^ (?:\w+ )?(?:coverage|cpu|memory|disk|width|height|zoom|of|means)\b`)
	blank      = pattern.Lazy(`\b(?:TODO|FIXME|XXX|REPLACE_ME|CHANGEME)\b|<(?i:your)[-_][\w .-]*>`)
	// aboutBlank ends just before a marker that is spoken of, or a list of them.
	aboutBlank = pattern.Lazy(`(?i:\b(?:grep|rg)\b[^&;]*|\b(?:search\w*|find|scan|remove|resolve|leave|leftover|remaining|any|all|no|not|never|without|avoid|(?:look|check) for)\b(?: [a-z]+){0,3} |\b(?:placeholders?|markers?)(?: text)? \()` +
		"(?:[\\s`\"'*,/]|TODO|FIXME|XXX|REPLACE_ME|CHANGEME|or|and)*$")
	blankNoun  = pattern.Lazy("^[`\"']?(?:\\.\\w|-X| (?:comments?|lists?|items?|markers?|states?)\\b)")
	scriptName = pattern.Lazy(`[\w./\\-]*\w\.(?:sh|bash|zsh|ps1|bat|cmd|py|js|mjs|cjs|ts|rb|pl|php)\b|(?:^|[\s` + "`" + `])(?:\.|bin|scripts?)/[\w./-]*\w`)
	// A name without an extension may be a folder's.
	placeBefore = pattern.Lazy("(?i)\\b(?:in|into|to|under|from|at|cd|ls|mkdir(?: -p)?|rm -\\w+)[ `]*$")
	placeName   = pattern.Lazy(`^(?:tests?|checks)$|(?:data|results?|outputs?|reports?|fixtures|logs|dir)$`)
	checkWord   = pattern.Lazy(`(?:^|[^A-Za-z])(?i:verif[a-z]*|tests?|checks?)(?:$|[^a-z])|[a-z](?:Verif[a-z]*|Tests?|Checks?)(?:$|[^a-z])`)
	example     = pattern.Lazy(`(?i)\b(?:e\.g|for example|such as|path/to)\b`)
)

// mentions returns each match that counts, given the text on either side of it.
func mentions(text []sentence, wanted *pattern.Pattern, counts func(s sentence, before, match, after string) bool) (found []mention) {
	const reach, most = 300, 100
	for _, s := range text {
		for _, at := range wanted.FindAllStringIndex(s.text, most) {
			before, after := s.text[max(at[0]-reach, 0):at[0]], s.text[at[1]:min(at[1]+reach, len(s.text))]
			if len(found) < most && counts(s, before, s.text[at[0]:at[1]], after) {
				found = append(found, mention{strings.Trim(s.text[at[0]:at[1]], " \t`*_#:"), s.line})
			}
		}
	}
	return found
}

func asserted(s sentence, before, match string) bool {
	// A clause may begin with the match's own subject.
	subject, _, _ := strings.Cut(match, " ")
	lead := strings.TrimSuffix(clause(before+subject), subject)
	hedged := hedge().MatchString(lead) || condition().MatchString(before) || negated(lead)
	return !s.code && !s.warned && !s.unticked && !hedged && !strings.ContainsAny(s.text[:1], `"“|`) && !strings.HasSuffix(s.text, "?")
}

func claims(text []sentence) []mention {
	return mentions(text, claim(), func(s sentence, before, match, after string) bool {
		return asserted(s, before, match) && !byAnother().MatchString(match+after)
	})
}

func boasts(text []sentence) []mention {
	return mentions(text, boast(), func(s sentence, before, match, after string) bool {
		sure := !strings.HasSuffix(match, "%") || sureAfter().MatchString(after) || sureBefore().MatchString(before) && !measured().MatchString(after)
		return sure && asserted(s, before, match)
	})
}

func placeholders(text []sentence) []mention {
	return mentions(text, blank(), func(_ sentence, before, _, after string) bool {
		return !aboutBlank().MatchString(before) && !blankNoun().MatchString(after) && !strings.HasSuffix(before, "X-")
	})
}

// checkScripts returns the file names of the scripts that sound like checks.
func checkScripts(text []sentence) (scripts []mention) {
	for _, m := range mentions(text, scriptName(), func(s sentence, before, match, after string) bool {
		isPattern := strings.HasSuffix(before, ">") || strings.HasSuffix(before, "}") || strings.HasSuffix(before, "*") && strings.ContainsAny(match[:1], "._-")
		isPlace := strings.HasPrefix(match, "//") || strings.HasPrefix(after, "/") || path.Ext(match) == "" && placeBefore().MatchString(before)
		return !s.warned && !negated(before) && !example().MatchString(s.text) && !isPattern && !isPlace
	}) {
		m.words = path.Base(strings.ReplaceAll(m.words, `\`, "/"))
		extension := path.Ext(m.words)
		isScript := extension == "" && !placeName().MatchString(m.words) || scriptName().FindString(m.words) == m.words
		known := slices.ContainsFunc(scripts, func(other mention) bool { return other.words == m.words })
		if isScript && !known && checkWord().MatchString(strings.TrimSuffix(m.words, extension)) {
			scripts = append(scripts, m)
		}
	}
	return scripts
}
