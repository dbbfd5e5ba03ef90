package format

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/projections/kind"
)

// maxHeldBytes is how much of a conversation decides its session.
const maxHeldBytes = 32 << 20

// Thread is the sink of one conversation whose session has no name, or a name that
// another may have too. An event's ID says only where in the conversation it is: a
// message's place, and after a dot, which part of that message.
//
// It goes to the first session that has nothing different in any of the same places.
// So a conversation that was copied or has grown finds its session again, and two
// that merely start alike are each stored whole.
type Thread struct {
	Sink
	// Name is the session that the source gives, or "".
	Name string

	session, place string
	held           []heldEvent
	heldSize       int
	// storedTimes has the time of each stored message, if some have gained a part.
	storedTimes map[string]time.Time
	// stored has the digests of the session's events by their place, and erased the places
	// of those that have no body any more.
	stored map[string][]string
	erased map[string]bool
}

type heldEvent struct {
	Event
	digest string
}

// Add implements Sink.
func (t *Thread) Add(e Event) error {
	// A message's first part takes its place, so that messages of different parts differ.
	identity := cmp.Or(e.ContentKind, e.Kind)
	if place, _, _ := strings.Cut(e.ID, "."); place != t.place {
		e.ID, t.place = place, place
	} else if e.ID == place {
		e.ID += "." + identity
	}
	held := heldEvent{e, ContentDigest(identity, e.Content)}
	if held.Content = nil; t.session != "" {
		return t.pass(held)
	}
	if t.held, t.heldSize = append(t.held, held), t.heldSize+len(e.Body)+256; t.heldSize > maxHeldBytes {
		_, err := t.Flush()
		return err
	}
	return nil
}

// Flush passes on what is held, and returns the session. One that has no name, and
// nothing yet but a system prompt, can't be told from any other, and has no session.
func (t *Thread) Flush() (session string, err error) {
	if t.session == "" {
		if t.session, err = t.choose(); t.session == "" {
			return "", err
		}
	}
	for _, held := range t.held {
		if err := t.pass(held); err != nil {
			return "", err
		}
	}
	t.held, t.heldSize = nil, 0
	return t.session, nil
}

func (t *Thread) pass(e heldEvent) error {
	place, _, isPart := strings.Cut(e.ID, ".")
	// A new part of an erased message would bring its text back.
	if isPart && t.erased[place] && t.stored[e.ID] == nil {
		return nil
	}
	stored, ok := t.storedTimes[place]
	if ok && isPart {
		e.Time = stored
	}
	e.Session, e.ID = t.session, Digest(t.session, e.digest)+":"+e.ID
	return t.Sink.Add(e.Event)
}

func (t *Thread) choose() (string, error) {
	const nameDigits = 12
	session := t.Name
	if session == "" {
		opening := slices.IndexFunc(t.held, func(e heldEvent) bool { return e.Kind != kind.System && e.Kind != kind.Session })
		if opening < 0 && t.heldSize <= maxHeldBytes {
			return "", nil
		}
		session = t.held[max(opening, 0)].digest[:nameDigits]
	}
	for {
		ids, err := t.IDs(session)
		if err != nil {
			return "", err
		}
		stored := make(map[string][]string, len(ids))
		for _, id := range ids {
			digest, place, _ := strings.Cut(id, ":")
			// A source that numbers its own rows may use a number twice.
			stored[place] = append(stored[place], digest)
		}
		i := slices.IndexFunc(t.held, func(e heldEvent) bool {
			digests, taken := stored[e.ID]
			return taken && !slices.Contains(digests, Digest(session, e.digest))
		})
		if i < 0 {
			return session, t.findStoredTimes(session, stored)
		}
		if session = Digest(session, t.held[i].ID, t.held[i].digest)[:nameDigits]; t.Name != "" {
			session = t.Name + "~" + session
		}
	}
}

// findStoredTimes is for a part of a stored message that an earlier reader didn't make, such
// as a call. It must go beside that message, whose time may be one that the file no longer has.
func (t *Thread) findStoredTimes(session string, stored map[string][]string) error {
	gained := slices.ContainsFunc(t.held, func(e heldEvent) bool {
		place, _, _ := strings.Cut(e.ID, ".")
		return stored[place] != nil && stored[e.ID] == nil
	})
	if !gained {
		return nil
	}
	times, err := t.Times(session)
	t.storedTimes = make(map[string]time.Time, len(times))
	t.stored, t.erased = stored, map[string]bool{}
	for id, at := range times {
		_, place, _ := strings.Cut(id, ":")
		if at.IsZero() {
			t.erased[place] = true
			continue
		}
		// A place that was used twice has no one time.
		if len(stored[place]) == 1 {
			t.storedTimes[place] = at
		}
	}
	return err
}
