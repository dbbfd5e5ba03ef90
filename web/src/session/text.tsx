// Long texts and diffs.

import type { JSX } from "preact";
import { count } from "../format";
import { Marked } from "../terms";

/** The most of one line that is shown while its text is folded. */
const LONG_LINE = 300;

/** Keeps so many lines at each end of a text, or without those all of it. */
export function shortened(whole: string, kept?: readonly [number, number]): { text: string; hidden: number } {
  const trimmed = whole.replace(/^\n+/, "").trimEnd();
  if (!kept || trimmed === "") return { text: trimmed, hidden: 0 };
  const [head, tail] = kept;
  const lines = trimmed.split("\n");
  // A mark in the place of one line would save nothing.
  const isCut = lines.length > head + tail + Math.min(head, 1);
  const hidden = isCut ? lines.length - head - tail : 0;
  const rest = tail > 0 ? [`… ${count(hidden, "line")}`, ...lines.slice(-tail)] : [];
  const shown = isCut ? [...lines.slice(0, head), ...rest] : lines;
  const clipped = shown.map((line) => (line.length > LONG_LINE ? `${line.slice(0, LONG_LINE)}…` : line));
  return { text: clipped.join("\n"), hidden: hidden + shown.filter((line) => line.length > LONG_LINE).length };
}

export function Fold({ isOpen, onToggle, label }: { isOpen: boolean; onToggle: () => void; label: string }): JSX.Element {
  return (
    <button type="button" class="link fold" aria-expanded={isOpen} onClick={onToggle}>
      {isOpen ? "Show less" : label}
    </button>
  );
}

const DIFF_STYLES = new Map([
  ["+", "added"],
  ["-", "removed"],
  ["@", "hunk"],
]);

/** Colours a unified diff. Lines of one sort that follow each other share an element. */
export function Diff({ text }: { text: string }): JSX.Element {
  const runs: { style?: string; lines: string[] }[] = [];
  for (const line of text.replace(/^@@\n/, "").split("\n")) {
    const style = DIFF_STYLES.get(line.charAt(0));
    const last = runs.at(-1);
    if (last && last.style === style) last.lines.push(line);
    else runs.push({ style, lines: [line] });
  }
  return (
    <pre class="diff">
      {runs.map((run, i) => (
        <span key={i} class={run.style}>
          <Marked text={`${run.lines.join("\n")}\n`} />
        </span>
      ))}
    </pre>
  );
}
