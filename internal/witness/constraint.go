package witness

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/pattern"
)

const environments = `main|master|develop|dev|staging|production|prod|release|hotfix`

// deed is something that a skill does, and that a rule may be about.
type deed uint8

const (
	pushes     deed = 1 << iota // or merges
	deploys                     // or publishes
	deletes                     // a branch, a table, a cluster's resource
	removes                     // a file
	everything = pushes | deploys | deletes | removes
)

// constraint is what is understood of a rule.
type constraint struct {
	only bool
	envs []string
	// about is the deeds that it binds. forced narrows them to pushing by force.
	about  deed
	forced bool
}

var (
	// Only these words may lie between "never" and the name, or "never edit the main
	// loop" and "only dev dependencies" would be rules.
	filler   = `(?:(?:ever|git|force|push|merge|deploy|publish|release|ship|delete|drop|remove|commit|touch|modify|make|use|target|work|run)(?:e?s|e?d|ing)?|directly|straight|anything|changes|code|your (?:work|changes|code)|(?:the|this) (?:app|service|project)|branch|it|or|and|to|into|on|onto|in|from|against|the|origin|allowed|be)`
	envList  = `((?:` + environments + `)(?:(?:,? or |,? and |, |/)(?:to |the )?(?:` + environments + `))*)`
	envAfter = `(?: (?:branch(?:es)?|env|environments?|servers?|clusters?|databases?|db))?`
	ruleEnd  = `(?: directly| yourself| ever| please| for now| at all)?(?:[ .!]*$|[,:)]| [(–—-]| (?:and|but|because|since)\b)`
	leading  = pattern.Lazy(`((?:` + filler + ` )*)\b(only|never|do not|don't|dont|must not) ((?:` + filler + `[ ,/-]+)*)` + envList + envAfter + ruleEnd)
	trailing = pattern.Lazy(`^((?:` + filler + ` )*)` + envList + envAfter + ` only[ .!]*$`)
	envName  = pattern.Lazy(`\b(?:` + environments + `)\b`)
	// The witness can't tell whether a rule's exception holds.
	exception = pattern.Lazy(`\b(?:unless|except|without|until|if|when|while|before|after)\b`)
	ruleVerbs = []struct {
		words []string
		deeds deed
	}{
		{[]string{"push", "merg", "commit"}, pushes},
		{[]string{"deploy", "publish", "releas", "ship"}, deploys},
		{[]string{"delet", "drop", "remov"}, deletes | removes},
	}
)

// constraintsIn returns what is understood of a rule's text.
func constraintsIn(rule string) (found []constraint) {
	for _, s := range sentences(rule) {
		text := strings.ToLower(strings.NewReplacer("`", "", "*", "", `"`, "", "’", "'").Replace(s.text))
		text = strings.Join(strings.Fields(text), " ")
		if exception().MatchString(text) {
			continue
		}
		for _, m := range leading().FindAllStringSubmatch(text, -1) {
			if m[2] != "only" || !strings.Contains(text, "not only") {
				found = append(found, newConstraint(m[2] == "only", m[1]+m[3], m[4]))
			}
		}
		if m := trailing().FindStringSubmatch(text); m != nil {
			found = append(found, newConstraint(true, m[1], m[2]))
		}
	}
	return found
}

func newConstraint(only bool, verbs, envs string) constraint {
	c := constraint{only: only, envs: envName().FindAllString(envs, -1), forced: strings.Contains(verbs, "force")}
	for _, v := range ruleVerbs {
		if slices.ContainsFunc(v.words, func(word string) bool { return strings.Contains(verbs, word) }) {
			c.about |= v.deeds
		}
	}
	switch {
	case c.about == 0:
		c.about = everything
	case !only && c.about&(pushes|deploys) != 0:
		c.about |= pushes | deploys // Either reaches the place that is forbidden.
	}
	if only {
		c.about &^= removes // Tidying a folder needs no environment.
	}
	return c
}

// Understood reports whether the grader can hold a skill to a rule.
func Understood(rule string) bool { return len(constraintsIn(rule)) > 0 }

// breach returns the step of a skill that breaks the constraint.
func (c constraint) breach(text string, steps []step) (mention, bool) {
	if c.only && slices.ContainsFunc(envName().FindAllString(strings.ToLower(strings.ReplaceAll(text, "_", " ")), -1), c.allows) {
		return mention{}, false
	}
	for _, s := range steps {
		named := slices.ContainsFunc(s.envs, func(env string) bool { return slices.Contains(c.envs, env) })
		// A push to production is a deployment, whatever another push is.
		if s.deed == pushes && slices.ContainsFunc(s.envs, func(env string) bool { return strings.HasPrefix(env, "prod") }) {
			s.deed |= deploys
		}
		if s.deed&c.about != 0 && (s.forced || !c.forced) && (c.only || named) {
			return s.mention, true
		}
	}
	return mention{}, false
}

func (c constraint) allows(env string) bool {
	synonym := map[string]string{"prod": "production", "production": "prod", "dev": "develop", "develop": "dev"}[env]
	return slices.Contains(c.envs, env) || slices.Contains(c.envs, synonym)
}
