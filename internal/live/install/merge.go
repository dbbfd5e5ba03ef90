package install

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// parse reads an agent's settings, and refuses those that have no place for a hook.
func (a Agent) parse(settings []byte) (*document, error) {
	d := parse(settings, a.hasComments)
	if d.err != nil {
		return nil, d.err
	}
	hooks := d.root.get("hooks")
	if d.root.value.Kind() != rawjson.Object || isOtherThan(hooks, rawjson.Object) {
		return nil, errors.New(`the settings, and their "hooks", must be JSON objects`)
	}
	for _, event := range a.events {
		list := hooks.get(event)
		if isOtherThan(list, rawjson.Array) {
			return nil, fmt.Errorf("hooks.%s must be a list, not %s", event, list.value.Kind())
		}
	}
	return d, nil
}

func isOtherThan(n *node, kind rawjson.Kind) bool {
	return n != nil && n.value.Given() && n.value.Kind() != kind
}

// entries returns the hooks in an event's list, whether or not they are in groups.
func entries(list *node) (found []*node) {
	for _, item := range list.items(rawjson.Array) {
		group := item.get("hooks")
		if group != nil {
			found = append(found, group.items(rawjson.Array)...)
		} else {
			found = append(found, item)
		}
	}
	return found
}

// all returns the hooks of every event.
func (d *document) all() (found []*node) {
	for _, list := range d.root.get("hooks").items(rawjson.Object) {
		found = append(found, entries(list)...)
	}
	return found
}

// ours returns ansdb's hooks, of every event.
func (d *document) ours() []*node {
	return slices.DeleteFunc(d.all(), func(n *node) bool { return !isOurs(n) })
}

func isOurs(n *node) bool { return hookOf(n.value) != nil }

// isWrapped reports whether a hook is a command of the user's own that runs ansdb's.
func isWrapped(n *node) bool { return !isOurs(n) && hookWithin(n.value) != nil }

// eventsIn returns the agent's events, and any other to which the user has added ansdb's hook.
func (a Agent) eventsIn(d *document) []string {
	events := slices.Clone(a.events)
	for _, list := range d.root.get("hooks").items(rawjson.Object) {
		if !slices.Contains(events, list.key) && slices.ContainsFunc(entries(list), isOurs) {
			events = append(events, list.key)
		}
	}
	return events
}

// Merge returns the settings with the command as a hook of each event, in place of any earlier
// hook of ansdb's. All else keeps its text.
func (a Agent) Merge(settings []byte, command string) ([]byte, error) {
	d, err := a.parse(settings)
	if err != nil {
		return nil, err
	}
	events := slices.DeleteFunc(a.eventsIn(d), func(event string) bool {
		list := d.root.get("hooks").get(event)
		return slices.ContainsFunc(entries(list), a.matcher(command, event)) && a.stale(list, command) == nil
	})
	if len(events) == 0 {
		return settings, nil
	}
	d.layOut()
	if a.isFlat && d.root.get("version") == nil {
		d.add(d.root, "version", rawjson.Value("1"))
	}
	d.ensure(d.root, "hooks", "{}")
	for _, event := range events {
		a.mergeEvent(d, command, event)
	}
	return d.text, d.err
}

// matcher returns a test for the entry that Merge would write, or the user's own that stands for it.
func (a Agent) matcher(command, event string) func(*node) bool {
	return func(n *node) bool {
		return commandOf(n.value) == a.commandFor(command, event) && n.get("args") == nil || isWrapped(n)
	}
}

// stale returns a hook of ansdb's in an event's list that has another command or is a repeat, or nil.
func (a Agent) stale(list *node, command string) *node {
	all := entries(list)
	if len(all) == 0 {
		return nil
	}
	current := slices.IndexFunc(all, a.matcher(command, list.key))
	for i, n := range all {
		if i != current && isOurs(n) {
			return n
		}
	}
	return nil
}

func (a Agent) mergeEvent(d *document, command, event string) {
	list := func() *node { return d.root.get("hooks").get(event) }
	d.ensure(d.root.get("hooks"), event, "[]")
	if !slices.ContainsFunc(entries(list()), a.matcher(command, event)) {
		entry := a.entry(a.commandFor(command, event), event).Done()
		if !a.isFlat {
			entry = rawjson.Builder{}.Raw("hooks", rawjson.NewArray([]rawjson.Value{entry})).Done()
		}
		d.add(list(), "", entry)
	}
	for d.err == nil && a.stale(list(), command) != nil {
		d.removeEntry(a.stale(list(), command))
	}
}

// ensure gives an object an empty member, where it has none or null.
func (d *document) ensure(object *node, key, empty string) {
	member := object.get(key)
	if member == nil {
		d.add(object, key, rawjson.Value(empty))
	} else if !member.value.Given() {
		d.replace(member, []byte(empty))
	}
}

// removeEntry removes a hook, or the outermost of its group, its event and "hooks" that holds no other.
func (d *document) removeEntry(n *node) {
	for n.parent != d.root {
		isGroupsList := n.key == "hooks"
		if !isGroupsList && len(n.parent.children) > 1 {
			break
		}
		n = n.parent
	}
	d.remove(n)
}

// strip returns the settings without ansdb's hooks, and whether they then say nothing.
func (a Agent) strip(settings []byte) (text []byte, isEmpty bool, err error) {
	d, err := a.parse(settings)
	if err != nil {
		return nil, false, err
	}
	if len(d.ours()) == 0 {
		return settings, false, nil
	}
	for d.err == nil && len(d.ours()) > 0 {
		d.removeEntry(d.ours()[0])
	}
	hasComments := slices.Contains(d.text, '/')
	isEmpty = len(d.root.children) == 0 || a.isFlat && len(d.root.children) == 1 && d.root.get("version") != nil
	return d.text, isEmpty && !hasComments, d.err
}
