//go:build !linux

package sandbox

import "testing"

// Init does nothing on this system.
func Init() {}

// Run skips the test, because only Linux has namespaces.
func Run(t *testing.T, _ func() Mounts, _ func()) {
	t.Skip("no namespace can be made: this is not Linux")
}
