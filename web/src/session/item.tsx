// One thing that was said or done.

import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { type Item, type Kind, momentOf, type Name, type Summary } from "../data";
import { clock, count } from "../format";
import { useSource } from "../hooks";
import { Badge } from "../parts";
import { address, pick, sessionAddress } from "../route";
import { Marked } from "../terms";
import { Verdict } from "../views/claims";
import { CallView } from "./call";
import { Markdown } from "./markdown";
import { keyOf } from "./stretch";
import { Fold } from "./text";

const LABELS: Partial<Record<Kind, string>> = {
  prompt: "User",
  brief: "Brief",
  wake: "Wake",
  thinking: "Thought",
  system: "System",
  summary: "Summary",
  compaction: "Compaction",
  rewind: "Rewind",
  fork: "Fork",
};

/** A prompt or a reply that is longer than this is folded. */
const LONG_PROSE = { prompt: 1500, reply: 8000 };

interface Props {
  name: Name;
  item: Item;
  isPicked: boolean;
  isOpened: boolean;
}

/** Returns an item with its texts whole, once that is wanted. A server sends long ones cut. */
function useWhole(name: Name, item: Item, isWanted: boolean): Item {
  const source = useSource();
  const [whole, setWhole] = useState<{ of: Item; item: Item }>();
  const { agent, session } = name;
  useEffect(() => {
    if (!isWanted || !item.folded) return;
    source.items({ agent, session }, { at: item.seq, before: 0, from: 1, whole: true }).then(
      ({ items: [read] }) => read && setWhole({ of: item, item: read }),
      () => {}, // The cut text stays, and the page's banner says what is wrong.
    );
  }, [source, agent, session, item, isWanted]);
  return whole?.of === item ? whole.item : item;
}

export function ItemView({ name, item: given, isPicked, isOpened }: Props): JSX.Element {
  const source = useSource();
  const [choice, setChoice] = useState<boolean>();
  const isOpen = choice ?? isOpened;
  const item = useWhole(name, given, isOpen);
  // The address has the last word whenever it changes.
  useEffect(() => setChoice(undefined), [isOpened]);
  // A hit may be in the part of a text that has only now come.
  useEffect(() => {
    if (isOpened && item !== given) document.querySelector(".picked mark")?.scrollIntoView({ block: "center" });
  }, [isOpened, item !== given]);
  const { agent, session } = name;
  // Scrolling renders the list again and again, and this keeps its rows as they are.
  const body = useMemo(
    () => <Body name={{ agent, session }} item={item} isOpen={isOpen} onToggle={() => setChoice(!isOpen)} />,
    [agent, session, item, isOpen],
  );
  const pickOnClick = (event: MouseEvent) => {
    const control = event.target instanceof Element ? event.target.closest("a, button") : null;
    // A link leads away, and Back is to return to this item.
    if (control?.matches("a") && !isPicked) pick(momentOf(item), "pass");
    else if (!control && getSelection()?.isCollapsed) pick(momentOf(item));
  };
  const classes = ["item", item.kind, isPicked && "picked", item.inherited && "inherited", item.call?.outcome === "failed" && "failed"];
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the arrow keys pick items, and so does the button within
    <article id={keyOf(item)} class={classes.filter(Boolean).join(" ")} aria-current={isPicked || undefined} onClick={pickOnClick}>
      <button type="button" class="time" title={`seq ${item.seq}`} onClick={() => pick(momentOf(item))}>
        {clock(item.time)}
      </button>
      <div class="body">
        {body}
        {isOpen && source.isLive && (
          <a class="seq" href={address(["event", String(momentOf(item))], { raw: 1 })}>
            event {momentOf(item)} as recorded
          </a>
        )}
      </div>
    </article>
  );
}

interface BodyProps {
  name: Name;
  item: Item;
  isOpen: boolean;
  onToggle: () => void;
}

function Body(props: BodyProps): JSX.Element {
  const { item } = props;
  return (
    <>
      <Content {...props} />
      {item.claims?.map((claim, i) => (
        <Verdict key={i} claim={claim} />
      ))}
    </>
  );
}

function Content({ name, item, isOpen, onToggle }: BodyProps): JSX.Element {
  const label = LABELS[item.kind] && <b class="label">{LABELS[item.kind]}</b>;
  if (item.call) return <CallView item={item} call={item.call} isOpen={isOpen} onToggle={onToggle} />;
  if (item.subagent) return <Subagent agent={name.agent} summary={item.subagent} />;
  if (item.erased) {
    return (
      <p class="erased">
        {label} This {item.kind} was erased.
      </p>
    );
  }
  if (["prompt", "reply", "brief", "wake"].includes(item.kind)) {
    const limit = item.kind === "reply" ? LONG_PROSE.reply : LONG_PROSE.prompt;
    const isLong = item.text.length > limit || item.folded === true;
    const text = isLong && !isOpen ? `${item.text.slice(0, limit)}…` : item.text;
    return (
      <>
        {label}
        {item.kind === "prompt" ? (
          <p class="plain">
            <Marked text={text.trim()} />
          </p>
        ) : (
          <Markdown text={text} />
        )}
        {isLong && <Fold isOpen={isOpen} onToggle={onToggle} label="Show all" />}
      </>
    );
  }
  return (
    <>
      <button type="button" class="aside" aria-expanded={isOpen} onClick={onToggle}>
        {label} {!isOpen && <Marked text={item.text.slice(0, 300)} />}
      </button>
      {isOpen && (
        <p class="plain quiet">
          <Marked text={item.text.trim()} />
        </p>
      )}
    </>
  );
}

function Subagent({ agent, summary }: { agent: string; summary: Summary }): JSX.Element {
  const problems = [...new Set(summary.problems.map((problem) => problem.name))];
  return (
    <a class="subagent" href={sessionAddress({ agent, session: summary.session })}>
      <b class="label">Subagent</b>
      <span class="what">{summary.title || summary.session}</span>
      {problems.map((word) => (
        <Badge key={word} word={word} />
      ))}
      <span class="quiet">{count(summary.calls, "call")} ›</span>
    </a>
  );
}
