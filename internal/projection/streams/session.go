package streams

import "github.com/ansdb/ansdb/ledger"

// Choose returns the trail at the moment, and the stream that a person means there. Unless
// they name a session or another agent, that is the session of the moment's event.
func (m Moment) Choose(view *ledger.View, agent, session string) (*Trail, Stream, error) {
	t, own, err := m.Open(view)
	if err != nil {
		return nil, Stream{}, err
	}
	if session == "" && (agent == "" || agent == own.Agent()) {
		if own.Session() != "" {
			return t, own, nil
		}
		agent = own.Agent()
	}
	chosen, err := t.Choose(agent, session)
	return t, chosen, err
}
