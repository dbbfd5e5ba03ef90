// Package factindex keeps the index of facts, and reads it by the rules that
// package facts describes.
package factindex

import "github.com/ansdb/ansdb/projections/facts"

// At and the rest are the types of package facts, which this package fills in.
type (
	At        = facts.At
	Change    = facts.Change
	Fact      = facts.Fact
	Filter    = facts.Filter
	Key       = facts.Key
	Revision  = facts.Revision
	Statement = facts.Statement
)
