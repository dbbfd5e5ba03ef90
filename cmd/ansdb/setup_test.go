package main

import (
	"bufio"
	"strings"
	"testing"
)

func TestOnlyAYesIsAgreement(t *testing.T) {
	for typed, want := range map[string]bool{"y\n": true, " Yes\r\n": true, "what?\ny\n": true, "n\ny\n": false, "\ny\n": false, "y": false, "": false} { //nolint:gocritic // The spaces are typed.
		got, _ := askYesNo(bufio.NewReader(strings.NewReader(typed)), "Go ahead?")
		if got != want {
			t.Errorf("%q counts as %t", typed, got)
		}
	}
}
