// Package factindex keeps the index of facts, and reads it by the rules that
// package facts describes.
package factindex

import "github.com/ansdb/ansdb/projections/facts"

// These are the types of package facts, which this package fills in.
type (
	// At is a point on both axes of time.
	At = facts.At
	// Change is a key whose value differs between two points.
	Change = facts.Change
	// Fact is a key's value over a period.
	Fact = facts.Fact
	// Filter is a choice of keys.
	Filter = facts.Filter
	// Key is what identifies a fact.
	Key = facts.Key
	// Revision is one event in a key's history.
	Revision = facts.Revision
	// Statement is something to record about a key.
	Statement = facts.Statement
)
