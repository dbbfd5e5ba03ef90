package outcome

import "strings"

// Openings maps the first words of an agent's errors to how they say that a call was stopped.
// No opening may begin another.
type Openings map[string]Stop

// Stop returns the stop that a text opens with, and whether it opens with any.
func (o Openings) Stop(text string) (stop Stop, found bool) {
	for opening, stop := range o {
		if strings.HasPrefix(text, opening) {
			return stop, true
		}
	}
	return stop, false
}
