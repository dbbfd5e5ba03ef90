package mcp

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/projection/conversation"
	"github.com/ansdb/ansdb/internal/storetest"
)

func TestSessions(t *testing.T) {
	c := inMemory(t, serverOf(storetest.With(t, stuck)))
	c.call("sessions", `{"words":"ship"}`, false, `"session":"s1"`, `"title":"Ship it"`)
	c.call("sessions", `{"words":"absent"}`, false, `[]`)
	c.call("sessions", `{"limit":-1}`, true, "limit must be")
	c.call("sessions", `{"since":"9999w"}`, false, `"session":"s1"`)
	c.call("search", `{"words":"ship","since":"9999w"}`, false, `"session":"s1"`)
	c.call("sessions", `{"since":"whenever"}`, true, "since:")
}

func TestShowGivesEachItemOnceOverItsPages(t *testing.T) {
	const prompts, huge = 300, 100
	var events strings.Builder
	for i := range prompts {
		words := 50
		if i == huge {
			words = maxResult
		}
		fmt.Fprintf(&events, `{"kind":"observation","agent":"finch","session":"s1","body":{"text":"%d %s"}}`+"\n", i, strings.Repeat("word ", words))
	}
	c := inMemory(t, serverOf(storetest.With(t, events.String())))
	seen, pages := 0, 0
	for from := new(uint64(0)); from != nil; pages++ {
		var page conversation.Page
		result := c.call("show", fmt.Sprintf(`{"session":"s","from":%d,"full":true}`, *from), false)
		storetest.Check(t, json.NewDecoder(strings.NewReader(result)).Decode(&page))
		for _, item := range page.Items {
			if !strings.HasPrefix(item.Text, fmt.Sprint(seen, " word")) {
				t.Fatalf("item %d is %.20q", seen, item.Text)
			}
			seen++
		}
		from = page.Next
	}
	if seen != prompts || pages < 3 {
		t.Errorf("%d pages had %d items", pages, seen)
	}
	c.call("show", `{"session":"absent"}`, true, "no session starts with")
	c.call("show", `{"from":1,"around":2}`, true, "not both")
}
