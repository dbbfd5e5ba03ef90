// The conversation, read from top to bottom.

import { Fragment, type JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { hasSeq, type Item, momentOf, type Name, type Stretch } from "../data";
import { day, longDay } from "../format";
import { asError, useKeys, useSource } from "../hooks";
import { go, here, pick } from "../route";
import { ItemView } from "./item";
import { distanceToEnd, firstInView, isAtEnd, isInSight, type Place, placeOf, returnTo, reveal } from "./place";
import { EMPTY, itemOf, keyOf, type Move, movesOf } from "./stretch";

/** How near an end of what is held, in pixels, the reader may come before more is fetched. */
const MARGIN = 1500;

interface Props {
  name: Name;
  at?: number;
  /** The picked item is to be unfolded. */
  opens: boolean;
  isActive?: boolean;
  version: string;
  onPicked: (item: Item) => void;
}

/** Why the stretch that is held moves: to a moment, to the end, as the reader scrolls, or as the session grows. */
type Reason = "jump" | "end" | "scroll" | "follow";

/** What a conversation keeps between renders. */
interface Work {
  /** The latest stretch, which may not be drawn yet. */
  held: Stretch;
  /** Moves are made one at a time. For each reason, only the latest that is waiting counts. */
  waiting: Map<Reason, Move>;
  isBusy: boolean;
  /** Where to scroll once the latest stretch is drawn. */
  place?: Place;
  /** The picked item is yet to be brought into view. */
  mustReveal: boolean;
  /** The item that stands for the event last jumped to, which may have none of its own. */
  nearest?: { seq: number; key: string };
}

/** Returns where the reader should be after a move. A jump goes to the picked item instead. */
function placeAfter(reason: Reason, list: HTMLElement, held: Stretch): Place | undefined {
  if (reason === "jump") return undefined;
  const isFollowing = reason === "follow" && isAtEnd(list) && !held.later;
  return reason === "end" || isFollowing ? "end" : placeOf(list);
}

export function Conversation({ name, at, opens, isActive, version, onPicked }: Props): JSX.Element {
  const source = useSource();
  const { agent, session } = name;
  const moves = useMemo(() => movesOf(source, { agent, session }), [source, agent, session]);
  const [held, setHeld] = useState<Stretch>();
  const [error, setError] = useState<Error>();
  const list = useRef<HTMLDivElement>(null);
  const work = useRef<Work>({ held: EMPTY, waiting: new Map(), isBusy: false, mustReveal: false }).current;

  const move = async (reason: Reason, next: Move) => {
    work.waiting.set(reason, next);
    if (work.isBusy) return;
    work.isBusy = true;
    for (const [each, waiting] of work.waiting) {
      work.waiting.delete(each);
      try {
        const moved = await waiting(work.held);
        if (list.current) work.place = placeAfter(each, list.current, work.held);
        work.held = moved;
        setHeld(moved);
        setError(undefined);
      } catch (thrown) {
        setError(asError(thrown));
      }
    }
    work.isBusy = false;
  };

  /** Fetches more if the reader is near an end of what is held. */
  const fill = () => {
    if (!list.current || work.isBusy || work.held !== held) return;
    if (held.later && distanceToEnd(list.current) < MARGIN) void move("scroll", moves.later);
    else if (held.earlier && list.current.scrollTop < MARGIN) void move("scroll", moves.earlier);
  };

  const jumpTo =
    (seq: number): Move =>
    async (before) => {
      // Even a stretch that has the item is copied, so that it is drawn again.
      const after = before.items.some((item) => hasSeq(item, seq)) ? { ...before } : await moves.to(seq)(before);
      const item = itemOf(after.items, seq);
      work.mustReveal = true;
      work.nearest = item && { seq, key: keyOf(item) };
      return after;
    };

  // Only a new moment is a reason to jump.
  useLayoutEffect(() => {
    void move("jump", at === undefined ? moves.to("start") : jumpTo(at));
    if (at === undefined) list.current?.scrollTo(0, 0);
  }, [at]);

  // A session that is found to be running opens at its end.
  useEffect(() => {
    if (isActive && at === undefined && list.current?.scrollTop === 0) void move("end", moves.to("end"));
  }, [isActive]);

  // Only a new version is a reason to read again.
  useEffect(() => {
    if (version) void move("follow", moves.again);
  }, [version]);

  const items = held?.items ?? [];
  const exact = at === undefined ? undefined : items.find((item) => hasSeq(item, at));
  const picked = exact ?? items.find((item) => work.nearest?.seq === at && work.nearest?.key === keyOf(item));

  // This follows each change to what is held.
  useLayoutEffect(() => {
    if (!list.current) return;
    if (work.place) returnTo(list.current, work.place);
    if (work.mustReveal && picked) {
      reveal(list.current);
      onPicked(picked);
    }
    work.place = undefined;
    work.mustReveal = false;
    const timer = setTimeout(fill);
    return () => clearTimeout(timer);
  }, [held]);

  // A panel that opens moves the text, and must not push the picked item away.
  useEffect(() => {
    const observer = new ResizeObserver(() => list.current && reveal(list.current));
    if (list.current) observer.observe(list.current);
    return () => observer.disconnect();
  }, []);

  // Page Down and Space scroll what has the focus.
  useLayoutEffect(() => list.current?.focus(), []);

  /** Picks a neighbour of the picked item, or if the reader has scrolled away from that, the first in view. */
  const step = (by: 1 | -1) => {
    if (!list.current) return;
    const isJumping = work.waiting.has("jump") || work.mustReveal;
    const isAtPicked = picked && (isJumping || isInSight(list.current, keyOf(picked)));
    const firstKey = firstInView(list.current)?.id;
    const next = isAtPicked ? items[items.indexOf(picked) + by] : items.find((item) => keyOf(item) === firstKey);
    if (next) pick(momentOf(next), "pass");
  };
  const toEdge = async (edge: "start" | "end") => {
    const { items: near } = await source.items(name, { at: edge, before: 1, from: 1 });
    if (near[0]) pick(momentOf(near[0]));
  };
  useKeys({
    j: () => step(1),
    k: () => step(-1),
    ArrowDown: () => step(1),
    ArrowUp: () => step(-1),
    Home: () => void toEdge("start").catch(setError),
    End: () => void toEdge("end").catch(setError),
    o: () => go(here({ open: opens ? undefined : 1 }), "pass"),
  });

  const startsDay = (item: Item, before?: Item) => (before ? day(item.time) !== day(before.time) : !held?.earlier);
  return (
    <div class="items" id="items" tabIndex={-1} ref={list} onScroll={fill}>
      {error && (
        <p class="banner bad" role="alert">
          {error.message.replace(/^not found: t/, "T")}{" "}
          {at !== undefined && <a href={here({ at: undefined })}>Go to the session's start</a>}
        </p>
      )}
      {!held && !error && <p class="loading">Reading…</p>}
      {held && items.length === 0 && <p class="none">This session has no prompts, replies or calls.</p>}
      {items.map((item, i) => (
        <Fragment key={keyOf(item)}>
          {startsDay(item, items[i - 1]) && <h2 class="day">{longDay(item.time)}</h2>}
          <ItemView name={name} item={item} isPicked={item === picked} isOpened={item === picked && opens} />
        </Fragment>
      ))}
    </div>
  );
}
