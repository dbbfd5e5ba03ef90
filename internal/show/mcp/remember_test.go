package mcp

import (
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestAFactWithNoAgentComesBackInKnew(t *testing.T) {
	c := inMemory(t, serverOf(storetest.With(t, `{"kind":"observation","agent":"finch","session":"s1","body":{"text":"hello"}}
{"kind":"fact","subject":"crm","body":{"predicate":"plan","value":"unrelated"}}
`)))
	c.answers("remember", `{"subject":"db","predicate":"port","value":"shared-5433"}`, `"seq"`)
	c.answers("remember", `{"agent":"wren","subject":"db","predicate":"user","value":"private"}`, `"seq"`)
	if text := c.answers("knew", `{"agent":"finch"}`, "shared-5433"); strings.Contains(text, "private") || strings.Contains(text, "unrelated") {
		t.Errorf("finch knew facts that are not its own: %s", text)
	}
	c.answers("remember", `{"subject":"db","predicate":"port","retract":true}`, `"seq"`)
	c.answers("knew", `{"agent":"finch"}`, `"facts":[]`)
}
