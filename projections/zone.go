package projections

import (
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/text/when"
)

// In returns the condition with its times in zone.
func (c Condition) In(zone *time.Location) Condition {
	c.Pain.Since, c.Fatigue.Since, c.Pain.Lesions = when.In(c.Pain.Since, zone), when.In(c.Fatigue.Since, zone), slices.Clone(c.Pain.Lesions)
	for i, l := range c.Pain.Lesions {
		c.Pain.Lesions[i].Opened, c.Pain.Lesions[i].Since = when.In(l.Opened, zone), when.In(l.Since, zone)
	}
	return c
}
