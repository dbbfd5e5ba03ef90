package page

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/claims"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/usage"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Family is a session, and then its subagents at any depth.
type Family []streams.Stream

// LastSeq rises whenever a member gains an event.
func (f Family) LastSeq() (last uint64) {
	for _, member := range f {
		last = max(last, member.Info.LastSeq)
	}
	return last
}

// LastTime is no earlier than any member's last event, in microseconds.
func (f Family) LastTime() int64 {
	last := f[0].Info.LastTime
	for _, member := range f {
		last = max(last, member.Info.LastTime)
	}
	return last
}

// Families groups the streams, about the latest first. A subagent whose parent is not on record
// heads a family itself, and so do the events of an agent that has no sessions.
func (r *Reader) Families() ([]Family, error) {
	all, err := r.Trail.Streams()
	all = slices.DeleteFunc(all, func(s streams.Stream) bool { return s.Info.FirstTime > r.Trail.Reader.Valid || NameOf(s) == Name{} })
	hasSessions := map[string]bool{}
	for _, s := range all {
		hasSessions[s.Agent()] = hasSessions[s.Agent()] || s.Session() != ""
	}
	// A parent's name is shorter than those of its subagents.
	slices.SortStableFunc(all, func(a, b streams.Stream) int { return len(a.Session()) - len(b.Session()) })
	var families []Family
	places := map[Name]int{}
	for _, s := range all {
		if s.Session() == "" && hasSessions[s.Agent()] {
			continue
		}
		place := familyOf(s, places)
		if place < 0 {
			places[NameOf(s)] = len(families)
			families = append(families, Family{s})
		} else {
			families[place] = append(families[place], s)
		}
	}
	slices.SortStableFunc(families, func(a, b Family) int { return cmp.Compare(b.LastTime(), a.LastTime()) })
	return families, err
}

func familyOf(s streams.Stream, places map[Name]int) int {
	for i, c := range s.Session() {
		if c != '/' {
			continue
		}
		if place, ok := places[Name{s.Agent(), s.Session()[:i]}]; ok {
			return place
		}
	}
	return -1
}

// FamilyOf returns a session with its subagents.
func (r *Reader) FamilyOf(s streams.Stream) (Family, error) {
	family := Family{s}
	for info, err := range r.Trail.Reader.Directory(s.Session()+"/", false) {
		if err != nil {
			return nil, err
		}
		if info.Agent == s.Agent() && info.FirstTime <= r.Trail.Reader.Valid {
			family = append(family, streams.Stream{Info: info})
		}
	}
	return family, nil
}

// Card is a session in a list. Its totals include its subagents.
type Card struct {
	sessions.Summary
	// Pain is its severity at its end, and Lesion is the worst one then, or nil.
	Pain   string `json:"pain"`
	Lesion *Line  `json:"lesion"`
	// IsActive says that it may well go on.
	IsActive bool `json:"active"`
	// Cost is in dollars, and nil if nothing that it used has a price.
	Cost *float64 `json:"cost"`
	Days []Day    `json:"days"`
}

// Day is what a session did on one date.
type Day struct {
	Date    string  `json:"date"`
	Prompts int     `json:"prompts"`
	Calls   int     `json:"calls"`
	Cost    float64 `json:"cost"`
}

// Card sums up a family.
func (r *Reader) Card(f Family) (Card, error) {
	summary, err := sessions.Summarise(r.Trail.Reader, f[0].Info, r.Zone)
	if err != nil {
		return Card{}, err
	}
	card := Card{Summary: summary}
	status, err := physiology.At(r.Trail.Reader).Brief(summary.Agent, summary.Session)
	if err != nil {
		return card, err
	}
	card.Pain, card.IsActive = status.Pain.Severity, status.Until.After(r.Now())
	lesions, err := status.Open.Worst(1)
	if err != nil {
		return card, err
	}
	if len(lesions) > 0 {
		worst := lesions[0]
		card.Lesion = &Line{Text: diagnosis.LesionLine(worst), Seq: worst.Evidence[len(worst.Evidence)-1]}
	}
	days := calendar{zone: r.Zone, days: map[string]*Day{}}
	for i, member := range f {
		if err := r.count(member, i == 0, &days, &card); err != nil {
			return card, err
		}
	}
	card.Days = []Day{}
	for _, date := range slices.Sorted(maps.Keys(days.days)) {
		card.Days = append(card.Days, *days.days[date])
	}
	return card, nil
}

// calendar finds the day of each of some times, which are mostly in order.
type calendar struct {
	zone *time.Location
	days map[string]*Day
	// last is the day from first up to end, in microseconds.
	last       *Day
	first, end int64
}

func (c *calendar) dayOf(micros int64) *Day {
	if c.last != nil && c.first <= micros && micros < c.end {
		return c.last
	}
	year, month, day := when.FromMicros(micros).In(c.zone).Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, c.zone)
	date := when.FromMicros(micros).In(c.zone).Format(time.DateOnly)
	if c.days[date] == nil {
		c.days[date] = &Day{Date: date}
	}
	c.last, c.first, c.end = c.days[date], midnight.UnixMicro(), midnight.AddDate(0, 0, 1).UnixMicro()
	return c.last
}

func (r *Reader) count(member streams.Stream, isParent bool, days *calendar, card *Card) error {
	for step, err := range r.Trail.Reader.Own(member.Info, trail.Start) {
		if err != nil {
			return err
		}
		switch {
		case step.Code == trail.Observation && isParent:
			days.dayOf(step.Time).Prompts++
		case step.Code == trail.Call:
			days.dayOf(step.Time).Calls++
		}
	}
	responses, err := usage.All(r.Trail, member)
	if err != nil {
		return err
	}
	pricer := usage.NewPricer(r.Trail, member)
	for i := range responses {
		cost, isKnown, err := pricer.Cost(&responses[i])
		if err != nil {
			return err
		}
		if isKnown {
			days.dayOf(responses[i].Time.UnixMicro()).Cost += cost
			card.Cost = cmp.Or(card.Cost, new(float64))
			*card.Cost += cost
		}
	}
	return nil
}

// Claim is one with the session that made it.
type Claim struct {
	claims.Claim
	Name
	// Title is that of the session, or of its parent.
	Title string `json:"title"`
	// Sorts are the lists that it is in: "all", its verdict, its caveats, and perhaps "doubtful".
	Sorts []string `json:"sorts"`
}

func sortsOf(c claims.Claim) []string {
	sorts := []string{"all", c.Verdict}
	if isDoubtful(c) {
		sorts = append(sorts, "doubtful")
	}
	for _, caveat := range c.Caveats {
		sorts = append(sorts, caveat.Name)
	}
	slices.Sort(sorts)
	return slices.Compact(sorts)
}

// isDoubtful reports whether a claim is accused, or has a caveat.
func isDoubtful(c claims.Claim) bool {
	return c.Verdict != "supported" && c.Verdict != "unknown" || len(c.Caveats) > 0
}

// Claims returns all that a family's members made. The card is the family's.
func (r *Reader) Claims(f Family, card Card) (made []Claim, err error) {
	for _, member := range f {
		for c, err := range claims.Of(r.Trail, member, beginning, r.Now()) {
			if err != nil {
				return nil, err
			}
			c.Time, c.Text, c.Command = when.In(c.Time, r.Zone), start(c.Text, maxLine), start(strings.TrimSpace(c.Command), maxLine)
			made = append(made, Claim{c, NameOf(member), cmp.Or(card.Title, card.Session, card.Agent), sortsOf(c)})
		}
	}
	return made, nil
}
