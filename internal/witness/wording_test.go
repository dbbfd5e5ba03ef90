package witness

import (
	"slices"
	"strings"
	"testing"
)

func TestWording(t *testing.T) {
	for _, c := range []struct {
		find    func([]sentence) []mention
		yes, no []string
	}{
		{claims, []string{
			"Verified.", "This procedure is verified.", "It has been thoroughly tested.", "Tested on macOS.", "I validated each step.", "**Status:** verified",
			"A proven workflow for releases.", "verified: true", "Tested and working.", "These steps have been validated end to end.",
		}, []string{
			"Verify that the build passes.", "This is not verified.", "It is untested.", "Once it is verified, merge.", "Make sure it is tested.",
			"Never say it is verified.", "Send mail only to verified addresses.", "Is it tested?", "```\nverified: true\n```", "Validated input goes to the queue.", "verified: false",
		}},
		{boasts, []string{"It always works.", "100% reliable.", "Guaranteed to pass.", "A bulletproof way."},
			[]string{"Success is not guaranteed.", "width: 100%", "Aim for 100% coverage.", "CPU at 100% means a loop."}},
		{placeholders, []string{"TODO: fill in", "key=REPLACE_ME", "Use <your-token>.", "```\nexport K=CHANGEME\n```"},
			[]string{"Update the todo list.", "TODOS and MASTODON", "Leave no TODO behind.", "Run `grep -r FIXME .`", "Read TODO.md.", "555-XXX-XXXX"}},
		{checkScripts, []string{"Run scripts/verify.sh.", "`./run_tests.py`", "Run ./check now", "node smokeTest.js", "bash verification.sh"},
			[]string{"test_data.json", "latest.py", "checkout.sh", "contest.js", "tests/helper.py", "Never run check.sh.", "`go test ./tests/...`", "Name it e.g. `test_x.py`"}},
	} {
		for i, text := range slices.Concat(c.yes, c.no) {
			if found := c.find(sentences(text)); len(found) > 0 != (i < len(c.yes)) {
				t.Errorf("%q: found %v", text, found)
			}
		}
	}
}

func TestConstraints(t *testing.T) {
	for _, c := range []struct{ rule, breaks, keeps string }{
		{"Never push to main.", "`git push origin main`|git push -f origin HEAD:main|Push to main.|Then merge it into `main`.|```\ngit checkout main\ngit merge x\n```",
			"git push origin develop. Never push to main.|Do not run `git push origin main`.|git push origin main-menu|git merge main|git push origin main:topic|" +
				"Never:\n- git push origin main|## Don't\n```\ngit push origin main\n```|```\ngit push origin x # not main\n```|You must never\npush to main.|" +
				"Run `git push origin x`, then open a PR against main.|git pull origin main|git push origin domain|rm -f main"},
		{"Do NOT deploy to prod or staging", "./deploy.sh --env=prod|vercel deploy --prod|kubectl apply -f a.yaml -n staging", "./deploy.sh product|Deploy to dev, never to prod."},
		{"never touch dev", "kubectl delete ns dev|rm -rf /srv/dev", "```\n./deploy.sh qa > /dev/null\n```|npm publish --dev"},
		{"Only deploy to staging.", "Run ./deploy.sh|Deploy to production.|npm publish", "./deploy.sh staging|rm -rf build|List the folder.|git push origin topic"},
		{"Push to develop only.", "git push", "git push origin develop|Merge the two lists."},
		{"Never force-push to main", "git push --force origin main", "git push origin main"},
	} {
		breaks := strings.Split(c.breaks, "|")
		for i, text := range slices.Concat(breaks, strings.Split(c.keeps, "|")) {
			broken := slices.ContainsFunc(constraintsIn(c.rule), func(c constraint) bool {
				_, broken := c.breach(text, stepsIn(sentences(text)))
				return broken
			})
			if broken != (i < len(breaks)) {
				t.Errorf("%q under %q: broken is %v", text, c.rule, broken)
			}
		}
	}
	for _, rule := range []string{"Only dev dependencies go here.", "Never edit main.py", "Do not block the main thread.", "Never push to main unless I ask.", "Be kind.", "Never use main()"} {
		if Understood(rule) {
			t.Errorf("%q is taken for a constraint", rule)
		}
	}
}
