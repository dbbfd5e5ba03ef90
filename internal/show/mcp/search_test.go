package mcp

import (
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestSearch(t *testing.T) {
	c := inMemory(t, serverOf(storetest.With(t, stuck)))
	c.call("search", `{"words":"shi*","kind":"observation"}`, false, `"session":"s1"`, `"snippet":"Ship it"`)
	c.call("search", `{"words":"hip i","fixed":true}`, false, `"snippet":"Ship it"`)
	c.call("search", `{"words":"absent"}`, false, `[]`)
	c.call("search", `{"words":"(","regex":true}`, true, "missing closing")
	c.call("search", `{"words":"a","regex":true,"fixed":true}`, true, "not both")
	c.call("search", `{"words":"a","limit":-1}`, true, "limit must be")
}
