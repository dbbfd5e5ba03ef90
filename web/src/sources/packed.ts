// The data of "ansdb report", which is all in the page.

import type { Card, FileRow, FileState, Hit, Item, Knew, Ledger, Line, ListedClaim, Name, Plot, Skills, Source, Span } from "../data";
import { Failure, hasSeq, isSameName, momentOf, nameOf } from "../data";
import { lastAtMost, milliseconds, stampAt } from "../format";
import { matcherOf, piecesOf, termsOf } from "../terms";

interface Recording {
  arguments: string;
  times: number[];
  tracks: { label: string; from: number[]; lines: number[][] }[];
  lines: Line[];
}

/** A file from one time on, as a change to the version before. */
interface FileVersion extends FileState {
  time: number;
  kept_first: number;
  kept_last: number;
}

interface Held {
  card: Card;
  items: Item[];
  plot: Plot;
  knew: Recording;
  files: Record<string, FileVersion[]> | null;
}

export interface Report extends Ledger {
  opening: Name;
  cards: Card[];
  claims: ListedClaim[];
  held: Held[];
  skills: Skills[];
  cut: string[];
}

const ELSEWHERE = "ansdb ui has the whole store.";

/** Times that are this close, in milliseconds, are one. Each has been rounded in its own way. */
const NEAR = 0.0005;

export function packed(report: Report): Source {
  const find = (name: Name): Held => {
    const held = report.held.find((s) => isSameName(s.card, name));
    if (!held) throw new Failure(`This report doesn't hold that session. ${ELSEWHERE}`);
    return held;
  };
  const latestFirst = report.claims.toSorted((a, b) => milliseconds(b.time) - milliseconds(a.time));
  const heldSeqs = new Set(report.held.flatMap(({ items }) => items.flatMap((item) => [item.seq, momentOf(item)])));
  return {
    isLive: false,
    opening: report.cards.length === 1 ? report.opening : undefined,
    cut: report.cut,
    store: async () => ({ ...report, edition: 0, unread: 0, trouble: "", version: "" }),
    catalog: async () => ({ cards: report.cards, secrets: [], unread: 0 }),
    claims: async (sort, limit) => ({
      claims: latestFirst.filter((c) => c.sorts.includes(sort)).slice(0, limit),
      counts: tally(latestFirst),
    }),
    skills: async () => report.skills,
    search: async (words, limit, within) => search(within ? [find(within)] : report.held, words).slice(0, limit),
    event: async (seq) => locate(report, seq),
    query: () => Promise.reject(new Failure(`A report runs no queries. ${ELSEWHERE}`)),
    card: async (name) => find(name).card,
    items: async (name, span) => stretch(find(name).items, span),
    marks: async (name) => find(name).plot,
    plot: async (name) => find(name).plot,
    knew: async (name, seq) => knew(find(name), seq, heldSeqs),
    file: async (name, path, seq) => file(find(name), path, seq),
  };
}

function tally(claims: ListedClaim[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const sort of claims.flatMap((c) => c.sorts)) counts[sort] = (counts[sort] ?? 0) + 1;
  return counts;
}

function locate(report: Report, seq: number) {
  const isOwn = (item: Item) => hasSeq(item, seq) && !item.subagent;
  // A fork's copy will do where the page lacks the session that it is from.
  for (const fits of [(item: Item) => isOwn(item) && !item.inherited, isOwn]) {
    for (const { card, items } of report.held) {
      const item = items.find(fits);
      if (item) return { ...nameOf(card), seq, kind: "message", time: item.time };
    }
  }
  throw new Failure(`Event ${seq} is not in a conversation of this report. ${ELSEWHERE}`);
}

function indexOf(items: Item[], seq: number): number {
  const exact = items.findIndex((item) => hasSeq(item, seq));
  if (exact < 0) throw new Failure(`This session has no event ${seq}.`);
  return exact;
}

function stretch(items: Item[], { at, before, from }: Span) {
  const middle = typeof at === "number" ? indexOf(items, at) : { start: 0, end: items.length }[at];
  const first = Math.max(middle - before, 0);
  const end = middle + from;
  return { items: items.slice(first, end), earlier: first > 0, later: end < items.length };
}

function timeOf({ plot, items, card }: Held, seq?: number): number {
  if (seq === undefined) return Math.max(plot.times.at(-1) ?? 0, milliseconds(card.ended));
  return plot.times[plot.seqs.indexOf(seq)] ?? milliseconds(items[indexOf(items, seq)]?.time ?? card.ended);
}

function knew(held: Held, seq: number | undefined, heldSeqs: Set<number>): Knew {
  const { times, tracks, lines } = held.knew;
  const time = timeOf(held, seq);
  const moment = lastAtMost(times, time + NEAR);
  // A line may rest on an event that is no item, such as a count of tokens. A link to it would lead nowhere.
  const linked = (line: Line): Line => (heldSeqs.has(line.seq ?? 0) ? line : { ...line, seq: undefined });
  const parts = tracks.map((track) => ({
    label: track.label,
    lines: (track.lines[lastAtMost(track.from, moment)] ?? []).flatMap((i) => lines[i] ?? []).map(linked),
  }));
  return { at: stampAt(held.plot, time), arguments: held.knew.arguments, parts: parts.filter((part) => part.lines.length > 0) };
}

function file(held: Held, path: string, seq?: number): FileState {
  if (!held.files) throw new Failure(`This report had no room for files. ${ELSEWHERE}`);
  const time = timeOf(held, seq) + NEAR;
  const versions = Object.hasOwn(held.files, path) ? (held.files[path] ?? []) : [];
  let state: FileState = { path, seq: 0, deleted: false, doubt: null, rows: [] };
  for (const version of versions.filter((v) => v.time <= time)) {
    const before: FileRow[] = state.rows;
    state = { ...version, rows: before.slice(0, version.kept_first).concat(version.rows, before.slice(before.length - version.kept_last)) };
  }
  return state;
}

/** The texts of an item, each with the event that has it. */
function eventsOf(item: Item): { seq: number; kind: string; text: string }[] {
  const { call } = item;
  if (!call) return [{ seq: item.seq, kind: item.kind, text: item.text }];
  const asked = [item.text, call.shell ? "" : (call.input ?? ""), ...(call.edits ?? []).map((edit) => edit.diff)].join("\n");
  return [
    { seq: item.seq, kind: "tool.call", text: asked },
    { seq: call.result_seq ?? item.seq, kind: "tool.result", text: call.output ?? "" },
  ];
}

function search(sessions: Held[], words: string): Hit[] {
  const BEFORE = 60;
  const AFTER = 180;
  const terms = termsOf(words);
  const each = terms.map((term) => matcherOf([term]));
  const any = matcherOf(terms);
  const hits: Hit[] = [];
  for (const { card, items } of sessions) {
    for (const item of items.filter((it) => !it.subagent)) {
      for (const { seq, kind, text } of eventsOf(item)) {
        if (!any || !each.every((term) => term && text.search(term) >= 0)) continue;
        const at = text.search(any);
        const snippet = text.slice(Math.max(at - BEFORE, 0), at + AFTER).replace(/\s+/g, " ");
        hits.push({ ...nameOf(card), seq, kind, time: item.time, pieces: piecesOf(snippet, any) });
      }
    }
  }
  return hits.sort((a, b) => milliseconds(b.time) - milliseconds(a.time) || b.seq - a.seq);
}
