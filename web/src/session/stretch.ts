// A conversation may have 100,000 items. The page holds a stretch of a few hundred, and moves it
// along as the reader scrolls, picks a moment, or follows a session that is running.

import { hasSeq, type Item, type Name, type Source, type Stretch } from "../data";

/** How many items are fetched at a time. */
const STEP = 50;
/** How many are held. */
const MOST = 200;

export const keyOf = (item: Item): string => `${item.kind}-${item.seq}`;

/** A change to the stretch that is held. */
export type Move = (held: Stretch) => Promise<Stretch>;

export const EMPTY: Stretch = { items: [], earlier: false, later: false };

/** Returns the item of an event. One that has none, such as a count of tokens, stands with the item before it. */
export function itemOf(items: Item[], seq: number): Item | undefined {
  return items.find((item) => hasSeq(item, seq)) ?? items.findLast((item) => item.seq < seq) ?? items[0];
}

export function movesOf(source: Source, name: Name) {
  const without = (items: Item[], others: Item[]) => {
    const keys = new Set(others.map(keyOf));
    return items.filter((item) => !keys.has(keyOf(item)));
  };
  const keepLast = (s: Stretch): Stretch => ({ ...s, items: s.items.slice(-MOST), earlier: s.earlier || s.items.length > MOST });

  const to =
    (at: number | "start" | "end"): Move =>
    () => {
      const before = at === "start" ? 0 : STEP / 2;
      return source.items(name, { at, before, from: STEP - before });
    };

  const earlier: Move = async (held) => {
    const first = held.items[0];
    if (!first || !held.earlier) return held;
    const more = await source.items(name, { at: first.seq, before: STEP, from: 1 });
    const end = more.items.findIndex((item) => keyOf(item) === keyOf(first));
    const added = without(end < 0 ? more.items : more.items.slice(0, end), held.items);
    const items = [...added, ...held.items];
    return { items: items.slice(0, MOST), earlier: more.earlier && added.length > 0, later: held.later || items.length > MOST };
  };

  const later: Move = async (held) => {
    const last = held.items.at(-1);
    if (!last || !held.later) return held;
    const more = await source.items(name, { at: last.seq, before: 0, from: STEP + 1 });
    const added = without(more.items, held.items);
    return keepLast({ items: [...held.items, ...added], earlier: held.earlier, later: more.later && added.length > 0 });
  };

  /** Reads the same stretch again, and what has come after it. An item that is unchanged stays the same object. */
  const again: Move = async (held) => {
    const at = held.earlier ? (held.items[0]?.seq ?? "start") : "start";
    const fresh = await source.items(name, { at, before: 0, from: held.items.length + (held.later ? 0 : 2 * STEP) });
    const known = new Map(held.items.map((item) => [JSON.stringify(item), item]));
    return keepLast({ ...fresh, items: fresh.items.map((item) => known.get(JSON.stringify(item)) ?? item) });
  };

  return { to, earlier, later, again };
}
