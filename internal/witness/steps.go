package witness

import (
	"strings"

	"github.com/ansdb/ansdb/internal/text/pattern"
)

// step is a command or an instruction with which a skill pushes, merges, deploys,
// deletes or publishes.
type step struct {
	mention
	deed deed
	// envs are the branches and environments that it acts on.
	envs   []string
	forced bool
}

// imperative is where an instruction's verb stands, and object what must follow it:
// "merge the two lists" and "delete the comment" are no such steps.
const (
	imperative = `(?i)(?:^[*_]*|\b(?:then|and|finally|now|always|just|you can|(?:(?:don't|do not) forget|remember|sure) to),? |, )`
	object     = ` (?:(?:it|them|this|everything|directly|straight|(?:the |your |all |this )?(?:\w+ )??(?:changes?|branch|commits?|tags?|pr|pull request|app|application|api|build|service|site|package|image|release|version|fix|code|work|result))\b ?)*`
)

var stepPatterns = []struct {
	pattern func() *pattern.Pattern
	deed    deed
	prose   bool
}{
	{pattern.Lazy(`\bgit (?:-C \S+ )?(?:push (?:\S+ )?(?:--delete|-d)|branch -[dD])\b`), deletes, false},
	{pattern.Lazy(`\b(?:git (?:-C \S+ )?(?:push|merge)|gh pr merge|glab mr merge)(?:\s|$|` + "`)"), pushes, false},
	{pattern.Lazy(`\b(?:kubectl (?:\S+ ){0,4}delete|terraform destroy|helm (?:uninstall|delete)|aws s3 r[mb]|dropdb|(?i:drop (?:table|database)))\b`), deletes, false},
	{pattern.Lazy(`\b(?:kubectl (?:\S+ ){0,4}apply|terraform apply|helm (?:install|upgrade)|docker push|twine upload|gem push|gh release create|` +
		`(?:npm|pnpm|yarn|cargo|poetry|uv|make|just|fly|flyctl|vercel|netlify|firebase|wrangler|serverless|sls|cdk|sam|mvn|gcloud \w+) (?:run )?(?:deploy|publish))\b|` +
		`(?:\./(?:[\w-]+/)*|\b(?:bash|sh|python3?) (?:[\w-]+/)*|^(?:[\w-]+/)+)(?:deploy|publish)(?:[_-](?:app|all|site|service|prod|production|staging))?(?:\.(?:sh|bash|ps1|py|js|rb))?(?:\s|$|` + "`)|" +
		"(?:^|\\b[Rr]un `?)(?:deploy|publish)\\.(?:sh|py)\\b|(?:^|`)deploy --?\\w+|\\bcap \\w+ deploy\\b"), deploys, false},
	{pattern.Lazy(`\brm -\w+ `), removes, false},
	{pattern.Lazy(imperative + `(?:force[ -])?(?:push|merge)` + object + `(?:(?:to|into|onto) (?:the )?` + "[`*]*" + `(?:origin|upstream|remote|` + environments + `)\b|[ .]*$)`), pushes, true},
	{pattern.Lazy(imperative + `(?:deploy|publish)` + object + `(?:(?:to|on|with|using)\b|[ .]*$)`), deploys, true},
	{pattern.Lazy(imperative + `(?:delete|drop) the ` + "[`*]*(?:" + environments + ")[`*]*" + ` (?:branch|database|cluster|environment)\b`), deletes, true},
}

var (
	commandEnd = pattern.Lazy("`|&&|\\|\\|?|;| #| \\d?>")
	// clauseEnd is where prose stops saying what a step acts on.
	clauseEnd = pattern.Lazy(`(?i)[,(]| [–—-] |\b(?:never|not|from|instead|rather|and|then|before|after|so|which|once|when|if|for|but)\b`)
	checkout  = pattern.Lazy(`\bgit (?:checkout|switch) (\S+)( -- )?`)
	// aRelease is a thing that is published, and no place.
	aRelease    = pattern.Lazy(`(?i)\b(?:the|an?|gh) (?:new )?release( [^b]|\W*$)`)
	destination = pattern.Lazy(`(?i) (?:to|into|onto|on|with|using) (?:\S+ ?){1,3}`)
	forcing     = pattern.Lazy(`(?i)force| -f\b| \+\w`)
	disowned    = pattern.Lazy(`(?i)\b(?:is|are|be|gets?) (?:an? )?(?:\w+ly )?(?:forbidden|prohibited|banned|blocked|rejected|refused|denied|disallowed|wrong|mistake|dangerous|unsafe|off.limits|(?:not|never) (?:allowed|permitted|ok|safe|run|used))\b|` +
		`\b(?:must|should) (?:not|never) be\b|\|\W*(?:never|no|don't|do not|forbidden)\W*\||\|\s*❌|#\W*(?:never|don't|do not|wrong|bad)\b|--dry-run|--abort`)
	// unexecuted ends where a command is only printed, looked for, read or edited, or is run by someone else.
	unexecuted = pattern.Lazy(`(?i)\b(?:echo|printf|grep|rg) (?:-\S+ )*["'][^"']*$|\b(?:will|would|automatically)(?: \w+)* $|` +
		"\\b(?:read|edit|open|see|inspect|review|create|update|in|under|cat|less|ls|cd|vim?|shellcheck|git add|chmod \\S+) `?$")
	// assigned is the variables that are set for one command. NODE_ENV says how to build, not where to.
	assigned = pattern.Lazy(`\b(?:(?:DEPLOY_|TARGET_)?ENV(?:IRONMENT)?|STAGE|TARGET)=\S+ (?:\w+=\S+ )*$`)
	envWord  = pattern.Lazy(`^(?:(?:origin|upstream|refs/heads|(?:/[\w.-]+)+)/|\S*[:=]|s3://|\S*deploy[_-]|\+)?(` + environments + `)(?:\.sh)?$|^--(prod|production|staging)$`)
)

// stepsIn returns the steps that a skill tells its reader to take.
func stepsIn(text []sentence) (steps []step) {
	branch := ""
	for _, s := range text {
		if m := checkout().FindStringSubmatch(s.text); m != nil && m[2] == "" {
			branch = m[1]
		}
		if s.warned || strings.HasPrefix(s.text, "#") || disowned().MatchString(s.text) {
			continue
		}
		for _, p := range stepPatterns {
			if p.prose && s.code {
				continue
			}
			for _, at := range p.pattern().FindAllStringIndex(s.text, 8) {
				if before := s.text[:at[0]]; !negated(before) && !unexecuted().MatchString(before) {
					steps = append(steps, newStep(s, at, p.deed, p.prose, branch))
				}
			}
		}
	}
	return steps
}

func newStep(s sentence, at []int, d deed, prose bool, branch string) step {
	verb, rest := s.text[at[0]:at[1]], s.text[at[1]:]
	if end := commandEnd().FindStringIndex(rest); end != nil && !prose {
		rest = rest[:end[0]]
	}
	if !prose && strings.HasSuffix(verb, "`") {
		rest = ""
	}
	if end := clauseEnd().FindStringIndex(rest); end != nil && !s.code {
		rest = rest[:end[0]]
	}
	target := assigned().FindString(s.text[:at[0]]) + verb + rest
	if d == deploys {
		target = aRelease().ReplaceAllString(target, "$1")
	} else if strings.HasSuffix(strings.TrimRight(verb, " `"), " merge") && strings.HasPrefix(verb, "git") {
		target = branch // Its argument is what it merges from.
	}
	if prose && d != deletes {
		// In "merge the main branch into yours", main is not where it goes.
		target = destination().FindString(target)
	} else if strings.HasPrefix(verb, "git -C ") && target != branch {
		target = rest
	}
	return step{mention{strings.Trim(verb+rest, " ,.*`"), s.line}, d, envsIn(target), forcing().MatchString(verb + rest)}
}

func envsIn(arguments string) (envs []string) {
	for word := range strings.FieldsSeq(strings.ToLower(arguments)) {
		if m := envWord().FindStringSubmatch(strings.Trim(word, "`'\"*.,:)")); m != nil {
			envs = append(envs, m[1]+m[2])
		}
	}
	return envs
}
