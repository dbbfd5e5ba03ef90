// One session: its plot, its conversation, and what the agent knew at the moment that is picked.

import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { type Card, type Item, momentOf, type Name, titleOf } from "../data";
import { count, dollars, duration, lastAtMost, milliseconds, minute } from "../format";
import { useKeys, useLoad, useSource, useStore, useTitle } from "../hooks";
import { Badge, Pending } from "../parts";
import { address, go, here, pick, seqOf, sessionAddress } from "../route";
import { matcherOf, Sought, termsOf } from "../terms";
import { Conversation } from "./conversation";
import { FilePanel } from "./file";
import { Finder } from "./finder";
import { KnewPanel } from "./knew";
import { isProblem, PlotView } from "./plot";

/** Returns the store's version of the session, which stays the same until the first change. */
function useVersion(): string {
  const version = useStore()?.version ?? "";
  const first = useRef("");
  first.current ||= version;
  return version === first.current ? "" : version;
}

export function SessionView({ name, parameters }: { name: Name; parameters: URLSearchParams }): JSX.Element {
  const source = useSource();
  const version = useVersion();
  const at = seqOf(parameters.get("at"));
  const path = parameters.get("file");
  const words = parameters.get("q") ?? "";
  const card = useLoad(() => source.card(name), "", version);
  const sketch = useLoad(() => source.marks(name), "");
  const whole = useLoad(() => source.plot(name), "", version);
  const plot = whole.isStale ? sketch : whole;
  const [picked, setPicked] = useState<Item>();
  // An address may name a call, whose moment is its result.
  const seq = picked && at === picked.seq ? momentOf(picked) : at;
  // On a narrow screen the panel is a sheet, which a pick opens.
  const hasSheet = path !== null || (at !== undefined && parameters.get("sheet") !== "closed");
  const closeSheet = () => go(here({ sheet: "closed" }), "pass");
  const sought = useMemo(() => matcherOf(termsOf(words)), [words]);
  useTitle(card.value ? titleOf(card.value) : name.session);

  const { seqs = [], times = [], marks = "" } = plot.value ?? {};
  let moment = seq === undefined ? -1 : seqs.indexOf(seq);
  // An item that is not on the plot, such as a thought, stands with the moment before it.
  if (moment < 0 && at !== undefined && picked) moment = lastAtMost(times, milliseconds(picked.time));
  const problems = useMemo(() => [...marks].flatMap((mark, i) => (isProblem(mark) ? [i] : [])), [marks]);
  const toProblem = (step: 1 | -1) => {
    const found = step > 0 ? (problems.find((i) => i > moment) ?? problems[0]) : (problems.findLast((i) => i < moment) ?? problems.at(-1));
    pick(seqs[found ?? -1]);
  };
  useKeys({
    ...(!words && { n: () => toProblem(1), p: () => toProblem(-1) }),
    Escape: () => (path === null ? closeSheet() : go(here({ file: undefined }))),
  });

  if (card.error && !card.value) {
    return (
      <main class="scroller">
        <Pending of={card} />
      </main>
    );
  }
  return (
    <Sought.Provider value={sought}>
      <main class="session">
        <Heading name={name} card={card.value} />
        <PlotView loaded={plot} moment={moment} onPick={(i, how) => pick(seqs[i], how)} />
        <div class={`panes ${hasSheet ? "with-sheet" : ""} ${path === null ? "" : "with-file"}`}>
          <section class="talk" aria-label="Conversation">
            <div class="tools">
              <Finder name={name} words={words} at={at} />
              <span class="steps">
                <button
                  type="button"
                  class="icon"
                  aria-label="Previous problem"
                  disabled={problems.length === 0}
                  onClick={() => toProblem(-1)}
                >
                  ‹
                </button>
                <button type="button" id="next-problem" disabled={problems.length === 0} onClick={() => toProblem(1)}>
                  {plot.value && problems.length === 0 ? "No problems" : "Next problem ›"}
                </button>
              </span>
            </div>
            <Conversation
              name={name}
              at={at}
              opens={parameters.has("open") || words !== ""}
              isActive={card.value?.active}
              version={version}
              onPicked={setPicked}
            />
          </section>
          <aside class="panel">
            {path === null ? (
              <KnewPanel name={name} at={seq} version={version} onClose={closeSheet} />
            ) : (
              <FilePanel key={path} name={name} path={path} at={seq} version={version} />
            )}
          </aside>
        </div>
      </main>
    </Sought.Provider>
  );
}

function Heading({ name, card }: { name: Name; card?: Card }): JSX.Element {
  if (!card) {
    return (
      <header class="heading">
        <h1>{name.session}</h1>
        <p class="quiet">{name.agent}</p>
      </header>
    );
  }
  const slash = name.session.lastIndexOf("/");
  const parent = slash > 0 ? name.session.slice(0, slash) : card.parent;
  const facts = [
    card.agent,
    card.branch,
    card.model,
    `${minute(card.started)}, for ${duration(milliseconds(card.ended) - milliseconds(card.started))}`,
    count(card.prompts, "prompt"),
    `${count(card.calls, "call")}${card.failures > 0 ? `, ${card.failures} failed` : ""}`,
    card.subagents > 0 && count(card.subagents, "subagent"),
    card.cost !== null && dollars(card.cost),
  ];
  return (
    <header class="heading">
      <div>
        {parent && <ParentLink name={name} parent={parent} isSubagent={slash > 0} />}
        <h1 title={titleOf(card)}>{titleOf(card)}</h1>
        {card.active && <Badge word="active" />}
      </div>
      <p class="quiet">
        {card.project && <a href={address(["sessions"], { project: card.project })}>{card.project}</a>}
        {card.project && " · "}
        {facts.filter(Boolean).join(" · ")}
      </p>
    </header>
  );
}

/** Leads back to where a subagent was started. Its parent has an item at the seq of its first. */
function ParentLink({ name, parent, isSubagent }: { name: Name; parent: string; isSubagent: boolean }): JSX.Element {
  const source = useSource();
  const start = useLoad(() => source.items(name, { at: "start", before: 0, from: 4 }), "").value;
  const at = isSubagent ? start?.items.find((item) => !["fork", "thinking", "note"].includes(item.kind))?.seq : undefined;
  return (
    <a class="button" id="parent" href={sessionAddress({ agent: name.agent, session: parent }, { at })}>
      ‹ {isSubagent ? "Parent" : "Forked from"}
    </a>
  );
}
