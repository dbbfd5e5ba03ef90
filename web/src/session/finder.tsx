// Finding words in one session, with next and previous.

import type { JSX } from "preact";
import { isSameName, type Name } from "../data";
import { useKeys, useLoad, useSource } from "../hooks";
import { go, here, pick } from "../route";
import { hasWords } from "../terms";

const MOST = 500;

export function Finder({ name, words, at }: { name: Name; words: string; at?: number }): JSX.Element {
  const source = useSource();
  const loaded = useLoad(async () => (hasWords(words) ? source.search(words, MOST, name) : []), words);
  const hits = (loaded.value ?? []).filter((hit) => isSameName(hit, name)).reverse();
  const place = hits.findIndex((hit) => hit.seq === at);
  const move = (step: 1 | -1) => {
    const nearest = step > 0 ? hits.find((hit) => hit.seq > (at ?? 0)) : hits.findLast((hit) => hit.seq < (at ?? Infinity));
    const hit = place >= 0 ? hits.at((place + step) % hits.length) : (nearest ?? hits.at(step > 0 ? 0 : -1));
    pick(hit?.seq, "pass");
  };
  useKeys(words ? { n: () => move(1), p: () => move(-1) } : {});
  const total = `${hits.length}${loaded.value?.length === MOST ? "+" : ""}`;
  return (
    <span class="finder">
      <input
        type="search"
        aria-label="Find in this session"
        placeholder="Find in this session"
        value={words}
        onInput={(event) => go(here({ q: event.currentTarget.value }), "pass")}
        onKeyDown={(event) => {
          if (event.key === "Enter") move(event.shiftKey ? -1 : 1);
          if (event.key === "Escape") event.currentTarget.blur();
        }}
      />
      {words && (
        <>
          <span class="quiet" id="hits" role="status" title={loaded.error?.message}>
            {place >= 0 ? `${place + 1} of ${total}` : `${total} found`}
          </span>
          <button type="button" class="icon" aria-label="Previous hit" disabled={hits.length === 0} onClick={() => move(-1)}>
            ↑
          </button>
          <button type="button" class="icon" aria-label="Next hit" disabled={hits.length === 0} onClick={() => move(1)}>
            ↓
          </button>
        </>
      )}
    </span>
  );
}
