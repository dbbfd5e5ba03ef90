package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"path/filepath"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/show/ui"
)

const pageRuns = 5

// page times the requests that open each view of "ansdb ui". A tenth of the events are one session.
func (b *bench) page() (err error) {
	p, err := openProduct(filepath.Join(b.dir, fmt.Sprint("page", b.events)))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	long, middle, word, usual, err := b.loadForPage(p)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	server, err := ui.Listen(ctx, 0, time.UTC)
	if err != nil {
		stop()
		return err
	}
	done := make(chan error)
	go func() { done <- server.Serve(ctx, p.db) }()
	defer func() {
		stop()
		err = errors.Join(err, <-done)
	}()
	jar, err := cookiejar.New(nil)
	if err != nil {
		return err
	}
	home, _, _ := strings.Cut(server.URL(), "?")
	v := visitor{ctx, &http.Client{Jar: jar}, home + "api/"}
	if _, err := v.get(server.URL()); err != nil {
		return err
	}
	if err := b.awaitCatalog(v); err != nil {
		return err
	}
	at := fmt.Sprint("&seq=", middle)
	for _, view := range [][2]string{
		{"the overview, or the sessions", "sessions"}, {"claims", "claims?show=all&limit=50"}, {"a search", "search?limit=100&q=" + word},
		{"a session's conversation", "items?from=50&" + usual}, {"its plot", "plot?" + usual}, {"what it knew", "knew?" + usual},
		{"the long session's conversation", "items?before=25&from=25&" + long + at}, {"its heading", "card?" + long},
		{"what it knew midway", "knew?" + long + at}, {"its plot's events", "marks?" + long}, {"its plot's pain and fatigue", "plot?" + long},
	} {
		times, err := race(pageRuns*b.rounds, func() error {
			_, err := v.get(v.api + view[1])
			return err
		})
		if err != nil {
			return err
		}
		b.add(result{Measure: "ui, " + view[0], Unit: "ms", Ansdb: times[0] * 1e3}.under(300))
	}
	return nil
}

// loadForPage returns the long session's name and an event midway in it, a word, and another session's name.
func (b *bench) loadForPage(p *product) (long string, middle int, word, usual string, err error) {
	g := newGenerator(1)
	seq, inLong := 0, 0
	for batch := range g.batches(b.events) {
		for i, e := range batch {
			seq++
			if e.Agent != longAgent {
				if seq < b.events/2 {
					usual = "agent=" + e.Agent + "&session=" + e.Session
				}
				continue
			}
			if inLong == b.events/20 {
				middle = seq
			}
			if inLong < b.events/10 {
				batch[i].Session = longSession
			}
			inLong++
		}
		if err := p.append(batch); err != nil {
			return "", 0, "", "", err
		}
	}
	word = g.words[vocabularySize/40]
	word = word[:strings.IndexAny(word, ` _.(),/:\`)]
	// This waits for search's index, as a store that is in use has it.
	_, err = p.search(context.Background(), word)
	return "agent=" + longAgent + "&session=" + longSession, middle, word, usual, err
}

// awaitCatalog times the first answer, which has the latest sessions, and the reading of the rest.
func (b *bench) awaitCatalog(v visitor) error {
	began := time.Now()
	for asked := 0; ; asked++ {
		body, err := v.get(v.api + "sessions")
		if err != nil {
			return err
		}
		if asked == 0 {
			b.add(result{Measure: "ui, the first overview", Unit: "ms", Ansdb: time.Since(began).Seconds() * 1e3}.under(300))
		}
		var list struct {
			Cards  []struct{} `json:"cards"`
			Unread int        `json:"unread"`
		}
		if err := json.Unmarshal(body, &list); err != nil {
			return err
		}
		if list.Unread == 0 && len(list.Cards) > 0 {
			b.add(result{Measure: fmt.Sprintf("ui, until it has read all %d sessions", len(list.Cards)), Unit: "s", Ansdb: time.Since(began).Seconds()})
			return nil
		}
		time.Sleep(time.Second / 2)
	}
}

type visitor struct {
	ctx    context.Context
	client *http.Client
	api    string
}

func (v visitor) get(address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(v.ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := v.client.Do(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", address, body)
	}
	return body, errors.Join(err, response.Body.Close())
}
