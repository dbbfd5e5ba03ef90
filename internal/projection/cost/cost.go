// Package cost adds up what responses cost, by day, project, model, agent or session.
package cost

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/prices"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/usage"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Dimension is something to group by.
type Dimension string

// The dimensions.
const (
	Day     Dimension = "day"
	Project Dimension = "project"
	Model   Dimension = "model"
	Agent   Dimension = "agent"
	Session Dimension = "session"
)

// ParseDimensions checks the names of dimensions, and leaves out those that are repeated.
func ParseDimensions(names []string) ([]Dimension, error) {
	known := []string{string(Day), string(Project), string(Model), string(Agent), string(Session)}
	by := []Dimension{}
	for _, name := range names {
		name = strings.TrimSpace(name)
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%.40q%s is not one of %s", name, suggest.Hint(name, known), strings.Join(known, ", "))
		}
		if !slices.Contains(by, Dimension(name)) {
			by = append(by, Dimension(name))
		}
	}
	return by, nil
}

// Request says what to add up.
type Request struct {
	By []Dimension
	// Since is included, and Until is not. A zero one is no limit.
	Since, Until time.Time
	// Zone is the one in which days begin. Nil is UTC.
	Zone *time.Location
	// CostsOnly leaves out InPain and Undercounted, which take most of the time.
	CostsOnly bool
}

// Group has a value for each dimension that was asked for, or "" where the record gives none.
// A subagent's responses count in its parent's session.
type Group struct {
	Day     string `json:"day,omitempty"`
	Project string `json:"project,omitempty"`
	Model   string `json:"model,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Session string `json:"session,omitempty"`
}

func (g *Group) field(d Dimension) *string {
	switch d {
	case Day:
		return &g.Day
	case Project:
		return &g.Project
	case Model:
		return &g.Model
	case Agent:
		return &g.Agent
	default:
		return &g.Session
	}
}

// Sum is the total of some rows of the table usage.
type Sum struct {
	// Cost is that of the rows which have one, in US dollars, or nil if none has.
	Cost *float64 `json:"cost_usd"`
	// InPain is the part of Cost that was spent while pain was at ache or block.
	InPain    float64 `json:"in_pain_usd"`
	Responses int64   `json:"responses"`
	// Unpriced counts the responses that Cost leaves out.
	Unpriced         int64 `json:"unpriced"`
	InputTokens      int64 `json:"input_tokens"`
	CacheReadTokens  int64 `json:"cache_read_tokens"`
	CacheWriteTokens int64 `json:"cache_write_tokens"`
	OutputTokens     int64 `json:"output_tokens"`
}

// Row is one group's sum.
type Row struct {
	Group
	Sum
}

// Unpriced is a model that has no price. Its name is "" for responses that name none.
type Unpriced struct {
	Model     string `json:"model"`
	Responses int    `json:"responses"`
}

// Report is the answer to a Request.
type Report struct {
	By []Dimension `json:"by"`
	// Rows are in the order of their days, and then the dearest first.
	Rows  []Row `json:"rows"`
	Total Sum   `json:"total"`
	// Unpriced and Undercounted have the largest first.
	Unpriced     []Unpriced   `json:"unpriced_models"`
	Undercounted []Undercount `json:"undercounted"`
	// Estimate is always true: no figure is a bill's.
	Estimate bool `json:"estimate"`
	// Prices is the source of the price list, and PricesDate the day on which it was taken.
	Prices     string `json:"prices"`
	PricesDate string `json:"prices_date"`
	Zone       string `json:"zone"`

	costsOnly bool
}

// priced is a row of usage, with what it adds to a Sum.
type priced struct {
	usage.Usage
	usd float64
	// known says that it has a cost, and missing that neither it nor a total does.
	known, missing, inPain bool
}

func (p *priced) hasTokens() bool {
	return max(p.InputTokens, p.CacheReadTokens, p.CacheWriteTokens, p.OutputTokens) > 0
}

func (s *Sum) add(p *priced) {
	if p.known {
		if s.Cost == nil {
			s.Cost = new(0.0)
		}
		*s.Cost = usage.Round(*s.Cost + p.usd)
	}
	if p.inPain {
		s.InPain = usage.Round(s.InPain + p.usd)
	}
	if p.missing {
		s.Unpriced++
	}
	if p.hasTokens() {
		s.Responses++
	}
	s.InputTokens += p.InputTokens
	s.CacheReadTokens += p.CacheReadTokens
	s.CacheWriteTokens += p.CacheWriteTokens
	s.OutputTokens += p.OutputTokens
}

func (s *Sum) dollars() float64 { return *cmp.Or(s.Cost, new(0.0)) }

// adder is the work on one report.
type adder struct {
	Request
	trail      *streams.Trail
	conditions *physiology.Reader
	// first and last are the period's ends, both included.
	first, last time.Time

	report   Report
	groups   map[Group]*Sum
	unpriced map[string]int
	// covered has the seqs of the responses whose cost is in a total that a source states.
	covered map[uint64]bool
}

// Add returns the report on a store's responses, with the prices that are set now.
func Add(view *ledger.View, request Request) (*Report, error) {
	end := when.FromMicros(when.Max)
	t, trailErr := streams.Open(view, view.Head().Seq, end)
	conditions, err := physiology.Open(view, view.Head().Seq, end)
	if err := cmp.Or(trailErr, err); err != nil {
		return nil, err
	}
	request.Zone = cmp.Or(request.Zone, time.UTC)
	a := &adder{
		Request: request, trail: t, conditions: conditions, first: cmp.Or(request.Since, when.FromMicros(when.Min)), last: end,
		groups: map[Group]*Sum{}, unpriced: map[string]int{}, covered: map[uint64]bool{},
		report: Report{By: request.By, Rows: []Row{}, Unpriced: []Unpriced{}, Undercounted: []Undercount{}, Estimate: true, Zone: request.Zone.String()},
	}
	if !request.Until.IsZero() {
		a.last = request.Until.Add(-time.Microsecond)
	}
	all, err := t.Streams()
	if err != nil {
		return nil, err
	}
	// This puts a session before its subagents, whose responses its totals may cover.
	slices.SortStableFunc(all, func(x, y streams.Stream) int { return cmp.Compare(x.Session(), y.Session()) })
	for _, s := range all {
		if !s.MayHave(1, view.Head().Seq, a.first, a.last) {
			continue
		}
		if err := a.addStream(s); err != nil {
			return nil, err
		}
	}
	return a.finish(), nil
}

func (a *adder) addStream(s streams.Stream) error {
	pricer := usage.NewPricer(a.trail, s)
	rows, err := a.price(s, pricer)
	if err != nil || len(rows) == 0 {
		return err
	}
	whole := Group{Agent: s.Agent()}
	whole.Session, _, _ = strings.Cut(s.Session(), "/")
	if slices.Contains(a.By, Project) {
		project, err := sessions.ProjectOf(a.trail.Reader, s.Info)
		if err != nil {
			return err
		}
		whole.Project = project.Name()
	}
	if !a.CostsOnly {
		if err := cmp.Or(a.markPain(s, rows), a.checkOutput(s, pricer, rows)); err != nil {
			return err
		}
	}
	for i := range rows {
		row := &rows[i]
		whole.Day, whole.Model = row.Time.In(a.Zone).Format(time.DateOnly), row.Model
		a.sumOf(&whole).add(row)
		a.report.Total.add(row)
		if row.missing {
			a.unpriced[row.Model]++
		}
	}
	return nil
}

// price returns a stream's rows in the period.
func (a *adder) price(s streams.Stream, pricer *usage.Pricer) ([]priced, error) {
	var rows []priced
	for u, err := range usage.Of(a.trail, s, a.first, a.last) {
		row := priced{Usage: u}
		if err == nil {
			row.usd, row.known, err = pricer.Cost(&u)
		}
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	for seq, total := range pricer.Covered() {
		if !total.After(a.last) {
			a.covered[seq] = true
		}
	}
	for i := range rows {
		rows[i].missing = !rows[i].known && rows[i].hasTokens() && !a.covered[rows[i].Seq]
	}
	return rows, nil
}

// sumOf returns the sum of the group that has those of whole's values which were asked for.
func (a *adder) sumOf(whole *Group) *Sum {
	var group Group
	for _, d := range a.By {
		*group.field(d) = *whole.field(d)
	}
	if a.groups[group] == nil {
		a.groups[group] = &Sum{}
	}
	return a.groups[group]
}

// markPain marks the rows at whose time the stream's pain was at ache or block.
func (a *adder) markPain(s streams.Stream, rows []priced) error {
	urgent := false
	for moment, err := range a.conditions.PainHistory(s.Agent(), s.Session(), rows[0].Time) {
		if err != nil {
			return err
		}
		for len(rows) > 0 && rows[0].Time.Before(moment.Pain.Since) {
			rows[0].inPain, rows = urgent, rows[1:]
		}
		if len(rows) == 0 {
			break
		}
		urgent = moment.Pain.Urgent
	}
	for i := range rows {
		rows[i].inPain = urgent
	}
	return nil
}

func (a *adder) finish() *Report {
	r := &a.report
	r.costsOnly = a.CostsOnly
	r.Prices, r.PricesDate = prices.Edition()
	for group, sum := range a.groups {
		r.Rows = append(r.Rows, Row{group, *sum})
	}
	slices.SortFunc(r.Rows, func(x, y Row) int {
		return cmp.Or(cmp.Compare(x.Day, y.Day), cmp.Compare(y.dollars(), x.dollars()),
			cmp.Compare(x.Project, y.Project), cmp.Compare(x.Model, y.Model), cmp.Compare(x.Agent, y.Agent), cmp.Compare(x.Session, y.Session))
	})
	for _, model := range slices.Sorted(maps.Keys(a.unpriced)) {
		r.Unpriced = append(r.Unpriced, Unpriced{model, a.unpriced[model]})
	}
	slices.SortStableFunc(r.Unpriced, func(x, y Unpriced) int { return y.Responses - x.Responses })
	slices.SortStableFunc(r.Undercounted, func(x, y Undercount) int { return cmp.Compare(y.missingTokens(), x.missingTokens()) })
	return r
}
