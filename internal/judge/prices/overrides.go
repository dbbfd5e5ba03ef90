package prices

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxRate is a dollar a token, which no model comes near.
const maxRate = 1e6

// Overrides are a user's own prices. The zero value has none.
type Overrides struct {
	// given has them by the user's own spelling.
	given map[string]Price
	byKey map[string]Schedule
}

// ParseOverrides reads a JSON object that has a [Price] for each model's name.
func ParseOverrides(text []byte) (Overrides, error) {
	var models map[string]json.RawMessage
	if err := json.Unmarshal(text, &models); err != nil || models == nil {
		return Overrides{}, fmt.Errorf("%.60q is no JSON object", text)
	}
	o := Overrides{given: map[string]Price{}, byKey: map[string]Schedule{}}
	for _, model := range slices.Sorted(maps.Keys(models)) {
		price, err := parsePrice(models[model])
		key := Key(model)
		switch {
		case Plain(model) == "" || strings.Contains(model, "*"):
			return Overrides{}, fmt.Errorf("%.60q is no model's name", model)
		case err != nil:
			return Overrides{}, fmt.Errorf("for %.60q, %w", model, err)
		case o.byKey[key] != nil:
			return Overrides{}, fmt.Errorf("%.60q is there twice, in two spellings", model)
		}
		o.given[model], o.byKey[key] = price, Schedule{price}
	}
	return o, nil
}

// JSON returns what ParseOverrides reads as the same.
func (o Overrides) JSON() json.RawMessage {
	if len(o.given) == 0 {
		return json.RawMessage("{}")
	}
	text, _ := json.Marshal(o.given) // What was read from JSON always encodes.
	return text
}

func parsePrice(text []byte) (Price, error) {
	var price Price
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&price)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mistyped.Field == "" {
			return price, errors.New("the price must be an object")
		}
		return price, fmt.Errorf("%s can't be that %s", strings.ReplaceAll(mistyped.Field, "Rates.", ""), mistyped.Value)
	}
	if err != nil {
		return price, errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return price, price.Check()
}

// Check returns an error if a rate is missing, or a figure is out of range.
func (p *Price) Check() error {
	const minutesInDay = 24 * 60
	if min(p.Daily[0], p.Daily[1]) < 0 || max(p.Daily[0], p.Daily[1]) > minutesInDay {
		return fmt.Errorf("utc_minutes must be from 0 to %d", minutesInDay)
	}
	if err := p.check(); err != nil || p.Long == nil {
		return err
	}
	if p.Long.Above <= 0 {
		return errors.New("long needs above, a number of tokens")
	}
	if err := p.Long.check(); err != nil {
		return fmt.Errorf("in long, %w", err)
	}
	return nil
}

func (r *Rates) check() error {
	if r.Input == nil || r.Output == nil {
		return errors.New("input and output are both needed")
	}
	for _, rate := range []*float64{r.Input, r.Output, r.CacheRead, r.CacheWrite, r.CacheWriteHour} {
		if rate != nil && (*rate < 0 || *rate > maxRate) {
			return fmt.Errorf("a rate must be from 0 to %d, not %v", int(maxRate), *rate)
		}
	}
	return nil
}
