package witness

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// mention is words of a skill, and their line.
type mention struct {
	words string
	line  int
}

const proven = `(?:verified|validated|proven|tested)`

var (
	adverbs = `(?:(?:fully|thoroughly|already|all|well|manually|successfully|extensively|completely|now|also|tried and|battle|field)[ -])*`
	// A claim is about the skill itself, not about what its steps are to bring about.
	claim = lazyRegexp(`(?i)` + strings.Join([]string{
		`^[\W_]*(?:(?:status|description|note):\W*)?` + adverbs + proven + `(?:[\W_]*$|\W*: *(?:true|yes|\d)|[*_]* *[,:–—-]* (?:and|on|in|with|against|by|to|end.to.end|locally|working|procedure|workflow|steps|recipe|way|method|fix)\b)`,
		`\b(?:it|this|these|everything|(?:this|these|the|all|every|each) (?:\w+ )?(?:skill|procedure|workflow|steps?|recipe|process|approach|method|fix|script|commands?|solution|instructions))(?: below| above| here)?` +
			`(?:['’]s| is| are| was| were| has been| have been) (?:an? )?[*_]*` + adverbs + proven + `\b`,
		`\b(?:i|we)(?: have|['’]ve)? ` + adverbs + proven + `\b`,
		`^[\W_]*(?:description:\W*)?an? ` + adverbs + proven + ` (?:procedure|workflow|recipe|way|method|process)\b`,
	}, "|"))
	// hedge makes what follows it a condition, an instruction or a quotation.
	hedge      = lazyRegexp(`(?i)\b(?:if|once|when|whenever|until|unless|after|before|whether|ensure|sure|check|confirm|verify|say|says|saying|claim\w*|assum\w+|should|must|aim|target)\b|["“]`)
	boast      = lazyRegexp(`(?i)\b(?:always works|never fails|guaranteed|bullet-?proof)\b|\b100 ?%(?:\s*$|[.!]| (?:reliab|safe|sure|certain|success|accura|correct|work|of the time|effective|guarant|tested|verified|fool))`)
	blank      = lazyRegexp(`\b(?:TODO|FIXME|XXX|REPLACE_ME|CHANGEME)\b|<(?i:your)[-_][\w -]*>`)
	aboutBlank = lazyRegexp(`(?i)\b(?:grep|rg|search\w*|find|scan|remove|resolve|leave|leftover|any|(?:look|check) for)\b`)
	blankNoun  = lazyRegexp("^[`\"']?(?:\\.\\w|-X| (?:comments?|lists?|items?|markers?|states?)\\b)")
	scriptName = lazyRegexp(`[\w./\\-]*\w\.(?:sh|bash|zsh|ps1|py|js|mjs|cjs|ts|rb|pl|php)\b|(?:^|[\s` + "`" + `])\./[\w./-]*\w`)
	checkWord  = lazyRegexp(`(?:^|[^A-Za-z])(?i:verif[a-z]*|tests?|checks?)(?:$|[^a-z])|[a-z](?:Verif[a-z]*|Tests?|Checks?)(?:$|[^a-z])`)
	example    = lazyRegexp(`(?i)\b(?:e\.g|for example|such as|path/to)\b`)
)

// mentions returns each match that counts, given the text on either side of it.
func mentions(text []sentence, pattern *regexp.Regexp, counts func(s sentence, before, after string) bool) (found []mention) {
	const reach, most = 300, 100
	for _, s := range text {
		for _, at := range pattern.FindAllStringIndex(s.text, most) {
			before, after := s.text[max(at[0]-reach, 0):at[0]], s.text[at[1]:min(at[1]+reach, len(s.text))]
			if len(found) < most && !s.warned && !negation().MatchString(before) && counts(s, before, after) {
				found = append(found, mention{strings.Trim(s.text[at[0]:at[1]], " \t`*_#:"), s.line})
			}
		}
	}
	return found
}

func asserted(s sentence, before, _ string) bool {
	return !s.code && !hedge().MatchString(before) && !strings.ContainsAny(s.text[:1], `"“|`) && !strings.HasSuffix(s.text, "?")
}

func claims(text []sentence) []mention { return mentions(text, claim(), asserted) }

func boasts(text []sentence) []mention {
	return mentions(text, boast(), func(s sentence, before, after string) bool {
		isSetting := strings.HasSuffix(before, ": ") && strings.Contains(s.text, "%") // as in "width: 100%"
		return !isSetting && asserted(s, before, after)
	})
}

func placeholders(text []sentence) []mention {
	return mentions(text, blank(), func(_ sentence, before, after string) bool {
		return !aboutBlank().MatchString(before) && !blankNoun().MatchString(after) && !strings.HasSuffix(before, "X-")
	})
}

// checkScripts returns the file names of the scripts that sound like checks.
func checkScripts(text []sentence) (scripts []mention) {
	for _, m := range mentions(text, scriptName(), func(s sentence, _, after string) bool {
		return !example().MatchString(s.text) && !strings.HasPrefix(after, "/")
	}) {
		isCommand := strings.HasPrefix(m.words, "./")
		m.words = path.Base(strings.ReplaceAll(m.words, `\`, "/"))
		extension := path.Ext(m.words)
		isScript := extension == "" && isCommand && !slices.Contains([]string{"test", "tests", "checks"}, m.words) || scriptName().FindString(m.words) == m.words
		known := slices.ContainsFunc(scripts, func(other mention) bool { return other.words == m.words })
		if isScript && !known && checkWord().MatchString(strings.TrimSuffix(m.words, extension)) {
			scripts = append(scripts, m)
		}
	}
	return scripts
}
