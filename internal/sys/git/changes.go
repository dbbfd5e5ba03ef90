package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// maxText is the size of the largest file whose text is read.
const maxText = 2 << 20

// Change is what a commit did to one file, against one parent.
type Change struct {
	// Path is the file's, and OldPath is where it was, which differs only if it was renamed.
	Path, OldPath string
	// Before and After are "" where there was no such file.
	Before, After string
	Deleted       bool
	// Opaque says that there is no text: it is binary, over 2 MiB, a submodule, or not in a partial clone.
	Opaque bool
}

// Changes returns the files in which a commit differs from a parent, which is "" for a root commit.
func (r *Repo) Changes(ctx context.Context, parent, commit string) ([]Change, error) {
	args := []string{"diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-commit-id", "--no-ext-diff", "--no-textconv", "--find-renames", "--root"}
	if parent != "" {
		args = append(args, parent)
	}
	list, err := r.run(ctx, append(args, commit, "--")...)
	if err != nil {
		return nil, err
	}
	var (
		changes []Change
		blobs   []string
	)
	// Each is ":MODE MODE BLOB BLOB STATUS" and a path, or two for a rename.
	for rest := fields(list); len(rest) > 0; {
		words, paths := strings.Fields(rest[0]), 1
		if len(words) == 5 && words[4][0] == 'R' {
			paths = 2
		}
		if len(words) != 5 || len(rest) <= paths {
			return nil, fmt.Errorf("git diff-tree printed %.80q, which is no change", rest[0])
		}
		changes = append(changes, Change{OldPath: rest[1], Path: rest[paths], Deleted: words[4] == "D"})
		blobs, rest = append(blobs, words[2], words[3]), rest[paths+1:]
	}
	texts, err := r.texts(ctx, blobs)
	if err != nil {
		return nil, err
	}
	for i := range changes {
		before, after := texts[2*i], texts[2*i+1]
		if before == nil || after == nil {
			changes[i].Opaque = true
		} else {
			changes[i].Before, changes[i].After = *before, *after
		}
	}
	return changes, nil
}

// texts returns the text of each blob, or nil if it has none. A hash of zeros is the empty text.
func (r *Repo) texts(ctx context.Context, blobs []string) ([]*string, error) {
	cmd := r.command(ctx, "cat-file", "--batch")
	cmd.Stdin = strings.NewReader(strings.Join(append(slices.Clone(blobs), ""), "\n"))
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	in, texts := bufio.NewReader(pipe), make([]*string, len(blobs))
	for i := 0; i < len(blobs) && err == nil; i++ {
		texts[i], err = readBlob(in)
		if strings.Trim(blobs[i], "0") == "" {
			texts[i] = new("")
		}
	}
	if err := errors.Join(err, pipe.Close(), cmd.Wait()); err != nil {
		return nil, fmt.Errorf("reading files with git cat-file: %w", err)
	}
	return texts, nil
}

// readBlob reads "HASH missing", or else "HASH TYPE SIZE" and then the object and a newline.
func readBlob(in *bufio.Reader) (*string, error) {
	header, err := in.ReadString('\n')
	words := strings.Fields(header)
	if err != nil || len(words) != 3 {
		return nil, err
	}
	size, err := strconv.Atoi(words[2])
	if err != nil {
		return nil, err
	}
	if words[1] != "blob" || size > maxText {
		_, err := in.Discard(size + 1)
		return nil, err
	}
	data := make([]byte, size+1)
	if _, err := io.ReadFull(in, data); err != nil || slices.Contains(data, 0) {
		return nil, err
	}
	return new(string(data[:size])), nil
}
