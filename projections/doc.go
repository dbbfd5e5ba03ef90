// Package projections has the results that ansdb derives from the ledger: an
// agent's [Condition], its [Agenda], its skills' grades and the kernel's [CogState].
// A query.Knowledge holds them, and a workflow's stages are given them.
//
// Each is a pure fold over events, at one valid time and one point of the record.
// Package kind has the vocabulary of those events, and package facts the facts.
package projections
