package kernel

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ansdb/ansdb/fixtures"
	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/internal/text/yamlfile"
)

const (
	classificationFile = "classification.json"
	routingFile        = "routing.json"
	graphFile          = "graph.json"
)

var builtin = sync.OnceValue(func() *Registry {
	r, err := loadJSON(func(name string) ([]byte, error) { return fixtures.Files.ReadFile("skills/" + name) })
	if err != nil {
		panic(err)
	}
	return r
})

// LoadRegistry reads a folder that has classification.json, routing.json and
// graph.json, or else a tree of SKILL.md files, less those in quarantine: in a
// folder called witness-quarantine, or in any of the quarantines inside the tree.
// It routes to the skills that share the most telling words with an input, and to none that shares none.
func LoadRegistry(dir string, quarantines ...string) (r *Registry, err error) {
	read := func(name string) ([]byte, error) { return yamlfile.ReadText(filepath.Join(dir, name)) }
	if slices.ContainsFunc([]string{classificationFile, routingFile, graphFile}, func(name string) bool {
		_, err := read(name)
		return !errors.Is(err, fs.ErrNotExist)
	}) {
		if r, err = loadJSON(read); err == nil {
			r.weigh(nil)
		}
	} else {
		r, err = loadTree(dir, quarantines)
	}
	if err != nil {
		return nil, fmt.Errorf("the skills in %s: %w", dir, err)
	}
	return r, nil
}

func loadJSON(read func(name string) ([]byte, error)) (*Registry, error) {
	var (
		skills []Skill
		lists  [2]map[string][]string
	)
	for i, name := range []string{routingFile, graphFile, classificationFile} {
		text, err := read(name)
		if err != nil {
			return nil, err
		}
		value, err := rawjson.Document(text)
		if err == nil && i < len(lists) {
			lists[i], err = parseLists(value)
		} else if err == nil {
			skills, err = parseSkills(value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return NewRegistry(skills, lists[0], lists[1])
}

func parseSkills(list rawjson.Value) (skills []Skill, err error) {
	if list.Kind() != rawjson.Array {
		return nil, fmt.Errorf(`it must be a list of skills, such as [{"name":"a","pure":true}], not %s`, list.Kind())
	}
	keys := []string{"name", "source_module", "recovery_hint", "pure"}
	for i, item := range list.Elements() {
		for key := range item.Members() {
			// Other keys are the registry's own business, unless they look like a slip.
			if hint := suggest.Hint(string(key), keys); hint != "" && !slices.Contains(keys, string(key)) {
				return nil, fmt.Errorf("skill %d has the key %.60q%s", i+1, key, hint)
			}
		}
		var s Skill
		if json.Unmarshal(item, &s) != nil || s.Name == "" {
			return nil, fmt.Errorf("skill %d needs a name; its source_module and recovery_hint must be text, and pure true or false: %.100s", i+1, item)
		}
		skills = append(skills, s)
	}
	return skills, nil
}

func parseLists(object rawjson.Value) (map[string][]string, error) {
	if object.Kind() != rawjson.Object {
		return nil, fmt.Errorf(`it must be an object with a list for each skill, such as {"a":["b"]}, not %s`, object.Kind())
	}
	lists := map[string][]string{}
	for name, value := range object.Members() {
		var list []string
		if _, taken := lists[string(name)]; taken {
			return nil, fmt.Errorf("the skill %.60q is there twice", name)
		} else if len(bytes.TrimSpace(name)) == 0 || json.Unmarshal(value, &list) != nil {
			return nil, fmt.Errorf("%.60q must be a skill's name with a list of strings, not %.60s", name, value)
		}
		lists[string(name)] = list
	}
	return lists, nil
}

func loadTree(dir string, quarantines []string) (*Registry, error) {
	paths, err := skillfile.Find(dir, quarantines...)
	if err != nil {
		return nil, err
	} else if len(paths) == 0 {
		return nil, fmt.Errorf("there is no %s, and no %s", classificationFile, skillfile.Name)
	}
	var skills []Skill
	keywords, after := map[string][]string{}, map[string][]string{}
	described, programs := map[string]string{}, map[string]program{}
	var badRuns error
	for _, path := range paths {
		text, err := yamlfile.ReadText(path)
		if err != nil {
			return nil, err
		}
		front := skillfile.FrontMatter(string(text))
		name := cmp.Or(front["name"], filepath.Base(filepath.Dir(path)))
		skills = append(skills, Skill{name, path, front["recovery_hint"], strings.EqualFold(front["pure"], "true")})
		keywords[name], after[name] = skillfile.List(front["keywords"]), skillfile.List(front["after"])
		described[name] = strings.ReplaceAll(name, "_", " ") + " " + front["description"]
		args, runErr := skillfile.Run(string(text))
		file, absErr := filepath.Abs(path)
		if err := errors.Join(runErr, absErr); err != nil {
			badRuns = errors.Join(badRuns, fmt.Errorf("%s: %w", path, err))
		} else if args != nil {
			programs[name] = program{file, args}
		}
	}
	r, err := NewRegistry(skills, keywords, after)
	if err != nil {
		return nil, err
	}
	r.weigh(described)
	r.programs, r.badRuns = programs, badRuns
	return r, nil
}
