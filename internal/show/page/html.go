package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"slices"
)

// These are built from web/ by "npm run build".
var (
	//go:embed bundle/app.js
	appScript string
	//go:embed bundle/app.css
	appStyle string
)

// Policy returns the page's Content-Security-Policy. It allows its own script and style sheet, by
// hash, and for a live page requests to its own server.
func Policy(isLive bool) string {
	policy := "default-src 'none'; script-src " + digest(appScript) + "; style-src " + digest(appStyle) +
		"; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
	if isLive {
		policy += "; connect-src 'self'"
	}
	return policy
}

// HTML returns the page. data is a report as JSON with < escaped, or nil for a live page.
func HTML(data []byte) []byte {
	before := `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="` + Policy(data == nil) + `">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>ansdb</title>
<style>` + appStyle + `</style>
<noscript>This page needs JavaScript.</noscript>
<div id="app"></div>
<script id="report" type="application/json">`
	after := "</script>\n<script type=\"module\">" + appScript + "</script>\n</html>\n"
	return slices.Concat([]byte(before), data, []byte(after))
}

func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
