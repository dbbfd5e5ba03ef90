// Package fleet keeps the ledgers of many machines under one prefix of a bucket, or in
// one folder: it pushes a ledger there, pulls a replica, and verifies them all.
//
// Writers need no lock. A segment is named by its first seq alone and is created only
// if that name is free, so whoever loses the race reads the winner's, and segments never
// overlap. docs/fleet.md specifies the layout.
package fleet
