// A search of everything that was said, thought, run, printed or edited.

import type { JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { type Hit, isSameName, type Name, titleOf } from "../data";
import { count, minute } from "../format";
import { useKeys, useLoad, useSource, useStore, useTitle } from "../hooks";
import { moveFocus } from "../parts";
import { address, go, here, seqOf, sessionAddress } from "../route";
import { hasWords, Pieces } from "../terms";

const PAGE = 100;
const MOST = 500;

const KINDS = new Map(Object.entries({ observation: "prompt", message: "reply", "tool.call": "call", "tool.result": "output" }));

const keyOf = (name: Name): string => JSON.stringify([name.agent, name.session]);

export function SearchView({ parameters }: { parameters: URLSearchParams }): JSX.Element {
  const source = useSource();
  const store = useStore();
  const words = parameters.get("q") ?? "";
  const limit = seqOf(parameters.get("limit")) ?? PAGE;
  const hits = useLoad(async () => (hasWords(words) ? source.search(words, limit) : []), `${limit} ${words}`);
  const cards = useLoad(() => source.catalog(), "", store?.unread === 0).value?.cards;
  const titles = useMemo(() => new Map(cards?.map((card) => [keyOf(card), titleOf(card)])), [cards]);
  const field = useRef<HTMLInputElement>(null);
  const next = () => moveFocus(".hit", 1);
  const previous = () => moveFocus(".hit", -1);
  useTitle(words ? `${words} · Search` : "Search");
  useKeys({ n: next, j: next, p: previous, k: previous });
  // With words already given, the reader has come for the hits.
  useEffect(() => {
    if (!words) field.current?.focus();
  }, []);
  const found = hits.value ?? [];
  const titleFor = ({ agent, session }: Hit) => {
    const [top = "", ...subagent] = session.split("/");
    return `${titles.get(keyOf({ agent, session: top })) ?? (session || agent || "No session")}${subagent.length > 0 ? " › subagent" : ""}`;
  };
  return (
    <>
      <h1 class="unseen">Search</h1>
      <div class="filters">
        <input
          ref={field}
          type="search"
          aria-label="Search"
          placeholder={'Words, "a phrase" or a prefix*'}
          value={words}
          onInput={(event) => go(address(["search"], { q: event.currentTarget.value }), "pass")}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            event.preventDefault();
            next();
          }}
        />
        <button type="button" disabled={found.length === 0} onMouseDown={(event) => event.preventDefault()} onClick={previous}>
          ‹ Previous
        </button>
        <button type="button" disabled={found.length === 0} onMouseDown={(event) => event.preventDefault()} onClick={next}>
          Next ›
        </button>
        {found.length > 0 && (
          <span class="quiet total">{found.length === limit ? `The latest ${count(limit, "hit")}` : count(found.length, "hit")}</span>
        )}
      </div>
      <section class={`card hits ${hits.isStale ? "stale" : ""}`}>
        {found.map((hit, i) => (
          <div key={i}>
            {!isSameName(hit, found[i - 1] ?? { agent: "", session: "" }) && <h2>{titleFor(hit)}</h2>}
            <a class="hit" href={hit.session ? sessionAddress(hit, { at: hit.seq, q: words }) : address(["event", String(hit.seq)])}>
              <span class="quiet">
                {minute(hit.time)} · {KINDS.get(hit.kind) ?? hit.kind}
              </span>
              <span>
                <Pieces pieces={hit.pieces} />
              </span>
            </a>
          </div>
        ))}
        {found.length === 0 && (
          <p class="none">
            {hits.error?.message ??
              (hasWords(words) && !hits.isStale
                ? "Nothing has all of those words. Try fewer, or end one with * to match its beginning."
                : "Search all that was said, thought, run, printed or edited.")}
          </p>
        )}
        {found.length === limit && limit < MOST && (
          <button type="button" class="more" onClick={() => go(here({ limit: MOST }), "pass")}>
            Show more
          </button>
        )}
      </section>
    </>
  );
}
