// The words of a search, and marking them in text.

import { createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";

/** Splits a search into its words and its quoted phrases. */
export function termsOf(search: string): string[] {
  const terms = [...search.matchAll(/"([^"]*)"?|(\S+)/g)].map((match) => (match[1] ?? match[2] ?? "").replace(/\*$/, ""));
  return terms.filter((term) => term.trim() !== "");
}

const WORD = /[\p{L}\p{N}]+/gu;

/** A search that is still being typed may be only a quote. */
export const hasWords = (search: string): boolean => search.search(WORD) >= 0;

/** Returns a pattern for any of the terms, in any case, and with any punctuation between their words. */
export function matcherOf(terms: string[]): RegExp | undefined {
  const patterns = terms.map((term) => term.match(WORD)?.join("[^\\p{L}\\p{N}]{1,8}")).filter((pattern) => pattern !== undefined);
  return patterns.length > 0 ? new RegExp(`(${patterns.join("|")})`, "giu") : undefined;
}

/** Splits a text so that every second piece is a match. */
export const piecesOf = (text: string, matcher: RegExp): string[] => text.split(matcher);

/** What is being searched for in the session that is shown. */
export const Sought = createContext<RegExp | undefined>(undefined);

export function Pieces({ pieces }: { pieces: string[] }): JSX.Element {
  return <>{pieces.map((piece, i) => (i % 2 === 1 ? <mark key={i}>{piece}</mark> : piece))}</>;
}

/** Shows a text, with what is sought marked. */
export function Marked({ text }: { text: string }): JSX.Element {
  const sought = useContext(Sought);
  return <Pieces pieces={sought ? piecesOf(text, sought) : [text]} />;
}
