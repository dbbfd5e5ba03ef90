package main

import "testing"

func TestAFleetsKeysServeOneAnchor(t *testing.T) {
	const keys = "ansdb/aa+1+A\r\nansdb/bb+2+B\n"
	for signed, want := range map[string]string{"ansdb/bb\n3\n": "ansdb/bb+2+B", "ansdb/cc\n3\n": "ansdb/aa+1+A"} {
		if got := keyFor([]byte(signed), keys); got != want {
			t.Errorf("for %q it picks %q, want %q", signed, got, want)
		}
	}
}
