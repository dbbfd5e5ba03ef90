package ui

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/search"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/show/page"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/internal/text/when"
)

const (
	// readTime bounds any request.
	readTime = time.Minute
	// maxItems bounds a stretch of a conversation, and shortText each text in it that is not asked for whole.
	maxItems  = 500
	shortText = 12 << 10
	maxHits   = 500
)

// api answers the page's requests. Their paths and keys are not promised to other programs.
type api struct {
	db      *ansdb.DB
	zone    *time.Location
	catalog *catalog
	// queries has a place for each that may run at once.
	queries chan struct{}
}

// request is one of the page's, with the store as it then was.
type request struct {
	url.Values
	*page.Reader
	ctx context.Context
}

// mistake is an error in a request.
type mistake struct{ error }

func (a *api) routes() *http.ServeMux {
	routes := http.NewServeMux()
	for path, answer := range map[string]func(request) (any, error){
		"store": a.store, "sessions": a.sessions, "claims": a.claims, "skills": a.skills, "search": find, "event": event, "query": a.query,
		"card": inSession(a.card), "items": inSession(items), "marks": inSession(marks), "plot": inSession(plot),
		"knew": inSession(knew), "file": inSession(file),
	} {
		routes.HandleFunc("GET /api/"+path, a.handle(answer))
	}
	return routes
}

func (a *api) handle(answer func(request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readTime)
		defer cancel()
		body, err := a.answer(ctx, r.URL.Query(), answer)
		w.Header().Set("Content-Type", "application/json")
		if err != nil {
			w.WriteHeader(statusOf(err))
			body, _ = encode(failureOf(err)) // Strings always encode.
		}
		_, _ = w.Write(body) // A browser that has left needs no answer.
	}
}

func (a *api) answer(ctx context.Context, values url.Values, answer func(request) (any, error)) ([]byte, error) {
	view, err := a.db.View(ctx)
	if err != nil {
		return nil, err
	}
	reader, err := page.Open(ctx, view, streams.Moment{}, a.zone)
	if err != nil {
		return nil, err
	}
	result, err := answer(request{values, reader, ctx})
	if err != nil {
		return nil, err
	}
	return encode(result)
}

// encode writes an answer as JSON, with its secrets masked.
func encode(answer any) ([]byte, error) {
	text, err := json.Marshal(answer)
	return secret.MaskJSON(text), err
}

func statusOf(err error) int {
	_, isMistake := errors.AsType[mistake](err)
	switch {
	case errors.Is(err, streams.ErrNotFound):
		return http.StatusNotFound
	case isMistake:
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

// number returns 0 for a parameter that is missing.
func (r request) number(name string) (uint64, error) {
	if r.Get(name) == "" {
		return 0, nil
	}
	n, err := strconv.ParseUint(r.Get(name), 10, 63)
	if err != nil {
		return 0, mistake{fmt.Errorf("the address has %.40q for %s, which is no whole number", r.Get(name), name)}
	}
	return n, nil
}

func (r request) count(name string, most int) (int, error) {
	n, err := r.number(name)
	return int(min(n, uint64(most))), err
}

func inSession(answer func(request, streams.Stream) (any, error)) func(request) (any, error) {
	return func(r request) (any, error) {
		stream, err := r.Find(page.Name{Agent: r.Get("agent"), Session: r.Get("session")})
		if err != nil {
			return nil, err
		}
		return answer(r, stream)
	}
}

// storeState is what the page asks for every second.
type storeState struct {
	page.Ledger
	progress
	// Version changes whenever the session that was named may have.
	Version string `json:"version"`
}

func (a *api) store(r request) (any, error) {
	state := storeState{Ledger: r.Ledger(), progress: a.catalog.progress()}
	info, err := r.Trail.Reader.Find(r.Get("agent"), r.Get("session"))
	if err != nil || info.FirstSeq == 0 {
		return state, err
	}
	family, err := r.FamilyOf(streams.Stream{Info: info})
	if err != nil {
		return nil, err
	}
	epoch, err := epochOf(r.View)
	state.Version = fmt.Sprint(epoch, ".", family.LastSeq())
	return state, err
}

func (a *api) sessions(r request) (any, error) { return a.catalog.overview(r.ctx) }

func (a *api) claims(r request) (any, error) {
	limit, err := r.count("limit", 5000)
	if err != nil {
		return nil, err
	}
	return a.catalog.claims(r.ctx, r.Get("show"), limit)
}

func (a *api) card(r request, s streams.Stream) (any, error) {
	family, err := r.FamilyOf(s)
	if err != nil {
		return nil, err
	}
	return r.Card(family)
}

func (*api) skills(r request) (any, error) {
	all, err := r.Trail.Streams()
	if err != nil {
		return nil, err
	}
	var agents []string
	for _, s := range all {
		if s.Agent() != "" {
			agents = append(agents, s.Agent())
		}
	}
	slices.Sort(agents)
	list := []page.Skills{}
	for _, agent := range slices.Compact(agents) {
		skills, err := r.Skills(agent, nil)
		if err != nil {
			return nil, err
		}
		list = append(list, skills)
	}
	return list, nil
}

func items(r request, s streams.Stream) (any, error) {
	seq, seqErr := r.number("seq")
	before, beforeErr := r.count("before", maxItems)
	from, fromErr := r.count("from", maxItems)
	if err := errors.Join(seqErr, beforeErr, fromErr); err != nil {
		return nil, err
	}
	window, err := r.Items(s, page.Span{Seq: seq, IsEnd: r.Has("end"), Before: before, From: max(from, 1)})
	if r.Has("whole") {
		return window, err
	}
	for i := range window.Items {
		page.Cut(&window.Items[i], shortText)
	}
	return window, err
}

func marks(r request, s streams.Stream) (any, error) { return r.Marks(s) }

func plot(r request, s streams.Stream) (any, error) { return r.Plot(s) }

func knew(r request, s streams.Stream) (any, error) {
	seq, err := r.number("seq")
	if err != nil {
		return nil, err
	}
	return r.Knew(s, seq)
}

func file(r request, s streams.Stream) (any, error) {
	seq, err := r.number("seq")
	if err != nil {
		return nil, err
	}
	return r.File(s, r.Get("path"), seq)
}

// hit is an event that a search has found.
type hit struct {
	search.Hit
	// Pieces are the snippet's, and every second one is a match.
	Pieces []string `json:"pieces"`
}

func find(r request) (any, error) {
	limit, err := r.count("limit", maxHits)
	if err != nil {
		return nil, err
	}
	q, err := search.Parse(r.Get("q"), search.Words)
	if err != nil {
		return nil, mistake{err}
	}
	filter := search.Filter{Agent: r.Get("agent"), Session: r.Get("session"), Limit: max(limit, 1), Zone: r.Zone, Masks: true}
	found, err := search.List(r.ctx, r.View, q, filter)
	hits := []hit{}
	for _, h := range found {
		pieces := []string{""}
		for _, piece := range h.Pieces {
			if piece.IsMatch == (len(pieces)%2 == 1) {
				pieces = append(pieces, "")
			}
			pieces[len(pieces)-1] += piece.Text
		}
		hits = append(hits, hit{h, pieces})
	}
	return hits, err
}

// located is an event, as its revisions have it.
type located struct {
	page.Name
	Seq      uint64          `json:"seq"`
	Kind     string          `json:"kind"`
	Subject  string          `json:"subject"`
	Time     time.Time       `json:"time"`
	Recorded time.Time       `json:"recorded"`
	IsErased bool            `json:"erased"`
	Body     json.RawMessage `json:"body"`
}

func event(r request) (any, error) {
	seq, err := r.number("seq")
	if err != nil {
		return nil, err
	}
	if head := r.View.Head().Seq; seq == 0 || seq > head {
		return nil, streams.NoEvent(seq, head)
	}
	e, err := r.Trail.Reader.Event(seq)
	found := located{page.Name{Agent: e.Agent, Session: e.Session}, seq, e.Kind, e.Subject, when.In(e.ValidFrom, r.Zone), when.In(e.RecordTime, r.Zone), e.Erased, nil}
	if len(e.Body) > 0 {
		found.Body = e.Body
	}
	return found, err
}
