package ui

// To sum up a session costs a fold and the judging of its claims, which is too slow to do for
// thousands at each request. So the catalog does it once for each, the latest first, and again
// only for those that change. It is in memory, so an erasure has no file of it to miss.

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/keep/secrets"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/show/page"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

const (
	// The catalog rests for three times as long as it has worked, within these bounds.
	leastPause = 500 * time.Millisecond
	mostPause  = 5 * time.Second
	// patience is how long a request waits for the first pass.
	patience = 150 * time.Millisecond
	// activeAge is how old the card of an active session may be. Time and signals change it too.
	activeAge = 30 * time.Second
)

type catalog struct {
	db   *ansdb.DB
	zone *time.Location
	// ready is closed after the first pass.
	ready chan struct{}

	mu      sync.Mutex
	entries map[page.Name]*entry
	// epoch is the seq of the last erasure or setting, either of which may change any entry.
	epoch   uint64
	state   progress
	secrets []secrets.Finding
}

// entry is what is known of a family.
type entry struct {
	card    page.Card
	claims  []page.Claim
	lastSeq uint64
	read    time.Time
}

// progress says how far the catalog has got.
type progress struct {
	// Edition changes whenever the catalog does.
	Edition int `json:"edition"`
	// Unread counts the sessions that it has yet to read for the first time.
	Unread int `json:"unread"`
	// Trouble is why it can't go on, or "".
	Trouble string `json:"trouble"`
}

func newCatalog(db *ansdb.DB, zone *time.Location) *catalog {
	return &catalog{db: db, zone: zone, ready: make(chan struct{}), entries: map[page.Name]*entry{}}
}

func (c *catalog) change(apply func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	apply()
	c.state.Edition++
}

func (c *catalog) progress() progress {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

func (c *catalog) keepUp(ctx context.Context) {
	setReady := sync.OnceFunc(func() { close(c.ready) })
	var last pass
	var scanner secrets.Scanner
	for ctx.Err() == nil {
		trouble, began, before := "", time.Now(), last
		err := c.update(ctx, &last)
		setReady()
		if err == nil && last != before {
			err = c.scan(ctx, &scanner)
		}
		if err != nil {
			trouble = err.Error()
		}
		if trouble != c.progress().Trouble {
			c.change(func() { c.state.Trouble = trouble })
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(max(leastPause, 3*time.Since(began)), mostPause)):
		}
	}
}

// pass is when the catalog was last brought up to date, and with which head.
type pass struct {
	head uint64
	time time.Time
}

func epochOf(view *ledger.View) (uint64, error) {
	newestFirst := headers.Span{First: 1, Last: view.Head().Seq, Reverse: true}
	for seq, err := range headers.With(view, headers.Kind, []string{kind.Erase, kind.Config}, newestFirst) {
		return seq, err
	}
	return 0, nil
}

// catchUpWithEpoch forgets everything if there has been an erasure, or a change of a setting.
func (c *catalog) catchUpWithEpoch(view *ledger.View) (uint64, error) {
	epoch, err := epochOf(view)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && epoch > c.epoch {
		c.epoch, c.secrets, c.state.Unread = epoch, nil, len(c.entries)
		c.state.Edition++
		clear(c.entries)
	}
	return epoch, err
}

func (c *catalog) update(ctx context.Context, last *pass) error {
	view, err := c.db.View(ctx)
	if err != nil || view.Head().Seq == last.head && time.Since(last.time) < activeAge {
		return err
	}
	epoch, err := c.catchUpWithEpoch(view)
	if err != nil {
		return err
	}
	reader, err := page.Open(ctx, view, streams.Moment{}, c.zone)
	if err != nil {
		return err
	}
	families, err := reader.Families()
	if err != nil {
		return err
	}
	for _, family := range c.outdated(families) {
		card, cardErr := reader.Card(family)
		claims, err := reader.Claims(family, card)
		if err := cmp.Or(cardErr, err, ctx.Err()); err != nil {
			return err
		}
		c.keep(epoch, page.NameOf(family[0]), &entry{card, claims, family.LastSeq(), time.Now()})
	}
	*last = pass{view.Head().Seq, time.Now()}
	return nil
}

// outdated returns the families that must be read, and drops the entries that have none.
func (c *catalog) outdated(families []page.Family) (outdated []page.Family) {
	c.mu.Lock()
	defer c.mu.Unlock()
	heads := map[page.Name]bool{}
	c.state.Unread = 0
	for _, family := range families {
		name := page.NameOf(family[0])
		heads[name] = true
		known := c.entries[name]
		if known == nil {
			c.state.Unread++
		}
		if known == nil || known.lastSeq != family.LastSeq() || known.card.IsActive && time.Since(known.read) >= activeAge {
			outdated = append(outdated, family)
		}
	}
	maps.DeleteFunc(c.entries, func(name page.Name, _ *entry) bool { return !heads[name] })
	return outdated
}

func (c *catalog) keep(epoch uint64, name page.Name, e *entry) {
	c.change(func() {
		if epoch != c.epoch {
			return
		}
		if c.entries[name] == nil {
			c.state.Unread--
		}
		c.entries[name] = e
	})
}

// scan looks for secrets in the events that are new.
func (c *catalog) scan(ctx context.Context, scanner *secrets.Scanner) error {
	view, err := c.db.View(ctx)
	if err != nil {
		return err
	}
	epoch, err := c.catchUpWithEpoch(view)
	if err != nil {
		return err
	}
	found, err := scanner.Update(ctx, view)
	c.change(func() {
		if err == nil && epoch == c.epoch {
			c.secrets = found
		}
	})
	return err
}

// current returns the entries, the latest first, and none that is from before an erasure.
func (c *catalog) current(ctx context.Context) ([]*entry, error) {
	select {
	case <-c.ready:
	case <-time.After(patience):
	}
	view, err := c.db.View(ctx)
	if err == nil {
		_, err = c.catchUpWithEpoch(view)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.SortedFunc(maps.Values(c.entries), func(a, b *entry) int {
		return cmp.Or(b.card.Ended.Compare(a.card.Ended), cmp.Compare(b.lastSeq, a.lastSeq))
	}), err
}

// overview is all the sessions, and the secrets in them.
type overview struct {
	Cards []page.Card `json:"cards"`
	// Secrets is nil until they have been looked for.
	Secrets []secrets.Finding `json:"secrets"`
	Unread  int               `json:"unread"`
}

func (c *catalog) overview(ctx context.Context) (overview, error) {
	entries, err := c.current(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	o := overview{Cards: []page.Card{}, Secrets: c.secrets, Unread: c.state.Unread}
	for _, e := range entries {
		o.Cards = append(o.Cards, e.card)
	}
	return o, err
}

// claimList is the latest claims of one sort.
type claimList struct {
	Claims []page.Claim `json:"claims"`
	// Counts has how many there are of each sort.
	Counts map[string]int `json:"counts"`
}

// claims lists those of a sort, which is "all", "doubtful", a verdict or a caveat.
func (c *catalog) claims(ctx context.Context, sort string, limit int) (claimList, error) {
	entries, err := c.current(ctx)
	list := claimList{Claims: []page.Claim{}, Counts: map[string]int{}}
	for _, e := range entries {
		for _, claim := range e.claims {
			for _, own := range claim.Sorts {
				list.Counts[own]++
			}
			if slices.Contains(claim.Sorts, sort) {
				list.Claims = append(list.Claims, claim)
			}
		}
	}
	slices.SortStableFunc(list.Claims, func(a, b page.Claim) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Seq, a.Seq)) })
	list.Claims = list.Claims[:min(len(list.Claims), limit)]
	return list, err
}
