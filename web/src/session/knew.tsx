// What the agent knew at the picked moment, and what it had lost.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Knew, Line, Name } from "../data";
import { clock, day, duration, milliseconds } from "../format";
import { useLoad, useSource } from "../hooks";
import { Pending } from "../parts";
import { eventAddress, here } from "../route";

/** How many lines of a part are shown before the rest are asked for. */
const SHOWN = 6;

/** The parts whose events may be outside the session. */
const ELSEWHERE = ["believed", "fatigue", "cog_state", "woken", "tasks", "skills", "pain"];

export function KnewPanel({ name, at, version, onClose }: { name: Name; at?: number; version: string; onClose: () => void }): JSX.Element {
  const source = useSource();
  const loaded = useLoad(() => source.knew(name, at), String(at), version);
  const knew = loaded.value;
  return (
    <>
      <header>
        <h2>What it knew</h2>
        <span class="quiet" id="knew-at">
          {at === undefined ? "at the end" : knew && `${day(knew.at)} ${clock(knew.at)}`}
        </span>
        <button type="button" class="icon narrow-only" aria-label="Close" onClick={onClose}>
          ×
        </button>
      </header>
      <div class={`contents ${loaded.isStale ? "stale" : ""}`} id="knew">
        {knew ? <Parts knew={knew} at={at} /> : <Pending of={loaded} />}
      </div>
    </>
  );
}

function Parts({ knew, at }: { knew: Knew; at?: number }): JSX.Element {
  // At the end, a time would be from now, or from the report's last event.
  const now = at === undefined ? undefined : milliseconds(knew.at);
  return (
    <>
      <dl class="facts">
        {knew.parts.map((part) => (
          <Part key={part.label} label={part.label} lines={part.lines} now={now} />
        ))}
      </dl>
      <code class="command">
        ansdb knew {knew.arguments}
        {at !== undefined && ` --at-seq ${at}`}
      </code>
    </>
  );
}

function Part({ label, lines, now }: { label: string; lines: Line[]; now?: number }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const shown = isOpen || lines.length === SHOWN + 1 ? lines : lines.slice(0, SHOWN);
  return (
    <div>
      <dt>{label}</dt>
      <dd>
        {shown.map((line, i) => (
          <LineView key={i} line={line} now={now} isOfSession={!ELSEWHERE.includes(label)} />
        ))}
        {shown.length < lines.length && (
          <button type="button" class="link fold" onClick={() => setOpen(true)}>
            Show more
          </button>
        )}
      </dd>
    </div>
  );
}

function LineView({ line, now, isOfSession }: { line: Line; now?: number; isOfSession: boolean }): JSX.Element {
  const age = line.time === undefined || now === undefined ? 0 : now - line.time;
  return (
    <p class="line">
      {line.path ? (
        <span class={`path ${line.tone}`}>
          <a href={here({ file: line.path })}>
            <bdi>{line.path}</bdi>
          </a>
          <span class="quiet">{line.text}</span>
        </span>
      ) : (
        <span class={line.tone}>
          {line.text}
          {age >= 1000 && <span class="quiet"> ({duration(age)} earlier)</span>}
        </span>
      )}
      {line.seq !== undefined && (
        <a class="seq" href={isOfSession ? here({ at: line.seq }) : eventAddress(line.seq)}>
          seq {line.seq}
        </a>
      )}
    </p>
  );
}
