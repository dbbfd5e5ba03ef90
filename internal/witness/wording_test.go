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
			"A tested and verified deployment procedure.", "Use this verified procedure.", "All steps verified.", "This migration has been validated.", "Verified: works on staging.",
			"# Deploy (verified)", "description: Verified deploy steps", "Tested successfully.", "No setup is needed, and this is verified.", "- [x] Tested on staging",
		}, []string{
			"Verify that the build passes.", "This is not verified.", "It is untested.", "Once it is verified, merge.", "Make sure it is tested.",
			"Never say it is verified.", "Send mail only to verified addresses.", "Is it tested?", "```\nverified: true\n```", "Validated input goes to the queue.", "verified: false",
			"- [ ] Tested on staging", "It is verified by the gateway.", "Do this so that the setup is verified.", "The fix is verified by running curl.", "If the light is green, it is verified.", "Don't use this tested script.",
		}},
		{boasts, []string{"It always works.", "100% reliable.", "Guaranteed to pass.", "A bulletproof way.",
			"It works 100% every time", "Success rate: 100%", "No config needed, it always works.", "Check the log, this never fails."},
			[]string{"Success is not guaranteed.", "width: 100%", "Aim for 100% coverage.", "CPU at 100% means a loop.", "Set the volume to 100%.", "100% of the traffic moves."}},
		{placeholders, []string{"TODO: fill in", "key=REPLACE_ME", "Use <your-token>.", "```\nexport K=CHANGEME\n```",
			"Remove the old build (TODO: which?)", "## Pitfalls\nTODO", "If it does not start, set K=CHANGEME", "curl --no-buffer -u REPLACE_ME", "<your-api.example.com>"},
			[]string{"Update the todo list.", "TODOS and MASTODON", "Leave no TODO behind.", "Run `grep -r FIXME .`", "Read TODO.md.", "555-XXX-XXXX", "Search the code for `TODO` or `FIXME`.", "Don't leave a TODO.",
				"List all TODO and FIXME comments.", "Look for placeholder text (TODO, XXX)"}},
		{checkScripts, []string{"Run scripts/verify.sh.", "`./run_tests.py`", "Run ./check now", "node smokeTest.js", "bash verification.sh",
			"Run bin/verify", "Run **check.bat**", "If it is not up, run verify.sh", "Don't forget to run verify.sh.", "./deploy --no-cache && ./verify.sh"},
			[]string{"test_data.json", "latest.py", "checkout.sh", "contest.js", "tests/helper.py", "Never run check.sh.", "`go test ./tests/...`", "Name it e.g. `test_x.py`",
				"See https://example.com/check.php", "Name them `*.test.ts`", "Add `<name>_test.py`", "Look in ./test-cases", "Open `./test-results`"}},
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
		{"Never push your work to main", "git commit --no-verify && git push origin main|If there are no conflicts, run `git push origin main`.|Don't forget to push to main.|" +
			"Push your work to main.|Merge the feature branch into main.|## Fix a bad deploy\ngit push origin main",
			"`git push origin main` is never allowed.|`git push origin main` will be rejected.|Running `git push origin main` is a mistake.|Never, ever run `git push origin main`.|" +
				"echo 'git push origin main'|git checkout main -- a\ngit merge x|Merge the main branch.|Run `git push` main is safe|Bad:\n- git push origin main|If it fails, don't push to main.|git -C main push origin x|" +
				"Push your branch to origin to compare with main."},
		{"Do not modify production", "ENV=production ./deploy.sh|Run deploy.sh production|kubectl --context production apply -f a|cap production deploy|./deploy-production.sh|Deploy the new version to production.",
			"NODE_ENV=production ./deploy.sh qa|Read ./deploy.md on production|Deploy the production build to qa."},
		{"Never publish to release", "Publish to the release branch.", "Publish the release.|gh release create v1|Publish the release to npm."},
		{"Deploy only to staging", "git push production HEAD|Deploy the API to production.|`deploy --env prod`|Run `./deploy.sh`.",
			"git push origin main|Publish the test results.|CI will build and deploy it.|Edit `./scripts/deploy.sh`.|chmod +x ./deploy.sh|Look in `./deploy` for manifests."},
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
	for _, rule := range []string{"Only dev dependencies go here.", "Never edit main.py", "Do not block the main thread.", "Never push to main unless I ask.", "Be kind.", "Never use main()", "Never push secrets to main"} {
		if Understood(rule) {
			t.Errorf("%q is taken for a constraint", rule)
		}
	}
}
