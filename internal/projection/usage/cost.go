package usage

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/judge/prices"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Some sources state the cost of a whole run, in a total that follows its responses. Those
// responses have their list prices already, so the total's row has only the difference, and the
// rows add up to the source's figure. No row depends on a later event of its session.

// Pricer gives the costs of one stream's rows, with the ans.prices of the trail's point. It reads
// nothing until it is asked, and then only the index and the bodies of totals that state a cost.
type Pricer struct {
	trail  *streams.Trail
	stream streams.Stream

	overrides prices.Overrides
	// schedules has the prices of each model that was met. It is nil until overrides are read.
	schedules map[string]prices.Schedule
	// counted has, by a total's seq, the cost of the rows that it covers, and covered is
	// what Covered returns. They are nil until a total is priced.
	counted map[uint64]float64
	covered map[uint64]time.Time
}

// NewPricer returns the pricer of a stream.
func NewPricer(t *streams.Trail, s streams.Stream) *Pricer { return &Pricer{trail: t, stream: s} }

// Cost returns a row's cost in US dollars, or false if it is unknown.
func (p *Pricer) Cost(u *Usage) (usd float64, known bool, err error) {
	usd, known, err = p.gross(u)
	if err == nil && u.Total && u.StatesCost {
		err = p.settle()
		usd -= p.counted[u.Seq]
	}
	return Round(usd), known, err
}

// Covered returns, by a response's seq, the time of the stream's total that states its cost. It has
// the subagents' responses too. It is empty unless such a total has been priced.
func (p *Pricer) Covered() map[uint64]time.Time { return p.covered }

// Round takes the noise of binary fractions out of a sum of dollars.
func Round(usd float64) float64 {
	rounded := math.Round(usd*1e9) / 1e9
	if rounded == 0 {
		return 0 // and not -0
	}
	return rounded
}

// gross is a row's cost with no regard to other rows.
func (p *Pricer) gross(u *Usage) (usd float64, known bool, err error) {
	if u.StatesCost {
		return u.StatedCost, true, nil
	}
	if p.schedules == nil {
		p.overrides, err = settings.PricesAt(p.trail.Reader)
		if err != nil {
			return 0, false, err
		}
		p.schedules = map[string]prices.Schedule{}
	}
	schedule, met := p.schedules[u.Model]
	if !met {
		schedule = prices.Find(u.Model, p.overrides)
		p.schedules[u.Model] = schedule
	}
	usd, known = schedule.Cost(prices.Tokens{
		Input: u.InputTokens, CacheRead: u.CacheReadTokens, CacheWrite: u.CacheWriteTokens, Output: u.OutputTokens,
		CacheWriteHour: u.CacheWriteHourTokens, Total: u.Total,
	}, u.Time)
	return usd, known, nil
}

// settle works out which responses each total covers: those since the totals before it.
func (p *Pricer) settle() error {
	if p.counted != nil {
		return nil
	}
	rows, err := p.familyRows()
	if err != nil {
		return err
	}
	p.counted, p.covered = map[uint64]float64{}, map[uint64]time.Time{}
	for {
		start := slices.IndexFunc(rows, func(u Usage) bool { return u.Total })
		if start < 0 {
			return nil
		}
		// A source gives a total for each model, all at one time.
		end := start + 1
		for end < len(rows) && rows[end].Total && rows[end].Time.Equal(rows[start].Time) {
			end++
		}
		if err := p.cover(rows[:start], rows[start:end]); err != nil {
			return err
		}
		rows = rows[end:]
	}
}

// familyRows returns the stream's rows and its subagents' responses, in order of time.
func (p *Pricer) familyRows() ([]Usage, error) {
	var rows []Usage
	for info, err := range p.trail.Reader.Directory(p.stream.Session()+"/", false) {
		if err != nil {
			return nil, err
		}
		if info.Agent != p.stream.Agent() {
			continue
		}
		subagents, err := All(p.trail, streams.Stream{Info: info})
		if err != nil {
			return nil, err
		}
		rows = append(rows, slices.DeleteFunc(subagents, func(u Usage) bool { return u.Total })...)
	}
	own, err := All(p.trail, p.stream)
	rows = append(rows, own...)
	slices.SortStableFunc(rows, func(a, b Usage) int { return a.Time.Compare(b.Time) })
	return rows, err
}

// cover counts each response under the total of its model. If there is none, the source has
// another name for the model, and the first total that states a cost takes it.
func (p *Pricer) cover(responses, totals []Usage) error {
	first := slices.IndexFunc(totals, func(u Usage) bool { return u.StatesCost })
	if first < 0 {
		return nil
	}
	since, err := p.countsSince(&totals[first])
	if err != nil {
		return err
	}
	byModel := map[string]*Usage{}
	for i := range totals {
		model := prices.Plain(totals[i].Model)
		byModel[model] = cmp.Or(byModel[model], &totals[i])
	}
	for i := range responses {
		response := &responses[i]
		total := cmp.Or(byModel[prices.Plain(response.Model)], &totals[first])
		if !total.StatesCost || response.Time.Before(since) {
			continue
		}
		usd, _, err := p.gross(response)
		if err != nil {
			return err
		}
		p.counted[total.Seq] += Round(usd)
		p.covered[response.Seq] = total.Time
	}
	return nil
}

// countsSince returns when the source began to count towards a total, or the earliest time.
func (p *Pricer) countsSince(total *Usage) (time.Time, error) {
	body, err := p.trail.Reader.Body(total.Seq)
	since, parseErr := time.Parse(time.RFC3339Nano, body.Get("since").Text())
	if parseErr != nil {
		return when.FromMicros(when.Min), err
	}
	return since, err
}
