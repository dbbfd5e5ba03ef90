package witness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/projection/grades"
)

const (
	// maxEntries is more files than one skill has, and bounds the search of its folder.
	maxEntries = 5000
	// maxStem leaves room for a number in a name of 255 bytes.
	maxStem = 240
)

// projectMarks are found in a project, a home folder or a store, and not in a skill.
var projectMarks = []string{".git", ".hg", ".svn", ".jj", ".claude", ".codex", ".ssh", "LOCK"}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isFolder is false for a link to one, and for a junction.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().Type() == fs.ModeDir
}

func isSkillsFolder(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return name == "skills" || name == ".skills"
}

// realPath resolves the links in as much of a path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	} else if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

func (w *witness) inQuarantine(file string) bool {
	return strings.Contains(skillfile.Slashed(file), "/"+skillfile.Quarantine+"/") ||
		slices.ContainsFunc(w.grades.Held(), func(s grades.Skill) bool { return skillfile.Within(file, s.Quarantine) })
}

// skillsFolderOf returns the skills folder that a skill's folder is in, directly or in
// a category, or says why that folder is not plainly the skill's own.
func skillsFolderOf(folder string) (string, error) {
	skills := filepath.Dir(folder)
	if !isSkillsFolder(skills) {
		switch {
		case !isSkillsFolder(filepath.Dir(skills)):
			return "", errors.New(`its folder is not in one called "skills"`)
		case !isFolder(skills):
			return "", errors.New("it is reached through a link out of the skills folder")
		case slices.ContainsFunc(append([]string{skillfile.Name}, projectMarks...), func(name string) bool { return exists(filepath.Join(skills, name)) }):
			return "", errors.New("its folder is part of another skill, or of a project")
		}
		skills = filepath.Dir(skills)
	}
	home, _ := os.UserHomeDir()
	switch {
	case !isFolder(folder):
		return "", errors.New("its folder is a link")
	case isSkillsFolder(folder):
		return "", errors.New("its folder is a skills folder")
	case home != "" && skillfile.Within(realPath(home), realPath(folder)):
		return "", errors.New("its folder is, or holds, the home folder")
	}
	return skills, holdsOneSkill(folder)
}

func holdsOneSkill(folder string) error {
	entries := 0
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case err != nil || path == folder:
			return err
		case entries > maxEntries:
			return fmt.Errorf("its folder has over %d files", maxEntries)
		case slices.Contains(projectMarks, entry.Name()):
			return fmt.Errorf("its folder has %s, as a project's does", entry.Name())
		case skillfile.Is(path) && filepath.Dir(path) != folder, entry.Type() == fs.ModeSymlink && exists(filepath.Join(path, skillfile.Name)):
			return errors.New("its folder holds other skills")
		case skillfile.Is(path) && !entry.Type().IsRegular():
			return errors.New("its file is a link")
		}
		return nil
	})
}

// quarantineFor returns the quarantine that a skill's folder may be moved into, or
// says why it must stay.
func (w *witness) quarantineFor(file, sha256 string) (string, error) {
	switch {
	case !filepath.IsAbs(file) || !holds(file, sha256):
		return "", errors.New("its file is gone, or is not the text that was graded")
	case w.inQuarantine(file):
		return "", errors.New("it is in a quarantine already")
	}
	folder := filepath.Dir(file)
	skills, err := skillsFolderOf(folder)
	if err != nil {
		return "", err
	}
	dir := w.settings.Dir
	switch beside := filepath.Join(filepath.Dir(skills), skillfile.Quarantine); {
	case dir == "" && exists(beside) && !isFolder(beside):
		return "", fmt.Errorf("%s is a link or a file", beside)
	case dir == "":
		return beside, nil
	case !filepath.IsAbs(dir):
		return "", errors.New("witness.dir is a path of another system")
	case skillfile.Within(realPath(dir), realPath(folder)) || realPath(dir) == realPath(skills) || realPath(dir) == realPath(filepath.Dir(folder)):
		return "", errors.New("witness.dir is the skills folder, or is inside the skill")
	}
	return filepath.Clean(dir), nil
}

// placeFor returns a free name for a skill's folder in its quarantine.
func (w *witness) placeFor(file, sha256 string) (string, error) {
	quarantine, err := w.quarantineFor(file, sha256)
	if err != nil {
		return "", err
	}
	name, held := filepath.Base(filepath.Dir(file)), w.grades.Held()
	place := filepath.Join(quarantine, name)
	for n := 2; exists(place) || slices.ContainsFunc(held, func(s grades.Skill) bool { return s.Quarantine == place }); n++ {
		place = filepath.Join(quarantine, fmt.Sprintf("%s-%d", strings.ToValidUTF8(name[:min(len(name), maxStem)], ""), n))
	}
	return place, nil
}

// moveFolder is one rename, so the folder is whole in one place or the other. It
// replaces nothing, and never copies.
func moveFolder(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	switch err := renameNoReplace(from, to); {
	case errors.Is(err, errOtherDevice):
		return fmt.Errorf("%s is on another file system, where a move can't be atomic: set witness.dir to a folder on the skill's own", filepath.Dir(to))
	case err != nil:
		return fmt.Errorf("moving it to %s: %w", to, err)
	}
	// The rename should be on disk before the ledger says so. Not every system can sync a folder.
	for _, parent := range []string{filepath.Dir(to), filepath.Dir(from)} {
		if dir, err := os.Open(parent); err == nil {
			_ = errors.Join(dir.Sync(), dir.Close())
		}
	}
	return nil
}
