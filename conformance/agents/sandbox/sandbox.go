// Package sandbox runs a test where it can reach neither the network nor the user's files.
//
// The test binary runs three times. The first is the one that go test started. It starts
// the second in new namespaces, with the privileges to furnish them. The second starts
// the third without those privileges, and only the third runs the test's body.
package sandbox

// Home is the only folder in the sandbox that outlives it. It is the test's
// ArtifactDir, so go test -artifacts keeps it.
const Home = "/home/user"

// Mounts maps a path in the sandbox to the file or folder that is seen there, read-only.
type Mounts map[string]string
