// The reader's place in a conversation, which must hold still while items come and go.

/** At the very end, or with some item at some height. */
export type Place = "end" | { key: string; top: number };

/** How much of an item that is taller than the list must show, in pixels, for it to be in view. */
const GLIMPSE = 80;

export const distanceToEnd = (list: HTMLElement): number => list.scrollHeight - list.scrollTop - list.clientHeight;

export const isAtEnd = (list: HTMLElement): boolean => distanceToEnd(list) < 40;

export function firstInView(list: HTMLElement): HTMLElement | undefined {
  const { top } = list.getBoundingClientRect();
  return [...list.querySelectorAll<HTMLElement>(".item")].find((row) => row.getBoundingClientRect().bottom > top);
}

/** Says whether any part of an item shows. */
export function isInSight(list: HTMLElement, key: string): boolean {
  const frame = list.getBoundingClientRect();
  const row = document.getElementById(key)?.getBoundingClientRect();
  return row !== undefined && row.bottom > frame.top && row.top < frame.bottom;
}

export function placeOf(list: HTMLElement): Place | undefined {
  const first = firstInView(list);
  return first && { key: first.id, top: first.getBoundingClientRect().top };
}

export function returnTo(list: HTMLElement, place: Place): void {
  if (place === "end") {
    list.scrollTop = list.scrollHeight;
    return;
  }
  const row = document.getElementById(place.key);
  if (row) list.scrollTop += row.getBoundingClientRect().top - place.top;
}

/** Brings the picked item into view. */
export function reveal(list: HTMLElement): void {
  const row = list.querySelector(".picked")?.getBoundingClientRect();
  const frame = list.getBoundingClientRect();
  if (!row) return;
  // In a long item, a claim or a hit is what the reader has come for.
  const point = list.querySelector(".picked mark") ?? list.querySelector(".picked .verdict:not(.good)");
  const wanted = row.height > frame.height && point ? point.getBoundingClientRect() : row;
  const isInView =
    wanted.height > frame.height
      ? wanted.top < frame.bottom - GLIMPSE && wanted.bottom > frame.top + GLIMPSE
      : wanted.top >= frame.top && wanted.bottom <= frame.bottom;
  if (!isInView) list.scrollTop += wanted.top - frame.top - Math.max((frame.height - wanted.height) / 3, 8);
}
