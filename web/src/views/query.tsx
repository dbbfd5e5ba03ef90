// SQL and KNEW.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Failure, type Table } from "../data";
import { count } from "../format";
import { asError, useLoad, useSource, useTitle } from "../hooks";
import { address, eventAddress, go } from "../route";
import { safe } from "../safe";

const EXAMPLES = [
  ["Tables", "SHOW TABLES"],
  ["What did it know?", "KNEW"],
  ["Failed calls", "SELECT seq, time, tool, target, signature\nFROM tool_calls\nWHERE outcome = 'failed'\nORDER BY time DESC LIMIT 50"],
  ["Checks by runner", "SELECT runner, outcome, count(*) AS runs\nFROM checks\nGROUP BY 1, 2\nORDER BY runs DESC"],
  ["Most edited files", "SELECT path, count(*) AS edits, max(seq) AS last_seq\nFROM edits\nGROUP BY 1\nORDER BY edits DESC LIMIT 20"],
];

/** The columns whose numbers are events. */
const SEQ_COLUMN = /(^|_|\()seqs?\)?$|^(evidence|proof|supersedes|dropped_by)$/;

export function QueryView({ parameters }: { parameters: URLSearchParams }): JSX.Element {
  const source = useSource();
  const asked = parameters.get("sql") ?? "";
  const [draft, setDraft] = useState(asked);
  const [runs, setRuns] = useState(0);
  const [savingError, setSavingError] = useState<Error>();
  const result = useLoad(async () => (asked.trim() ? source.query(asked) : undefined), `${runs} ${asked}`);
  useEffect(() => setDraft(asked), [asked]);
  useTitle("Query");
  const run = () => {
    setSavingError(undefined);
    if (draft === asked) setRuns(runs + 1);
    go(address(["query"], { sql: draft }));
  };
  const saveCSV = () =>
    source.query(asked, true).then(
      (table) => save(table.text),
      (thrown) => setSavingError(asError(thrown)),
    );
  const error = result.error ?? savingError;
  return (
    <>
      <h1 class="unseen">Query</h1>
      <section class="card console">
        <textarea
          aria-label="Statement"
          placeholder="SELECT … or KNEW 'claude-code' AT '2h ago'"
          rows={5}
          spellcheck={false}
          value={draft}
          onInput={(event) => setDraft(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run()}
        />
        <div class="filters">
          <button type="button" id="run" class="primary" onClick={run}>
            Run <kbd class="wide-only">Ctrl ↵</kbd>
          </button>
          <button type="button" id="csv" disabled={!result.value || result.isStale} onClick={saveCSV}>
            Save as CSV
          </button>
          <span class="examples">
            {EXAMPLES.map(([label, sql]) => (
              <a key={label} href={address(["query"], { sql })}>
                {label}
              </a>
            ))}
          </span>
        </div>
      </section>
      {error && <Mistake error={error} statement={asked} />}
      {result.isStale && asked && <p class="loading">Running…</p>}
      {result.value && !result.isStale && <Result table={result.value} />}
    </>
  );
}

function save(csv: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  link.download = "ansdb.csv";
  link.click();
  URL.revokeObjectURL(link.href);
}

function Mistake({ error, statement }: { error: Error; statement: string }): JSX.Element {
  const lines = error instanceof Failure ? error.before?.split("\n") : undefined;
  const lead = safe(lines?.at(-1) ?? "");
  return (
    <section class="card mistake" role="alert">
      <p class="bad">{error.message}</p>
      {lines && (
        <pre>
          {statement.split("\n")[lines.length - 1]}
          {"\n"}
          {/* The same characters, unseen, put the caret under its place whatever their widths. */}
          <span class="spacer">{lead}</span>
          <b class="bad">^</b>
        </pre>
      )}
    </section>
  );
}

/** Shows a text with each match of a pattern, which has one group, as a link to that event. */
function Linked({ text, pattern }: { text: string; pattern: RegExp }): JSX.Element {
  return (
    <>
      {text.split(pattern).map((piece, i) =>
        i % 2 === 1 ? (
          <a key={i} href={eventAddress(piece)}>
            {piece}
          </a>
        ) : (
          piece
        ),
      )}
    </>
  );
}

function Result({ table }: { table: Table }): JSX.Element {
  const notes = table.notes.map((note) => <p key={note}>{note}</p>);
  if (table.text) {
    return (
      <section class="card answer">
        <pre>
          <Linked text={table.text} pattern={/(?<=seq )(\d+)$/m} />
        </pre>
      </section>
    );
  }
  const hasSeqs = table.columns.map((column) => SEQ_COLUMN.test(column));
  return (
    <section class="card answer">
      <div class="quiet notes">
        <p>{count(table.rows.length, "row")}</p>
        {notes}
      </div>
      <table>
        <thead>
          <tr>
            {table.columns.map((column, i) => (
              <th key={i} class={table.rows[0]?.[i]?.type}>
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.rows.map((row, r) => (
            <tr key={r}>
              {row.map(({ type, text }, i) => (
                <td key={i} class={type}>
                  <div>{type === "null" ? "NULL" : hasSeqs[i] && type !== "text" ? <Linked text={text} pattern={/(\d+)/} /> : text}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
