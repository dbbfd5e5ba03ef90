package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/sys/socket"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// maxReadLimit bounds the pairs in one reply.
const maxReadLimit = 1 << 16

// remote is the backend that asks the store's owner. answer is its other end.
type remote struct{ client *socket.Client }

func dial(ctx context.Context, at site) (*remote, error) {
	client, err := socket.Dial(ctx, at.dir, socket.Name, at.warn)
	if err != nil {
		return nil, err
	}
	return &remote{client}, nil
}

func (c *remote) call(ctx context.Context, request binenc.Writer, decode func(*binenc.Reader)) error {
	reply, err := c.client.Call(ctx, request)
	if err != nil {
		return err
	}
	r := binenc.NewReader(reply)
	if status := r.Byte(); status != statusOK {
		return decodeError(status, &r)
	}
	if decode(&r); r.Err() != nil {
		return fmt.Errorf("the reply of the store's owner: %w", r.Err())
	}
	return nil
}

func (c *remote) head(ctx context.Context) (t tip, err error) {
	err = c.call(ctx, binenc.Writer{opHead}, func(r *binenc.Reader) { t = tip{getHead(r), getTime(r)} })
	return t, err
}

func (c *remote) sealedHead(ctx context.Context) (t tip, err error) {
	var sealed bool
	err = c.call(ctx, binenc.Writer{opHead}.Bool(true), func(r *binenc.Reader) {
		t = tip{getHead(r), getTime(r)}
		sealed = r.More() && r.Bool()
	})
	if sealed || err != nil {
		return t, err
	}
	// The first release doesn't seal. An audit, here of no index, waits for its commit in flight.
	if _, err := c.audit(ctx, "-", nil); err != nil {
		return tip{}, err
	}
	return c.head(ctx)
}

func (c *remote) commit(ctx context.Context, request *request) (result Result, err error) {
	w := make(binenc.Writer, 0, request.size()+200*len(request.drafts)+64).Byte(opCommit)
	err = c.call(ctx, putRequest(w, request), func(r *binenc.Reader) { result = getResult(r) })
	return result, err
}

func (c *remote) read(ctx context.Context, in space, keys kv.Range, limit int) (pairs []kv.Pair, more bool, err error) {
	err = c.call(ctx, putRange(putSpace(binenc.Writer{opRead}, in), keys).Len(limit).Uint(storeFormat), func(r *binenc.Reader) { pairs, more = getPairs(r) })
	return pairs, more, err
}

func (c *remote) catchUp(ctx context.Context, want space) (got progress, err error) {
	err = c.call(ctx, putSpace(binenc.Writer{opCatchUp}, want), func(r *binenc.Reader) {
		got.done = r.Bool()
		if r.More() {
			got.reached = r.Uint()
		}
	})
	return got, err
}

func (c *remote) stepDown(ctx context.Context, asker index.Versions) (left bool, err error) {
	err = c.call(ctx, putVersions(binenc.Writer{opStepDown}, asker), func(r *binenc.Reader) { left = r.Bool() })
	return left, err
}

func (c *remote) scrub(ctx context.Context, from uint64) (next uint64, err error) {
	err = c.call(ctx, binenc.Writer{opScrub}.Uint(from), func(r *binenc.Reader) { next = r.Uint() })
	return next, err
}

func (c *remote) drop(ctx context.Context, names []string) (dropped []string, err error) {
	err = c.call(ctx, putNames(binenc.Writer{opDrop}, names), func(r *binenc.Reader) { dropped = getNames(r) })
	return dropped, err
}

func (c *remote) rebuild(ctx context.Context, names []string) (reached uint64, err error) {
	err = c.call(ctx, putNames(binenc.Writer{opRebuild}, names), func(r *binenc.Reader) { reached = r.Uint() })
	return reached, err
}

func (c *remote) audit(ctx context.Context, name string, from kv.Key) (got sample, err error) {
	err = c.call(ctx, binenc.Writer{opAudit}.Text(name).Bytes(from), func(r *binenc.Reader) {
		got.cursor, got.head = r.Bytes(), r.Uint()
		got.pairs, got.more = getPairs(r)
	})
	return got, err
}

func (c *remote) extend(ctx context.Context, events []Event) error {
	return c.call(ctx, putEvents(binenc.Writer{opExtend}, events), func(*binenc.Reader) {})
}

func (c *remote) close() error {
	c.client.Close()
	return nil
}

// answer handles one client's request.
func answer(b backend, request []byte) []byte {
	r := binenc.NewReader(request)
	reply, err := dispatch(context.Background(), b, &r)
	if err != nil {
		return encodeError(err)
	}
	return reply
}

func dispatch(ctx context.Context, b backend, r *binenc.Reader) (binenc.Writer, error) {
	w := binenc.Writer{statusOK}
	switch r.Byte() {
	case opHead:
		head, sealed := b.head, r.More() && r.Bool()
		if sealed {
			head = b.sealedHead
		}
		t, err := head(ctx)
		return putTime(putHead(w, t.Head), t.recorded).Bool(sealed), err
	case opCommit:
		request := getRequest(r)
		if err := r.Err(); err != nil {
			return nil, err
		} else if err := request.prepare(); err != nil {
			return nil, err
		}
		result, err := b.commit(ctx, request)
		return putResult(w, result), err
	case opRead:
		in, keys, limit := getSpace(r), getRange(r), int(min(r.Uint(), maxReadLimit))
		pairs, more, err := b.read(ctx, in, keys, limit)
		// The request ends with the client's store format, unless that is 1.
		if in.index == "" && !r.More() {
			toFormat1(pairs)
		}
		return putPairs(w, pairs, more), errors.Join(r.Err(), err)
	case opCatchUp:
		got, err := b.catchUp(ctx, getSpace(r))
		return w.Bool(got.done).Uint(got.reached), err
	case opScrub:
		next, err := b.scrub(ctx, r.Uint())
		return w.Uint(next), err
	case opDrop:
		names := getNames(r)
		if err := r.Err(); err != nil {
			return nil, err // A request that was cut must not read as "all".
		}
		dropped, err := b.drop(ctx, names)
		return putNames(w, dropped), err
	case opRebuild:
		reached, err := b.rebuild(ctx, getNames(r))
		return w.Uint(reached), err
	case opAudit:
		got, err := b.audit(ctx, r.Text(), r.Bytes())
		return putPairs(w.Bytes(got.cursor).Uint(got.head), got.pairs, got.more), err
	case opExtend:
		events, err := getEvents(r)
		if err != nil {
			return nil, err
		}
		return w, b.extend(ctx, events)
	case opStepDown:
		asker := getVersions(r)
		if err := r.Err(); err != nil {
			return nil, err
		}
		left, err := b.stepDown(ctx, asker)
		return w.Bool(left), err
	}
	return nil, errors.New("the process that has the store open is an older release, which can't do this: end it and try again")
}
