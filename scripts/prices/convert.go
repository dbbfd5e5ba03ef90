package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/prices"
)

// sellers lists the providers whose prices are taken. Of two that list a name, the first has it.
// The last two resell, and their names keep a prefix.
var sellers = []string{
	"anthropic", "openai", "google", "x-ai", "deepseek", "mistral", "moonshotai", "zai", "zhipuai", "minimax", "meta", "cohere", "cursor",
	"aws", "openrouter",
}

type provider struct {
	ID     string
	Models []model
}

type model struct {
	ID     string
	Match  match
	Prices periods
}

// match is a rule for names. Its regular expressions only add dates, and are not read.
type match struct {
	Or, And          []match
	Equals, Contains string
	StartsWith       string `json:"starts_with"`
	EndsWith         string `json:"ends_with"`
}

// names returns the rule's texts, each of which is taken as a whole name.
func (m match) names() []string {
	names := []string{cmp.Or(m.Equals, m.StartsWith, m.Contains, m.EndsWith)}
	for _, part := range slices.Concat(m.Or, m.And) {
		names = append(names, part.names()...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || strings.ContainsAny(name[len(name)-1:], "-@:") })
}

type period struct {
	Constraint struct {
		Type      string
		StartDate prices.Date `json:"start_date"`
		StartTime string      `json:"start_time"`
		EndTime   string      `json:"end_time"`
	}
	Prices struct {
		Input          *rate `json:"input_mtok"`
		Output         *rate `json:"output_mtok"`
		CacheRead      *rate `json:"cache_read_mtok"`
		CacheWrite     *rate `json:"cache_write_mtok"`
		CacheWriteHour *rate `json:"cache_write_1h_mtok"`
	}
}

// periods is a list, or only the prices of its one item.
type periods []period

func (p *periods) UnmarshalJSON(text []byte) error {
	if text[0] == '[' {
		return json.Unmarshal(text, (*[]period)(p))
	}
	*p = make(periods, 1)
	return json.Unmarshal(text, &(*p)[0].Prices)
}

// rate is an object with tiers, or only its base.
type rate struct {
	Base  float64
	Tiers []struct {
		Start int64
		Price float64
	}
}

func (r *rate) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		return json.Unmarshal(text, &r.Base)
	}
	type plain rate
	return json.Unmarshal(text, (*plain)(r))
}

// errNotByToken is for a model that is sold by the image, page or hour, or has no price.
var errNotByToken = errors.New("no price for tokens")

func convert(providers []provider) ([]prices.Model, error) {
	var models []prices.Model
	taken := map[string]bool{}
	for _, seller := range sellers {
		i := slices.IndexFunc(providers, func(p provider) bool { return p.ID == seller })
		if i < 0 {
			return nil, fmt.Errorf("the data has no provider %s", seller)
		}
		for _, m := range providers[i].Models {
			schedule, err := m.schedule()
			if errors.Is(err, errNotByToken) {
				continue
			}
			if err != nil {
				return nil, fmt.Errorf("%s of %s: %w", m.ID, seller, err)
			}
			names := m.claimNames(seller, taken)
			if len(names) > 0 {
				models = append(models, prices.Model{Names: names, Prices: schedule})
			}
		}
	}
	return models, nil
}

// claimNames returns those of a model's names that no earlier model has taken, and takes them.
func (m model) claimNames(seller string, taken map[string]bool) (names []string) {
	for _, name := range append([]string{m.ID}, m.Match.names()...) {
		key := prices.Key(name)
		_, bare, hasPrefix := strings.Cut(key, "/")
		wanted := !hasPrefix
		switch seller {
		case "aws":
			wanted = strings.HasPrefix(key, "bedrock")
		case "openrouter":
			// The maker's own price has the dates and the tiers.
			wanted = hasPrefix && !taken[bare] && !taken[prices.Plain(name)]
		case "google":
			wanted = wanted && !strings.Contains(key, "claude")
		}
		if wanted && !taken[key] {
			taken[key] = true
			names = append(names, key)
		}
	}
	return names
}

func (m model) schedule() (schedule prices.Schedule, err error) {
	for _, p := range m.Prices {
		if strings.HasSuffix(m.ID, ":free") {
			p.Prices.Input = cmp.Or(p.Prices.Input, &rate{})
		}
		if strings.HasSuffix(m.ID, ":free") || strings.Contains(m.ID, "embed") {
			p.Prices.Output = cmp.Or(p.Prices.Output, &rate{})
		}
		if p.Prices.Input == nil || p.Prices.Output == nil {
			return nil, errNotByToken
		}
		price, err := p.price()
		if err != nil {
			return nil, err
		}
		schedule = append(schedule, price)
	}
	return schedule, nil
}

func (p period) price() (prices.Price, error) {
	price := prices.Price{From: p.Constraint.StartDate, Rates: p.ratesAbove(0)}
	switch p.Constraint.Type {
	case "", "start_date":
	case "time_of_date":
		for i, text := range []string{p.Constraint.StartTime, p.Constraint.EndTime} {
			clock, err := time.Parse("15:04:05Z", text)
			if err != nil {
				return price, err
			}
			price.Daily[i] = 60*clock.Hour() + clock.Minute()
		}
	default:
		return price, fmt.Errorf("a constraint of the unknown type %q", p.Constraint.Type)
	}
	switch starts := p.tierStarts(); len(starts) {
	case 0:
	case 1:
		price.Long = &prices.Tier{Above: starts[0], Rates: p.ratesAbove(starts[0])}
	default:
		return price, fmt.Errorf("tiers at %v, but a price has room for one", starts)
	}
	return price, price.Check()
}

func (p period) tierStarts() (starts []int64) {
	for _, r := range []*rate{p.Prices.Input, p.Prices.Output, p.Prices.CacheRead, p.Prices.CacheWrite, p.Prices.CacheWriteHour} {
		for _, tier := range cmp.Or(r, &rate{}).Tiers {
			starts = append(starts, tier.Start)
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

// ratesAbove returns the rates for an input that is just above a size.
func (p period) ratesAbove(size int64) prices.Rates {
	of := func(r *rate) *float64 {
		if r == nil {
			return nil
		}
		dollars := r.Base
		for _, tier := range r.Tiers {
			if tier.Start <= size {
				dollars = tier.Price
			}
		}
		return &dollars
	}
	return prices.Rates{
		Input: of(p.Prices.Input), Output: of(p.Prices.Output),
		CacheRead: of(p.Prices.CacheRead), CacheWrite: of(p.Prices.CacheWrite), CacheWriteHour: of(p.Prices.CacheWriteHour),
	}
}
