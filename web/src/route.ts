// Every view and moment has an address. It is all in the fragment, so that it works in a file too.
//
//   #/sessions?project=x      #/session/AGENT/SESSION?at=SEQ&file=PATH&q=WORDS      #/event/SEQ

import { useEffect, useState } from "preact/hooks";
import type { Name } from "./data";

export interface Route {
  /** The parts of the path, decoded. */
  path: string[];
  parameters: URLSearchParams;
}

export type Changes = Record<string, string | number | undefined>;

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // No view or session has such a name, and the page says so.
  }
}

/**
 * A browser ignores or refuses changes to its address that come fast, as in a drag: Safari allows as few as
 * 100 in 30 seconds. So they are written this far apart, and the page meanwhile goes by the one that is waiting.
 */
const WRITE_MS = 350;

/** An address that is yet to replace another. It lapses if the reader leaves that one. */
let waiting: { address: string; replaces: string } | undefined;
let isResting = false;

const currentAddress = (): string => (waiting?.replaces === location.hash ? waiting.address : location.hash);

function writeAddress(): void {
  if (waiting) history.replaceState(null, "", currentAddress());
  waiting = undefined;
}

function writeAddressSoon(): void {
  if (isResting || !waiting) return;
  writeAddress();
  isResting = true;
  setTimeout(() => {
    isResting = false;
    writeAddressSoon();
  }, WRITE_MS);
}

function currentRoute(): Route {
  const [, path = "", query = ""] = /^#?\/?([^?]*)\??(.*)$/s.exec(currentAddress()) ?? [];
  return { path: path.split("/").map(decode), parameters: new URLSearchParams(query) };
}

export function address(path: string[], changes: Changes = {}, kept = new URLSearchParams()): string {
  const parameters = new URLSearchParams(kept);
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined || value === "") parameters.delete(name);
    else parameters.set(name, String(value));
  }
  return `#/${path.map(encodeURIComponent).join("/")}${parameters.size > 0 ? `?${parameters}` : ""}`;
}

export const sessionAddress = (name: Name, changes?: Changes): string => address(["session", name.agent, name.session], changes);

export const eventAddress = (seq: number | string): string => address(["event", String(seq)]);

/** Returns the present address, with some parameters changed. */
export function here(changes: Changes): string {
  const { path, parameters } = currentRoute();
  return address(path, changes, parameters);
}

/** Goes to an address. One that is passed through, as in typing or dragging, replaces the last, so that Back skips it. */
export function go(to: string, how: "visit" | "pass" = "visit"): void {
  if (to === currentAddress()) return;
  if (how === "visit") {
    writeAddress();
    history.pushState(null, "", to);
  } else {
    waiting = { address: to, replaces: location.hash };
    writeAddressSoon();
  }
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener("hashchange", update);
    // A click may follow a link, and Back must then find the right address.
    addEventListener("click", writeAddress);
    return () => {
      removeEventListener("hashchange", update);
      removeEventListener("click", writeAddress);
    };
  }, []);
  return route;
}

/** Reads a seq from an address. It is undefined if it is missing or malformed. */
export function seqOf(text: string | null | undefined): number | undefined {
  return /^[1-9]\d{0,14}$/.test(text ?? "") ? Number(text) : undefined;
}

/** Picks a moment of the session that is shown. */
export function pick(seq: number | undefined, how: "visit" | "pass" = "visit"): void {
  if (seq !== undefined) go(here({ at: seq, open: undefined, sheet: undefined }), how);
}
