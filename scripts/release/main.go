// Command release builds ansdb's archives and their checksums from the commit that
// is checked out. One commit, version and Go toolchain always give the same bytes.
//
//	go run ./scripts/release [-o dist] [-version v1.2.3] [linux/amd64 …]
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/show/completion"
)

const versionPackage = "github.com/ansdb/ansdb/internal/sys/version"

var allTargets = []string{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64"}

func main() {
	out := flag.String("o", "dist", "the folder for the archives")
	version := flag.String("version", "", "the version (default: from git describe)")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = allTargets
	}
	if err := run(*out, *version, targets); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(out, version string, targets []string) error {
	r, err := checkedOut(version)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, target := range targets {
		name, archive, err := r.archive(target)
		if err == nil {
			err = os.WriteFile(filepath.Join(out, name), archive, 0o644)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}

// release is a commit to be built.
type release struct {
	root, version, commit string
	time                  time.Time
}

func checkedOut(version string) (r release, err error) {
	git := func(args ...string) (out string) {
		if err == nil {
			out, err = r.output(nil, "git", args...)
		}
		return out
	}
	r.root = git("rev-parse", "--show-toplevel")
	if changes := git("status", "--porcelain"); changes != "" {
		return r, fmt.Errorf("a release is built from a commit, and these are not committed:\n%s", changes)
	}
	r.version, r.commit = version, git("rev-parse", "HEAD")
	if version == "" {
		r.version = git("describe", "--tags", "--always", "--match", "v*")
	}
	seconds, _ := strconv.ParseInt(git("log", "-1", "--no-show-signature", "--format=%ct"), 10, 64)
	r.time = time.Unix(seconds, 0).UTC()
	return r, err
}

// output runs a program in the checkout, with more variables in its environment.
func (r release) output(env []string, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = r.root, append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", program, args[0], err)
	}
	return strings.TrimRight(string(out), "\r\n"), nil
}

func (r release) archive(target string) (name string, archive []byte, err error) {
	system, processor, ok := strings.Cut(target, "/")
	if !ok {
		return "", nil, fmt.Errorf("a target is one of %s", strings.Join(allTargets, ", "))
	}
	// Whatever the builder has set for these would change the bytes.
	env := []string{"GOOS=" + system, "GOARCH=" + processor, "CGO_ENABLED=0", "GOFLAGS=-mod=readonly", "GOWORK=off", "GOAMD64=v1", "GOARM64=v8.0", "GOEXPERIMENT=", "GOFIPS140=off"}
	suffix, extension, pack := "", ".tar.gz", packTar
	if system == "windows" {
		suffix, extension, pack = ".exe", ".zip", packZip
	}
	files, err := r.documents()
	if err != nil {
		return "", nil, err
	}
	notices, err := r.notices(env)
	if err != nil {
		return "", nil, err
	}
	files = append(files, file{"THIRD_PARTY_NOTICES.txt", 0o644, notices})
	for _, program := range []string{"ansdb", "ansdb-hook"} {
		binary, err := r.build(env, program)
		if err != nil {
			return "", nil, err
		}
		files = append(files, file{program + suffix, 0o755, binary})
	}
	folder := fmt.Sprintf("ansdb_%s_%s_%s", strings.TrimPrefix(r.version, "v"), system, processor)
	archive, err = pack(folder, files, r.time)
	return folder + extension, archive, err
}

func (r release) build(env []string, program string) (binary []byte, err error) {
	dir, err := os.MkdirTemp("", "ansdb-release-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	path := filepath.Join(dir, program)
	link := fmt.Sprintf("-ldflags=-s -w -X %[1]s.release=%[2]s -X %[1]s.commit=%[3]s", versionPackage, r.version, r.commit)
	if _, err := r.output(env, "go", "build", "-trimpath", "-buildvcs=false", link, "-o", path, "./cmd/"+program); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// documents returns the files that are the same for every target.
func (r release) documents() (files []file, err error) {
	names, err := r.output(nil, "git", "ls-files", "README.md", "FORMAT.md", "LICENSE", "docs", "examples", ":!docs/*.go")
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(names, "\n") {
		data, err := os.ReadFile(filepath.Join(r.root, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name, 0o644, data})
		if bytes.HasPrefix(data, []byte("#!")) {
			files[len(files)-1].mode = 0o755
		}
	}
	for _, c := range []struct{ shell, name string }{{"bash", "ansdb.bash"}, {"fish", "ansdb.fish"}, {"zsh", "_ansdb"}} {
		script, err := completion.Script(c.shell)
		if err != nil {
			return nil, err
		}
		files = append(files, file{"completions/" + c.name, 0o644, []byte(script)})
	}
	return files, nil
}
