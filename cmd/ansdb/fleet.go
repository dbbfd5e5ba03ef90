package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/keep/fleet"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
)

// endpoint is the flag of each command that takes a target.
type endpoint struct {
	Endpoint string `placeholder:"URL" help:"The server of an s3:// target (default: $$AWS_ENDPOINT_URL, else Amazon's)."`
}

type pushCommand struct {
	Target string `arg:"" help:"s3://BUCKET/PREFIX or file:///FOLDER. Many ledgers can share one."`
	signing
	endpoint
}

func (*pushCommand) Help() string {
	return `It uploads the events that the target lacks, signs a checkpoint there, and removes what has been erased since the last push. It is safe to stop and to run again. If the target has other events of this ledger, that is a fork, and it exits 3. Credentials come from the AWS_* variables or the shared credentials file.

Example:

	ansdb push s3://audit/agents
	ansdb push file:///mnt/audit`
}

func (c *pushCommand) Run(a *app) error {
	storage, err := fleet.Open(c.Target, c.Endpoint)
	if err != nil {
		return asUsage(err)
	}
	if folder, ok := storage.(fleet.Folder); ok {
		if dir, err := a.dir(); err == nil && textio.WouldBeInside(string(folder), dir) {
			return usageError{fmt.Errorf("%s is inside the store's folder: name a place outside it", c.Target)}
		}
	}
	db, err := a.open()
	if err != nil {
		return err
	}
	a.opened = false // What is wrong with a target is no reason to restore the store.
	bar := progress{doing: "pushing"}
	pushed, err := fleet.Push(a.ctx, db, storage, fleet.PushOptions{SigningKey: c.SigningKey, Progress: bar.show})
	if bar.clear(); err != nil && !is[*ledger.IntegrityError](err) && pushed.Segments > 0 {
		return fmt.Errorf("%w\n%s had been uploaded, and pushing again carries on", err, render.Count(pushed.Events, "event"))
	} else if err != nil {
		return err
	}
	did := "nothing new to push to " + storage.String()
	if pushed.Segments > 0 {
		did = fmt.Sprintf("pushed %s in %s to %s", render.Count(pushed.Events, "event"), render.Count(pushed.Segments, "segment"), storage)
	} else if pushed.Signed > 0 {
		did = fmt.Sprintf("finished an earlier push of %s to %s", render.Count(pushed.Signed, "event"), storage)
	}
	if pushed.Replaced > 0 {
		did += ", and removed erased bodies from " + render.Count(pushed.Replaced, "segment")
	}
	if pushed.Behind > 0 {
		warn(fmt.Sprintf("another copy of this ledger has pushed %s that this store lacks, so appending here would make a fork", render.Count(pushed.Behind, "event")))
	}
	return a.print(pushed, "%s; the checkpoint of %s covers %s", did, pushed.Origin, render.Count(pushed.Size, "event"))
}

type pullCommand struct {
	Target string `arg:"" help:"s3://BUCKET/PREFIX or file:///FOLDER."`
	Origin string `placeholder:"ORIGIN" help:"Which ledger, if there are several: its origin, or the first of its hex digits."`
	Key    string `placeholder:"VKEY" help:"The verifier key, or a file that has it (default: the one that the replica has pinned, else the target's)."`
	endpoint
}

func (*pullCommand) Help() string {
	return `A new or empty store becomes a read-only replica, and pins the ledger's verifier key. Later pulls catch it up, and apply erasures. Nothing is stored unless it matches the signed checkpoint.

Example:

	ansdb pull s3://audit/agents --origin 69cc6a48 --key build-7.vkey --dir ./build-7
	ansdb pull s3://audit/agents --dir ./build-7`
}

func (c *pullCommand) Run(a *app) error {
	storage, err := fleet.Open(c.Target, c.Endpoint)
	if err != nil {
		return asUsage(err)
	}
	keys, err := givenKeys(c.Key)
	if err != nil {
		return err
	}
	db, err := a.openUnlessNew()
	if err != nil {
		return err
	}
	bar := progress{doing: "pulling"}
	pulled, err := fleet.Pull(a.ctx, db, storage, fleet.PullOptions{Origin: c.Origin, Keys: keys, Progress: bar.show, Create: a.create})
	a.opened = false // What is wrong with a target is no reason to restore the store.
	if bar.clear(); err != nil {
		return asUsage(err)
	} else if !pulled.Trusted {
		fmt.Fprintf(os.Stderr, "note: the replica has pinned the key that the target offered; compare it with \"ansdb anchor --public-key\" at the source:\n  %s\n", render.Safe(pulled.Key))
	}
	return a.print(pulled, "pulled %s of %s; the head is %d %s", render.Count(pulled.Events, "event"), pulled.Origin, pulled.Head.Seq, pulled.Head.Hash)
}

func (c *verifyCommand) verifyFleet(a *app) error {
	storage, err := fleet.Open(c.Target, c.Endpoint)
	if err != nil && !strings.Contains(c.Target, "://") {
		return usageError{fmt.Errorf("%w; an export goes with --file", err)}
	} else if err != nil {
		return asUsage(err)
	}
	keys, err := givenKeys(c.Key)
	if err != nil {
		return err
	}
	bar := progress{doing: "verifying"}
	verdicts, err := fleet.Verify(a.ctx, storage, fleet.VerifyOptions{Keys: keys, Progress: bar.show})
	if bar.clear(); err != nil {
		return asUsage(err)
	}
	bad := len(slices.DeleteFunc(slices.Clone(verdicts), func(v fleet.Verdict) bool { return v.OK }))
	if a.json {
		err = render.Object(os.Stdout, struct {
			OK      bool            `json:"ok"`
			Ledgers []fleet.Verdict `json:"ledgers"`
		}{bad == 0, verdicts})
	} else {
		err = fleet.PrintVerdicts(os.Stdout, verdicts, styleOf(os.Stdout))
	}
	if bad > 0 {
		advice := "If a ledger is damaged, keep a copy. Then delete its folder there, and push again from its store or a replica"
		if keys != "" {
			advice = "First check that the keys and the prefix are the right ones.\n" + advice
		}
		// A closed pipe must not hide this.
		return &ledger.IntegrityError{Reason: fmt.Sprintf("%d of %s under %s failed\n%s", bad, render.Count(len(verdicts), "ledger"), storage, advice)}
	}
	return err
}

// givenKeys returns the value of --key, or the text of the file that it names.
func givenKeys(flag string) (string, error) {
	text, err := os.ReadFile(flag)
	if unread, ok := errors.AsType[*fs.PathError](err); ok && flag != "" && !strings.Contains(flag, "+") {
		return "", fmt.Errorf("--key is no key, and can't be read as a file (%w): %w", unread.Err, ledger.ErrBadKey)
	} else if err != nil {
		return flag, nil //nolint:nilerr // What names no file is a key.
	}
	in, err := textio.Decode(bytes.NewReader(text))
	if err == nil {
		text, err = io.ReadAll(in)
	}
	if err == nil && len(bytes.TrimSpace(text)) == 0 {
		err = fmt.Errorf("%s is empty: %w", flag, ledger.ErrBadKey)
	}
	return string(text), err
}

func asUsage(err error) error {
	if is[fleet.UsageError](err) {
		return usageError{err}
	}
	return err
}
