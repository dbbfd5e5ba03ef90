// Where a seq leads: to its place in a conversation, or if it has none, to the event itself.

import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { clock, day } from "../format";
import { useLoad, useSource, useTitle } from "../hooks";
import { Pending } from "../parts";
import { go, sessionAddress } from "../route";

const TALK = ["observation", "message", "thinking", "system", "tool.call", "tool.result", "compaction", "wake", "fork"];

export function EventView({ seq, parameters }: { seq: number; parameters: URLSearchParams }): JSX.Element {
  const source = useSource();
  const loaded = useLoad(() => source.event(seq), String(seq));
  const event = loaded.value;
  const isTalk = event !== undefined && TALK.includes(event.kind) && event.agent + event.session !== "" && !parameters.has("raw");
  useTitle(`Event ${seq}`);
  useEffect(() => {
    if (isTalk) go(sessionAddress(event, { at: seq, open: 1 }), "pass");
  }, [isTalk, event, seq]);
  if (!event || isTalk) return <Pending of={loaded} />;
  const when = (stamp?: string) => stamp && `${day(stamp)} ${clock(stamp)}`;
  const facts = {
    kind: event.kind || "withdrawn",
    agent: event.agent,
    subject: event.subject,
    happened: when(event.time),
    recorded: when(event.recorded),
  };
  return (
    <section class="card event">
      <header>
        <h1>Event {seq}</h1>
        {event.session && <a href={sessionAddress(event, { at: seq })}>See it in its session</a>}
      </header>
      <dl class="facts">
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {event.erased ? <p class="none">This event was erased.</p> : <pre>{JSON.stringify(event.body, null, 2)}</pre>}
    </section>
  );
}
