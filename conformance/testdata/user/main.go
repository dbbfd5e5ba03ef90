// Command user records an instruction and a fact with the library, and asks what was known.
// Its arguments are a new store, and one that the ansdb command has imported into.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/projections/facts"
	"github.com/ansdb/ansdb/projections/kind"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx := context.Background()
	db := must(ansdb.Open(ctx, os.Args[1]))
	must(db.Append(ctx, []ansdb.Entry{{Kind: kind.Observation, Agent: "finch", Session: "s", Body: json.RawMessage(`{"text":"Fix the upload."}`)}}))
	must(db.Facts().Record(ctx, facts.Statement{Key: facts.Key{Agent: "finch", Subject: "ci", Predicate: "status"}, Value: "green"}))
	knew := must(db.Knew(ctx, ansdb.Question{Agent: "finch"}))
	must(db.Verify(ctx))
	fmt.Println(knew.Instruction.Text, string(knew.Facts[0].Value))
	must(0, db.Close())

	db = must(ansdb.Open(ctx, os.Args[2], ansdb.MustExist()))
	knew = must(db.Knew(ctx, ansdb.Question{Agent: "claude-code"}))
	must(db.Verify(ctx))
	fmt.Println(knew.Instruction.Text)
	must(0, db.Close())
}
