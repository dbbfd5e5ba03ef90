// Package skillfile reads SKILL.md files, whose front matter is often not valid YAML.
package skillfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// Name is a skill's file.
	Name = "SKILL.md"
	// Quarantine is the folder that holds the skills which the witness set aside.
	Quarantine = "witness-quarantine"
)

// Is reports whether a path, of any system, names a skill's file.
func Is(path string) bool {
	return strings.EqualFold(path[strings.LastIndexAny(path, `/\`)+1:], Name)
}

// FrontMatter returns each top-level key's value as one line of text, with the items
// of a list separated by commas.
func FrontMatter(text string) map[string]string {
	fields := map[string]string{}
	first, rest, _ := strings.Cut(strings.TrimLeft(text, "\ufeff\r\n"), "\n")
	if strings.TrimSpace(first) != "---" {
		return fields
	}
	var key string
	for line := range strings.Lines(rest) {
		trimmed := strings.TrimSpace(line)
		name, value, isKey := strings.Cut(trimmed, ":")
		switch item, isItem := strings.CutPrefix(trimmed, "- "); {
		case trimmed == "---":
			return fields
		case trimmed == "" || trimmed[0] == '#':
		case isItem:
			fields[key] = strings.TrimPrefix(fields[key]+", "+unquote(item), ", ")
		case isKey && line[0] != ' ' && line[0] != '\t':
			key, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
			if strings.Trim(value, "|>+-") == "" {
				value = ""
			}
			fields[key] = unquote(value)
		default:
			fields[key] = strings.TrimSpace(fields[key] + " " + trimmed)
		}
	}
	return map[string]string{} // It was a rule across the page, not front matter.
}

func unquote(text string) string {
	if n := len(text); n >= 2 && text[0] == text[n-1] && strings.ContainsAny(text[:1], `"'`) {
		return text[1 : n-1]
	}
	return text
}

// List splits a value of FrontMatter into its items.
func List(value string) (items []string) {
	for item := range strings.SplitSeq(strings.Trim(value, "[]"), ",") {
		item = unquote(strings.TrimSpace(item))
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Find lists the skills' files under root, less those in quarantine. A link to a
// skill's own folder counts, since that is how skills are often installed.
func Find(root string, quarantines ...string) (paths []string, err error) {
	// The separator makes the walk follow a root that is a link.
	root = filepath.Clean(root) + string(filepath.Separator)
	isQuarantine := func(path string) bool {
		return path != root && slices.ContainsFunc(quarantines, func(quarantine string) bool { return sameFile(path, quarantine) })
	}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == Quarantine || entry.Name() == ".git" || entry.Name() == "node_modules" || isQuarantine(path)):
			return filepath.SkipDir
		case entry.Type() == fs.ModeSymlink && !Is(path):
			path = filepath.Join(path, Name)
		}
		if info, err := os.Stat(path); Is(path) && err == nil && info.Mode().IsRegular() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}
