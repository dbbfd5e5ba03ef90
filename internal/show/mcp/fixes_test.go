package mcp

import (
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestFixes(t *testing.T) {
	c := inMemory(t, serverOf(storetest.With(t, `
{"kind":"tool.result","agent":"finch","session":"s1","body":{"call_id":"1","tool":"Bash","input":{"command":"pytest"},"outcome":"failed","output":"No module named yaml"}}
{"kind":"tool.result","agent":"finch","session":"s1","body":{"call_id":"2","tool":"Bash","input":{"command":"uv add pyyaml"},"outcome":"ok"}}
{"kind":"tool.result","agent":"finch","session":"s1","body":{"call_id":"3","tool":"Bash","input":{"command":"pytest"},"outcome":"ok","output":"1 passed in 1s"}}
`)))
	c.call("fixes", `{"words":"YAML module"}`, false, `"command":"uv add pyyaml"`, `"proof":3`)
	c.call("fixes", `{"words":"toml"}`, false, `[]`)
	c.call("fixes", `{"project":"other"}`, false, `[]`)
	c.call("fixes", `{"limit":-1}`, true, "limit must be")
}
