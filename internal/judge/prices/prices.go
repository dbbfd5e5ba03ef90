// Package prices says what a response's tokens cost at the list price of its date.
//
// The list is table.json, which scripts/prices generates from the data in Pydantic's
// genai-prices, under the terms in LICENSE.genai-prices. It is parsed on first use.
package prices

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// Tokens are those of one response. The counts don't overlap, except for CacheWriteHour.
type Tokens struct {
	Input, CacheRead, CacheWrite, Output int64
	// CacheWriteHour is the part of CacheWrite that is kept for an hour, and not five minutes.
	CacheWriteHour int64
	// Total says that they are the sum of many responses, and so tell nothing of one's context.
	Total bool
}

// Rates are US dollars for a million tokens. Input and Output are required. A missing
// CacheRead or CacheWrite is Input, and a missing CacheWriteHour is CacheWrite.
type Rates struct {
	Input          *float64 `json:"input"`
	Output         *float64 `json:"output"`
	CacheRead      *float64 `json:"cache_read,omitempty"`
	CacheWrite     *float64 `json:"cache_write,omitempty"`
	CacheWriteHour *float64 `json:"cache_write_1h,omitempty"`
}

// Tier has the rates for all of a response's tokens once its whole input is above a size.
type Tier struct {
	Above int64 `json:"above"`
	Rates
}

// Price is what a model costs for a period.
type Price struct {
	// From is the first day on which it holds. The zero Date is always.
	From Date `json:"from,omitzero"`
	// Daily, unless it is zero, limits it to a part of each day: from one minute in UTC until another.
	Daily [2]int `json:"utc_minutes,omitzero"`
	Rates
	Long *Tier `json:"long,omitempty"`
}

// Date is the start of a day in UTC, written as 2026-03-13.
type Date time.Time

// IsZero reports whether d is no date.
func (d Date) IsZero() bool { return time.Time(d).IsZero() }

// MarshalText implements encoding.TextMarshaler.
func (d Date) MarshalText() ([]byte, error) { return []byte(time.Time(d).Format(time.DateOnly)), nil }

// UnmarshalText implements encoding.TextUnmarshaler. A date from YAML comes with a time of midnight.
func (d *Date) UnmarshalText(text []byte) error {
	day, err := time.Parse(time.DateOnly, strings.TrimSuffix(string(text), "T00:00:00Z"))
	if err != nil {
		return fmt.Errorf("%.20q is no date such as 2026-03-13", text)
	}
	*d = Date(day)
	return nil
}

func (p *Price) holds(at time.Time) bool {
	if !p.From.IsZero() && at.Before(time.Time(p.From)) {
		return false
	}
	if p.Daily == [2]int{} {
		return true
	}
	hour, minute, _ := at.UTC().Clock()
	now, start, end := 60*hour+minute, p.Daily[0], p.Daily[1]
	if end < start {
		return now >= start || now < end
	}
	return now >= start && now < end
}

func (p *Price) cost(t Tokens) float64 {
	rates := &p.Rates
	context := float64(t.Input) + float64(t.CacheRead) + float64(t.CacheWrite)
	if p.Long != nil && !t.Total && context > float64(p.Long.Above) {
		rates = &p.Long.Rates
	}
	hour := min(t.CacheWriteHour, t.CacheWrite)
	micros := charge(t.Input, rates.Input) + charge(t.Output, rates.Output) +
		charge(t.CacheRead, rates.CacheRead, rates.Input) +
		charge(t.CacheWrite-hour, rates.CacheWrite, rates.Input) +
		charge(hour, rates.CacheWriteHour, rates.CacheWrite, rates.Input)
	return micros / 1e6
}

// charge returns millionths of a dollar, at the first of the rates that is given.
func charge(tokens int64, rates ...*float64) float64 { return float64(tokens) * *cmp.Or(rates...) }

// Schedule is a model's prices. Of those that hold at a time, the last counts.
type Schedule []Price

// Cost returns US dollars, or false if no price holds at that time.
func (s Schedule) Cost(t Tokens, at time.Time) (float64, bool) {
	for i := len(s) - 1; i >= 0; i-- {
		if s[i].holds(at) {
			return s[i].cost(t), true
		}
	}
	return 0, false
}
