package prices

import (
	"regexp"
	"strings"
	"sync"
)

// A name finds a price only if it is a listed name, once the parts that can't make it another
// model are taken off. Nothing is matched by its start, since gpt-5.3-codex-spark is not
// gpt-5.3-codex, and claude-opus-4.8-fast costs more than claude-opus-4.8.

type patterns struct{ window, bedrock, platformVersion, release *regexp.Regexp }

var compiled = sync.OnceValue(func() patterns {
	return patterns{
		window: regexp.MustCompile(`\[\d+[km]\]$`),
		bedrock: regexp.MustCompile(`^(?:(global|regional|us|us-gov|eu|apac|au|ca|jp)\.)?` +
			`(?:amazon|anthropic|deepseek|google|meta|mistral|nvidia|openai|qwen|writer)\.(.+?)(?:-v\d+(?::\d+)?|-\d:\d|:\d)?$`),
		platformVersion: regexp.MustCompile(`(?:-v\d+)?@(?:20\d{6}|\d{3}|default|latest)$`),
		release:         regexp.MustCompile(`-(?:20\d{6}|20\d\d-\d\d-\d\d|00\d|latest|customtools)$`),
	}
})

// name is a model's name, taken apart.
type name struct {
	// seller is Bedrock's price list, or else the last part of a prefix such as "openrouter/qwen/", or "".
	seller    string
	onBedrock bool
	// model is in lower case, with dashes for dots.
	model string
}

func parseName(text string) name {
	p := compiled()
	text = p.window.ReplaceAllString(strings.ToLower(strings.TrimSpace(text)), "")
	parts := strings.Split(text, "/")
	n := name{model: parts[len(parts)-1]}
	if len(parts) > 1 {
		n.seller = parts[len(parts)-2] + "/"
	}
	match := p.bedrock.FindStringSubmatch(n.model)
	if match != nil {
		n = name{seller: "bedrock/", onBedrock: true, model: match[2]}
		if match[1] == "global" {
			n.seller = "bedrock-global/"
		}
	}
	n.model = strings.ReplaceAll(p.platformVersion.ReplaceAllString(n.model, ""), ".", "-")
	return n
}

func (n name) undated() string { return compiled().release.ReplaceAllString(n.model, "") }

// keys lists what the name may be listed under, the most exact first.
func (n name) keys() []string {
	undated := n.undated()
	return []string{n.seller + n.model, n.seller + undated, n.model, undated}
}

// Key returns the form in which a name is listed.
func Key(model string) string {
	n := parseName(model)
	if n.onBedrock {
		// Bedrock's names have a date in some logs and none in others.
		return n.seller + n.undated()
	}
	return n.seller + n.model
}

// Plain returns a model's name without its seller, window or date, by which two spellings can be compared.
func Plain(model string) string { return parseName(model).undated() }
