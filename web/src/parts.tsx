// Small parts that several views have.

import type { ComponentChildren, JSX } from "preact";
import type { Card } from "./data";
import type { Loaded } from "./hooks";
import { eventAddress } from "./route";

const TONES = new Map(
  Object.entries({
    good: ["ok", "supported", "clear", "A", "running", "active"],
    warn: ["stale", "weakened", "partial", "miscounted", "watch", "rejected", "interrupted", "C"],
    bad: ["failed", "contradicted", "unsupported", "check_failed", "ache", "block", "D", "secret"],
  }).flatMap(([tone, words]) => words.map((word) => [word, tone] as const)),
);

export const toneOf = (word: string): string => TONES.get(word) ?? "quiet";

/** A verdict, an outcome or a severity, in its colour. */
export function Badge({ word }: { word: string }): JSX.Element {
  return <span class={`badge ${toneOf(word)}`}>{word.replace("_", " ")}</span>;
}

export function SeqLink({ seq, children }: { seq: number; children?: ComponentChildren }): JSX.Element {
  return (
    <a class={children ? undefined : "seq"} href={eventAddress(seq)}>
      {children ?? `seq ${seq}`}
    </a>
  );
}

export function Message({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="message" role="status">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** What stands in for a value that has not come. */
export function Pending({ of }: { of: Loaded<unknown> }): JSX.Element {
  if (!of.error) return <p class="loading">Reading…</p>;
  return (
    <Message title="That can't be shown">
      <p>{of.error.message.replace(/^not found: t/, "T")}</p>
      <p>
        <a href="#/sessions">See the sessions</a>
      </p>
    </Message>
  );
}

export function NoSessions(): JSX.Element {
  return (
    <Message title="Nothing is recorded yet">
      <p>
        Run <code>ansdb setup</code> to import your agents' logs and record them from now on, or <code>ansdb import PATH</code> for one log.
      </p>
      <p>This page fills in as they arrive.</p>
    </Message>
  );
}

export const isStuck = (card: Card): boolean => card.pain === "ache" || card.pain === "block";

/** The names of what needs a look in a session, the worst first. */
export function flagsOf(card: Card): string[] {
  return [...new Set([...(isStuck(card) ? [card.pain] : []), ...card.problems.map((p) => p.name)])];
}

interface Choice {
  label: ComponentChildren;
  address: string;
  isChosen: boolean;
}

export function Choices({ label, choices }: { label: string; choices: Choice[] }): JSX.Element {
  return (
    <nav class="choices" aria-label={label}>
      {choices.map((choice) => (
        <a key={choice.address} href={choice.address} aria-current={choice.isChosen || undefined}>
          {choice.label}
        </a>
      ))}
    </nav>
  );
}

/** Moves the focus to the next or the previous of some links, and brings it into view. */
export function moveFocus(selector: string, step: 1 | -1): void {
  const links = [...document.querySelectorAll<HTMLElement>(selector)];
  const at = document.activeElement instanceof HTMLElement ? links.indexOf(document.activeElement) : -1;
  links.at(at < 0 && step < 0 ? -1 : (at + step) % links.length)?.focus();
}
