// A file as it was at the picked moment.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { FileRow, FileState, Name } from "../data";
import { count } from "../format";
import { useLoad, useSource } from "../hooks";
import { Pending, SeqLink } from "../parts";
import { here } from "../route";
import { Marked } from "../terms";

const PAGE = 2000;

export function FilePanel({ name, path, at, version }: { name: Name; path: string; at?: number; version: string }): JSX.Element {
  const source = useSource();
  const loaded = useLoad(() => source.file(name, path, at), String(at), version);
  return (
    <>
      <header>
        <h2 class="path">
          <bdi>{path}</bdi>
        </h2>
        <span class="quiet">{at === undefined ? "at the end" : `at seq ${at}`}</span>
        <a class="button icon" aria-label="Close the file" href={here({ file: undefined })}>
          ×
        </a>
      </header>
      <div class={`contents ${loaded.isStale ? "stale" : ""}`} id="file">
        {loaded.value ? <Contents file={loaded.value} /> : <Pending of={loaded} />}
      </div>
    </>
  );
}

/** Returns each row's line number. There is none after a gap of unknown length. */
function numbersOf(rows: FileRow[]): (number | undefined)[] {
  let next: number | undefined = 1;
  return rows.map(({ gap = 0 }) => {
    const own = next;
    next = own === undefined || gap < 0 ? undefined : own + Math.max(gap, 1);
    return own;
  });
}

function Contents({ file }: { file: FileState }): JSX.Element {
  const [limit, setLimit] = useState(PAGE);
  if (file.seq === 0) return <p class="none">By this moment, no call on record had read or changed this file.</p>;
  const numbers = numbersOf(file.rows);
  return (
    <>
      <p class="about quiet">
        {file.deleted ? "It had been deleted or moved, by " : "As the record has it after "}
        <SeqLink seq={file.seq} />.{file.rows.some((row) => row.unseen) && " The agent had not seen the faint lines."}
        {file.doubt && (
          <span class="warn">
            {" "}
            It may differ: {file.doubt.reason} (<SeqLink seq={file.doubt.seq} />
            ).
          </span>
        )}
      </p>
      <div class="listing">
        {file.rows.slice(0, limit).map(({ text = "", unseen, gap }, i) =>
          gap ? (
            <div key={i} class="gap">
              {gap > 0 ? count(gap, "line") : "Any lines here are"} not on record
            </div>
          ) : (
            <div key={i} class={unseen ? "faint" : undefined} data-number={numbers[i] ?? "·"}>
              <Marked text={text || " "} />
            </div>
          ),
        )}
      </div>
      {file.rows.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(5 * limit)}>
          Show more
        </button>
      )}
    </>
  );
}
