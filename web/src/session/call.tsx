// A tool call, with its output or its edits.

import type { JSX } from "preact";
import { type Call, type Edit, type Item, momentOf } from "../data";
import { count } from "../format";
import { Badge, toneOf } from "../parts";
import { go, here } from "../route";
import { Marked } from "../terms";
import { Diff, Fold, shortened } from "./text";

/** How many lines are shown, at the start and at the end, before anything is unfolded. */
const SHOWN = { command: [3, 0], failure: [3, 8], output: [3, 0], diff: [24, 0], newFile: [8, 0] } as const;

interface Props {
  item: Item;
  call: Call;
  isOpen: boolean;
  onToggle: () => void;
}

export function CallView({ item, call, isOpen, onToggle }: Props): JSX.Element {
  const { edits = [], reads = [], checks = [], output = "" } = call;
  const isFailure = call.outcome === "failed" || checks.some((check) => check.outcome === "failed");
  const summaries = checks.filter((check) => check.summary);
  const isAboutFiles = !call.shell && edits.length + reads.length > 0;
  const isToldOtherwise = !isFailure && (isAboutFiles || summaries.length > 0);
  const fold = (text: string, lines: readonly [number, number]) => shortened(text, isOpen ? undefined : lines);
  const command = fold(item.text, SHOWN.command);
  const printed = fold(output, isToldOtherwise ? [0, 0] : isFailure ? SHOWN.failure : SHOWN.output);
  const diffs = edits.map((edit) => fold(edit.diff, edit.action === "edit" && !edit.overwrites ? SHOWN.diff : SHOWN.newFile));
  const hidden = [command, printed, ...diffs].reduce((total, part) => total + part.hidden, 0);
  const isQuiet = isAboutFiles && !isFailure;
  return (
    <>
      <div class="ask">
        <button type="button" class="tool" aria-expanded={isOpen} onClick={onToggle}>
          {call.tool || "tool"}
        </button>
        <span class="target">
          {item.erased && <span class="erased">This call was erased.</span>}
          {isAboutFiles ? <Files item={item} call={call} /> : <Marked text={command.text} />}
        </span>
        {call.outcome !== "ok" && <Badge word={call.outcome} />}
        {call.exit_code !== undefined && call.exit_code !== 0 && <span class="quiet exit">exit {call.exit_code}</span>}
      </div>
      {isOpen && call.input && !call.shell && <pre class="input">{indented(call.input)}</pre>}
      {edits.map((edit, i) => (
        <div key={i} class="edit">
          {(call.shell || edits.length > 1) && <EditedFile item={item} edit={edit} />}
          {edit.diff && <Diff text={diffs[i]?.text ?? ""} />}
        </div>
      ))}
      {call.result_erased && <p class="erased">Its result was erased.</p>}
      {printed.text && (
        <pre class="output">
          <Marked text={printed.text} />
        </pre>
      )}
      {!isFailure &&
        summaries.map((check, i) => (
          <p key={i} class={`check ${toneOf(check.outcome)}`}>
            <Marked text={check.summary} />
          </p>
        ))}
      {(isOpen || (isQuiet ? diffs.some((diff) => diff.hidden > 0) : hidden > 0)) && (
        <Fold isOpen={isOpen} onToggle={onToggle} label={item.folded || isQuiet ? "Show all" : `Show ${count(hidden, "more line")}`} />
      )}
    </>
  );
}

function indented(json: string): string {
  try {
    return JSON.stringify(JSON.parse(json), null, 2);
  } catch {
    return json; // It has lost its middle.
  }
}

/** Opens a file as it was just after an item. */
function FileLink({ item, path }: { item: Item; path: string }): JSX.Element {
  return (
    <button type="button" class="link path" onClick={() => go(here({ at: momentOf(item), file: path }))}>
      <Marked text={path} />
    </button>
  );
}

function EditedFile({ item, edit }: { item: Item; edit: Edit }): JSX.Element {
  return (
    <span class="file">
      <FileLink item={item} path={edit.path} />
      {edit.action !== "edit" && <span class="quiet"> {`${edit.action}d${edit.new_path ? ` to ${edit.new_path}` : ""}`}</span>}
      {edit.added > 0 && <span class="good"> +{edit.added}</span>}
      {edit.removed > 0 && <span class="bad"> −{edit.removed}</span>}
    </span>
  );
}

function Files({ item, call: { edits = [], reads = [] } }: { item: Item; call: Call }): JSX.Element {
  if (edits.length > 1) return <span class="quiet">{count(edits.length, "file")}</span>;
  return (
    <>
      {edits[0] && <EditedFile item={item} edit={edits[0]} />}
      {reads.map((read, i) => (
        <span key={i} class="file">
          <FileLink item={item} path={read.path} />
          {!read.whole && read.first_line !== undefined && <span class="quiet">{` ${read.first_line}–${read.last_line ?? ""}`}</span>}
        </span>
      ))}
    </>
  );
}
