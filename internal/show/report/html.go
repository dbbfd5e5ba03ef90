package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"strings"
)

//go:embed assets
var assets embed.FS

// scripts are joined, in this order, into the page's one module.
var scripts = []string{"dom.js", "time.js", "plot.js", "trail.js", "panel.js", "cards.js", "main.js"}

// WriteTo writes the page as HTML.
func (p *Page) WriteTo(w io.Writer) (int64, error) {
	// Marshal escapes <, > and &, so no text can end the element that holds it.
	data, err := json.Marshal(p)
	if err != nil {
		return 0, err
	}
	style, script := asset("report.css"), asset(scripts...)
	policy := "default-src 'none'; script-src " + digest(script) + "; style-src " + digest(style) +
		"; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
	// A replacer makes one pass, so a text that looks like a placeholder stays as it is.
	n, err := strings.NewReplacer(
		"{{policy}}", policy, "{{agent}}", html.EscapeString(p.Agent), "{{style}}", style, "{{data}}", string(data), "{{script}}", script,
	).WriteString(w, asset("page.html"))
	return int64(n), err
}

// asset joins files. A browser hashes a script with LF line ends, whatever the checkout had.
func asset(names ...string) string {
	var joined []byte
	for _, name := range names {
		content, err := assets.ReadFile("assets/" + name)
		if err != nil {
			panic(err)
		}
		joined = append(joined, content...)
	}
	return strings.ReplaceAll(string(joined), "\r\n", "\n")
}

func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
