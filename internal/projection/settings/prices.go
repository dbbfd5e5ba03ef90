package settings

import (
	"encoding/json"
	"fmt"

	"github.com/ansdb/ansdb/internal/judge/prices"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

const pricesName = "ans.prices"

// pricesKey has no domain, since a bad value needs an error that says which part of it is bad.
var pricesKey = key{
	name: pricesName, standard: "{}", doc: "your own prices, by model, in dollars for a million tokens",
	set: setPrices, show: func(s *Settings) json.RawMessage { return s.Prices.JSON() },
}

// setPrices takes an object, or text that is one in JSON.
func setPrices(s *Settings, value rawjson.Value) error {
	if value.Kind() == rawjson.String {
		value = rawjson.Value(value.Text())
	}
	if string(value) == "{}" {
		// Every process reads the default, and need not start a JSON decoder for it.
		s.Prices = prices.Overrides{}
		return nil
	}
	overrides, err := prices.ParseOverrides(value)
	if err != nil {
		return fmt.Errorf(`%s must be like {"my-model": {"input": 3, "output": 15, "cache_read": 0.3}}: %w`, pricesName, err)
	}
	s.Prices = overrides
	return nil
}

// PricesAt returns ans.prices at a reader's point.
func PricesAt(r *trail.Reader) (prices.Overrides, error) {
	var s Settings
	steps, err := r.Settings()
	for _, step := range steps {
		if step.Name == pricesName {
			s.Apply(step.Name, json.RawMessage(step.Value))
		}
	}
	return s.Prices, err
}
