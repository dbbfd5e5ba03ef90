package secret

import "bytes"

// rule is one kind of secret.
type rule struct {
	name string
	// openings are the texts at which read is tried.
	openings []string
	read     reader
}

// reader returns the Start, End and Hint of a secret, given that an opening is text[at:after].
// No secret holds a double quote, so masking one never breaks a JSON string.
type reader func(text []byte, at, after int) (Match, bool)

// rules lists the rules. Of two that open at one place, the first that matches counts.
func rules() []rule {
	var (
		alphanumeric = charsetOf(letters + digits)
		upper        = charsetOf(capitals + digits)
		hex          = charsetOf(digits + "abcdef")
		word         = charsetOf(letters + digits + "_")
		urlSafe      = charsetOf(letters + digits + "_-")
		dotted       = charsetOf(letters + digits + "_-.")
		path         = charsetOf(letters + digits + "/")
		base64       = charsetOf(letters + digits + "+/=_-")
	)
	provider := func(name string, chars *charset, least, most int, prefixes ...string) rule {
		return rule{name, prefixes, prefixed(chars, least, most)}
	}
	return []rule{
		provider("1password-token", base64, 100, 2000, "ops_"),
		provider("age-key", upper, 58, 58, "AGE-SECRET-KEY-1"),
		provider("anthropic-key", urlSafe, 32, 200, "sk-ant-"),
		provider("atlassian-token", base64, 100, 300, "ATATT3"),
		provider("aws-access-key", upper, 16, 16, "AKIA", "ASIA"),
		provider("aws-bedrock-key", base64, 100, 300, "ABSK"),
		provider("databricks-token", hex, 32, 32, "dapi"),
		provider("digitalocean-token", hex, 64, 64, "dop_v1_", "doo_v1_", "dor_v1_"),
		provider("docker-token", urlSafe, 27, 64, "dckr_pat_", "dckr_oat_"),
		provider("doppler-token", dotted, 40, 100, "dp.pt.", "dp.st.", "dp.sa."),
		provider("github-token", alphanumeric, 30, 255, "ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
		provider("github-token", word, 60, 255, "github_pat_"),
		provider("gitlab-token", dotted, 20, 300, "glpat-", "gldt-", "glrt-", "glptt-"),
		provider("google-api-key", urlSafe, 35, 35, "AIza"),
		provider("google-oauth-secret", urlSafe, 28, 28, "GOCSPX-"),
		provider("google-oauth-token", dotted, 50, 2000, "ya29."),
		provider("grafana-token", base64, 32, 400, "glsa_", "glc_"),
		provider("groq-key", alphanumeric, 48, 56, "gsk_"),
		provider("huggingface-token", alphanumeric, 34, 40, "hf_"),
		provider("langsmith-key", word, 32, 64, "lsv2_pt_", "lsv2_sk_"),
		provider("linear-key", alphanumeric, 40, 40, "lin_api_"),
		provider("notion-token", alphanumeric, 40, 50, "ntn_"),
		provider("npm-token", alphanumeric, 36, 36, "npm_"),
		provider("nvidia-key", urlSafe, 60, 70, "nvapi-"),
		provider("openrouter-key", hex, 64, 64, "sk-or-v1-"),
		provider("openai-key", urlSafe, 32, 250, "sk-proj-", "sk-svcacct-", "sk-admin-"),
		provider("openai-key", alphanumeric, 32, 100, "sk-"),
		provider("perplexity-key", alphanumeric, 48, 48, "pplx-"),
		provider("postman-key", urlSafe, 59, 59, "PMAK-"),
		provider("pulumi-token", hex, 40, 40, "pul-"),
		provider("pypi-token", urlSafe, 50, 1000, "pypi-AgE"),
		provider("replicate-token", alphanumeric, 37, 37, "r8_"),
		provider("rubygems-key", hex, 48, 48, "rubygems_"),
		provider("sendgrid-key", dotted, 66, 67, "SG."),
		provider("sentry-token", base64, 64, 400, "sntrys_", "sntryu_"),
		provider("shopify-token", hex, 32, 32, "shpat_", "shpss_", "shpca_", "shppa_"),
		provider("slack-token", urlSafe, 24, 250, "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xoxc-", "xapp-"),
		provider("slack-webhook", path, 40, 80, "hooks.slack.com/services/"),
		provider("stripe-key", alphanumeric, 20, 250, "sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"),
		provider("supabase-key", urlSafe, 30, 64, "sbp_", "sb_secret_"),
		provider("tailscale-key", urlSafe, 30, 100, "tskey-"),
		provider("tavily-key", urlSafe, 32, 64, "tvly-"),
		provider("vault-token", urlSafe, 24, 300, "hvs.", "hvb."),
		provider("xai-key", alphanumeric, 70, 90, "xai-"),
		{"jwt", []string{"eyJ"}, webToken(urlSafe)},
		{"private-key", []string{"PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"}, readPrivateKey},
		{"url-password", []string{"://"}, readURLPassword},
		{"authorization", []string{"Bearer ", "bearer ", "Authorization: Basic ", "Authorization: token ", "Authorization: Token "}, readCredentials},
		{"named-secret", []string{"=", ":"}, readAssignment},
		{"named-secret", []string{`","value":`}, readPair},
		{"named-secret", []string{"--"}, readFlag},
	}
}

const leastOfCutKey = 12

// prefixed reads a provider's key: a prefix, and then from least to most random characters.
func prefixed(chars *charset, least, most int) reader {
	return func(text []byte, at, after int) (Match, bool) {
		if !startsWord(text, at) {
			return Match{}, false
		}
		end := chars.skip(text, after, most+1)
		for end > after && text[end-1] == '.' {
			end-- // A full stop ends the sentence.
		}
		// A title or a quotation may have been cut in the middle of a key.
		isCut := end-after >= leastOfCutKey && bytes.HasPrefix(text[end:], []byte("…"))
		if end-after < least && !isCut || end-after > most || isPlaceholder(text[after:end]) {
			return Match{}, false
		}
		// A name may start as a key does, but would seldom have just its length too.
		isName := (least != most || isCut) && readsAsWords(text[after:end])
		return Match{Start: at, End: end, Hint: string(text[at:after]) + "…"}, !isName
	}
}

// startsWord reports whether text[at] isn't the middle of a word, or of a run of base64.
// A colour code or a percent escape before it doesn't count as part of a word.
func startsWord(text []byte, at int) bool {
	if at == 0 || !isAlphanumeric(text[at-1]) {
		return true
	}
	if at >= 3 && text[at-3] == '%' {
		return true
	}
	before := bytes.TrimRight(text[max(0, at-24):at-1], digits+";")
	return bytes.HasSuffix(before, []byte("\x1b["))
}

// webToken reads a signed JSON Web Token, which is three parts with dots between them.
func webToken(chars *charset) reader {
	const leastPart, mostPart = 16, 8192
	return func(text []byte, at, _ int) (Match, bool) {
		if !startsWord(text, at) {
			return Match{}, false
		}
		end := at
		for _, separator := range [...]string{"", ".eyJ", "."} {
			if !bytes.HasPrefix(text[end:], []byte(separator)) {
				return Match{}, false
			}
			start := end + len(separator)
			end = chars.skip(text, start, mostPart)
			if end-start+len(separator) < leastPart {
				return Match{}, false
			}
		}
		return Match{Start: at, End: end, Hint: "eyJ…"}, true
	}
}
