// The conversation, read from top to bottom.

import { Fragment, type JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { hasSeq, type Item, momentOf, type Name, type Stretch } from "../data";
import { day, longDay } from "../format";
import { asError, useKeys, useSource } from "../hooks";
import { go, here, pick } from "../route";
import { ItemView } from "./item";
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

/** Where the reader is: at the very end, or with some item at some height. */
type Place = "end" | { key: string; top: number } | undefined;

function placeOf(list: HTMLElement): Place {
  const { top } = list.getBoundingClientRect();
  const first = [...list.querySelectorAll<HTMLElement>(".item")].find((row) => row.getBoundingClientRect().bottom > top);
  return first && { key: first.id, top: first.getBoundingClientRect().top };
}

function returnTo(list: HTMLElement, place: Place): void {
  if (place === "end") list.scrollTop = list.scrollHeight;
  else if (place) list.scrollTop += (document.getElementById(place.key)?.getBoundingClientRect().top ?? place.top) - place.top;
}

const toEnd = (list: HTMLElement): number => list.scrollHeight - list.scrollTop - list.clientHeight;

function reveal(list: HTMLElement): void {
  const row = list.querySelector(".picked")?.getBoundingClientRect();
  const frame = list.getBoundingClientRect();
  if (!row) return;
  // In a long item, a claim or a hit is what the reader has come for.
  const point = list.querySelector(".picked mark") ?? list.querySelector(".picked .verdict:not(.good)");
  const wanted = row.height > frame.height && point ? point.getBoundingClientRect() : row;
  const isInView =
    wanted.height > frame.height
      ? wanted.top < frame.bottom - 80 && wanted.bottom > frame.top + 80
      : wanted.top >= frame.top && wanted.bottom <= frame.bottom;
  if (!isInView) list.scrollTop += wanted.top - frame.top - Math.max((frame.height - wanted.height) / 3, 8);
}

export function Conversation({ name, at, opens, isActive, version, onPicked }: Props): JSX.Element {
  const source = useSource();
  const { agent, session } = name;
  const moves = useMemo(() => movesOf(source, { agent, session }), [source, agent, session]);
  const [held, setHeld] = useState<Stretch>();
  const [error, setError] = useState<Error>();
  const list = useRef<HTMLDivElement>(null);
  // Moves are made one at a time. Of each sort, only the latest that is waiting counts.
  const work = useRef({
    held: EMPTY,
    waiting: new Map<string, Move>(),
    isBusy: false,
    place: undefined as Place,
    isDue: false,
    nearest: { seq: 0, key: "" },
  }).current;

  const move = async (sort: "jump" | "end" | "scroll" | "follow", next: Move) => {
    work.waiting.set(sort, next);
    if (work.isBusy) return;
    work.isBusy = true;
    for (const [each, waiting] of work.waiting) {
      work.waiting.delete(each);
      try {
        const moved = await waiting(work.held);
        const isFollowing = each === "follow" && list.current !== null && toEnd(list.current) < 40 && !work.held.later;
        work.place = each === "end" || isFollowing ? "end" : each === "jump" || !list.current ? undefined : placeOf(list.current);
        work.held = moved;
        setHeld(moved);
        setError(undefined);
      } catch (thrown) {
        setError(asError(thrown));
      }
    }
    work.isBusy = false;
  };

  const fill = () => {
    if (!list.current || work.isBusy || work.held !== held) return;
    if (held.later && toEnd(list.current) < MARGIN) void move("scroll", moves.later);
    else if (held.earlier && list.current.scrollTop < MARGIN) void move("scroll", moves.earlier);
  };

  const jumpTo =
    (seq: number): Move =>
    async (before) => {
      const after = before.items.some((item) => hasSeq(item, seq)) ? { ...before } : await moves.to(seq)(before);
      const item = itemOf(after.items, seq);
      Object.assign(work, { isDue: true, nearest: { seq, key: item && keyOf(item) } });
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
  const picked = exact ?? items.find((item) => work.nearest.seq === at && work.nearest.key === keyOf(item));

  // This follows each change to what is held.
  useLayoutEffect(() => {
    if (!list.current) return;
    returnTo(list.current, work.place);
    if (work.isDue && picked) {
      reveal(list.current);
      onPicked(picked);
    }
    Object.assign(work, { place: undefined, isDue: false });
    const timer = setTimeout(fill);
    return () => clearTimeout(timer);
  }, [held]);

  // A panel that opens moves the text, and must not push the picked item away.
  useEffect(() => {
    const observer = new ResizeObserver(() => list.current && reveal(list.current));
    if (list.current) observer.observe(list.current);
    return () => observer.disconnect();
  }, []);

  const step = (by: 1 | -1) => {
    const place = list.current && placeOf(list.current);
    const inView = items.find((item) => typeof place === "object" && keyOf(item) === place?.key);
    const next = picked ? items[items.indexOf(picked) + by] : inView;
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

  return (
    <div class="items" id="items" ref={list} onScroll={fill}>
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
          {(i > 0 ? day(item.time) !== day(items[i - 1]?.time ?? "") : !held?.earlier) && <h2 class="day">{longDay(item.time)}</h2>}
          <ItemView name={name} item={item} isPicked={item === picked} isOpened={item === picked && opens} />
        </Fragment>
      ))}
    </div>
  );
}
