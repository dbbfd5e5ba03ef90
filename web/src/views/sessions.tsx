// All the sessions, with filters and sorting.

import type { JSX } from "preact";
import { type Card, titleOf } from "../data";
import { count, dollars, duration, milliseconds, minute, number } from "../format";
import { useKeys, useLoad, useSource, useStore, useTitle } from "../hooks";
import { Badge, flagsOf, isStuck, moveFocus, NoSessions, Pending } from "../parts";
import { go, here, seqOf, sessionAddress } from "../route";
import { projectOf } from "./activity";

const PAGE = 100;

const lengthOf = (card: Card): number => milliseconds(card.ended) - milliseconds(card.started);

interface Column {
  key: string;
  label: string;
  value: (card: Card) => string | number;
  style?: string;
}

const COLUMNS: Column[] = [
  { key: "title", label: "Session", value: (card) => titleOf(card).toLowerCase() },
  { key: "project", label: "Project", value: (card) => projectOf(card).toLowerCase(), style: "wide-only" },
  { key: "ended", label: "Last active", value: (card) => milliseconds(card.ended), style: "wide-only" },
  { key: "length", label: "Length", value: lengthOf, style: "number wide-only" },
  { key: "calls", label: "Calls", value: (card) => card.calls, style: "number" },
  { key: "failures", label: "Failed", value: (card) => card.failures, style: "number wide-only" },
  { key: "cost", label: "Cost", value: (card) => card.cost ?? -1, style: "number" },
];

const SHOWN: [string, string, (card: Card) => boolean][] = [
  ["problems", "Need a look", (card) => flagsOf(card).length > 0],
  ["stuck", "Stuck", isStuck],
  ["active", "Active now", (card) => card.active],
];

function passes(card: Card, parameters: URLSearchParams): boolean {
  const is = (name: string, fits: (wanted: string) => boolean) => !parameters.has(name) || fits(parameters.get(name) ?? "");
  const text = `${card.title} ${card.session} ${card.project} ${card.branch} ${card.model}`.toLowerCase();
  return (
    is("q", (words) => words.split(/\s+/).every((word) => text.includes(word.toLowerCase()))) &&
    is("agent", (agent) => card.agent === agent) &&
    is("project", (project) => projectOf(card) === project) &&
    is("day", (date) => card.days.some((day) => day.date === date)) &&
    is("show", (shown) => SHOWN.find(([key]) => key === shown)?.[2](card) ?? true)
  );
}

/** Texts come in their order and numbers from the largest, unless it is reversed. */
function sorted(cards: Card[], column: Column | undefined, isReversed: boolean): Card[] {
  const keyed = cards.map((card) => ({ card, value: column?.value(card) ?? 0 }));
  keyed.sort((a, b) => (typeof a.value === "string" ? a.value.localeCompare(String(b.value)) : Number(b.value) - a.value));
  return (isReversed ? keyed.reverse() : keyed).map(({ card }) => card);
}

export function SessionsView({ parameters }: { parameters: URLSearchParams }): JSX.Element {
  const source = useSource();
  const store = useStore();
  const catalog = useLoad(() => source.catalog(), "", store?.edition);
  useTitle("Sessions");
  useKeys({ j: () => moveFocus(".sessions .title", 1), k: () => moveFocus(".sessions .title", -1) });
  if (!catalog.value) return <Pending of={catalog} />;
  const all = catalog.value.cards;
  if (all.length === 0) return catalog.value.unread > 0 ? <Pending of={catalog} /> : <NoSessions />;
  const sort = parameters.get("sort") ?? "ended";
  const isReversed = parameters.has("reverse");
  const limit = seqOf(parameters.get("limit")) ?? PAGE;
  const column = COLUMNS.find(({ key }) => key === sort);
  const cards = sorted(
    all.filter((card) => passes(card, parameters)),
    column,
    isReversed,
  );
  const named = (names: string[]) => [...new Set(names)].sort().map((name): [string, string] => [name, name]);
  return (
    <>
      <h1 class="unseen">Sessions</h1>
      <div class="filters">
        <input
          type="search"
          aria-label="Filter"
          placeholder="Filter by title, branch or model"
          value={parameters.get("q") ?? ""}
          onInput={(event) => go(here({ q: event.currentTarget.value }), "pass")}
        />
        <Select name="project" any="All projects" options={named(all.map(projectOf))} parameters={parameters} />
        <Select name="agent" any="All agents" options={named(all.map((card) => card.agent))} parameters={parameters} />
        <Select name="show" any="In any state" options={SHOWN.map(([key, label]) => [key, label])} parameters={parameters} />
        {parameters.has("day") && (
          <a class="button" href={here({ day: undefined })}>
            {parameters.get("day")} ×
          </a>
        )}
        <span class="quiet total">{count(cards.length, "session")}</span>
      </div>
      <section class="card">
        <table class="sessions">
          <thead>
            <tr>
              {COLUMNS.map(({ key, label, style }) => (
                <th key={key} class={style}>
                  <a
                    href={here({ sort: key, reverse: key === sort && !isReversed ? 1 : undefined })}
                    aria-current={key === sort || undefined}
                  >
                    {label}
                    {key === sort && (isReversed ? " ↑" : " ↓")}
                  </a>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {cards.slice(0, limit).map((card) => (
              <Row key={`${card.agent} ${card.session}`} card={card} />
            ))}
          </tbody>
        </table>
        {cards.length === 0 && (
          <p class="none">
            No session passes these filters. <a href="#/sessions">Clear them</a>
          </p>
        )}
        {cards.length > limit && (
          <button type="button" class="more" onClick={() => go(here({ limit: limit + 5 * PAGE }), "pass")}>
            Show more
          </button>
        )}
      </section>
    </>
  );
}

function Select(props: { name: string; any: string; options: [string, string][]; parameters: URLSearchParams }): JSX.Element {
  return (
    <select
      aria-label={props.any}
      value={props.parameters.get(props.name) ?? ""}
      onChange={(event) => go(here({ [props.name]: event.currentTarget.value }))}
    >
      {[["", props.any], ...props.options].map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

function Row({ card }: { card: Card }): JSX.Element {
  const about = [card.agent, card.id, card.branch, card.subagents > 0 && count(card.subagents, "subagent")].filter(Boolean);
  return (
    <tr>
      <td class="lead">
        <a class="title" href={sessionAddress(card)}>
          {titleOf(card)}
        </a>
        <span class="about">
          {[...(card.active ? ["active"] : []), ...flagsOf(card)].map((word) => (
            <Badge key={word} word={word} />
          ))}
          <span class="narrow-only">{minute(card.ended)} · </span>
          {about.join(" · ")}
        </span>
      </td>
      <td class="wide-only project">{card.project}</td>
      <td class="wide-only">{minute(card.ended)}</td>
      <td class="number wide-only">{duration(lengthOf(card))}</td>
      <td class="number">{number(card.calls)}</td>
      <td class={`number wide-only ${card.failures > 0 ? "" : "quiet"}`}>{number(card.failures)}</td>
      <td class="number">{dollars(card.cost)}</td>
    </tr>
  );
}
