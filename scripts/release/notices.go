package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-_.].*)?$`)

const (
	pricesLicence = "internal/judge/prices/LICENSE.genai-prices"
	pageLicences  = "internal/show/page/bundle/LICENSES.txt"
)

// notices returns the licences of Go, of every package that is linked in, of the price list, and of the web page's libraries.
func (r release) notices(env []string) ([]byte, error) {
	goRoot, err := r.output(env, "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	const format = "{{if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}"
	packages, err := r.output(env, "go", "list", "-deps", "-f", format, "./cmd/ansdb")
	if err != nil {
		return nil, err
	}
	paths := map[string]string{"@pydantic/genai-prices, the source of the price list: LICENSE": filepath.Join(r.root, pricesLicence)}
	paths["The web page's libraries"] = filepath.Join(r.root, pageLicences)
	for line := range strings.SplitSeq("Go\t"+goRoot+"\t"+goRoot+"\n"+packages, "\n") {
		if fields := strings.Split(line, "\t"); len(fields) == 3 {
			if err := findNotices(paths, fields[0], fields[1], fields[2]); err != nil {
				return nil, err
			}
		}
	}
	out := bytes.NewBufferString("ansdb includes the following software, under these terms.\n")
	for _, title := range slices.Sorted(maps.Keys(paths)) {
		text, err := os.ReadFile(paths[title])
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(out, "\n==== %s ====\n\n%s\n", title, bytes.TrimSpace(text))
	}
	return out.Bytes(), nil
}

// findNotices adds, by title, the notices from a package's folder up to its module's.
func findNotices(paths map[string]string, module, root, dir string) error {
	found := false
	for ; len(dir) >= len(root); dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if name := entry.Name(); !entry.IsDir() && noticeName.MatchString(name) && filepath.Ext(name) != ".go" {
				path := filepath.Join(dir, name)
				paths[module+": "+filepath.ToSlash(path[len(root)+1:])], found = path, true
			}
		}
	}
	if !found {
		return fmt.Errorf("%s has no licence in %s", module, root)
	}
	return nil
}
