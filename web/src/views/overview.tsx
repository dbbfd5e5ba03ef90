// What needs a look, and what has been done by day and project.

import type { ComponentChildren, JSX } from "preact";
import { type Card, type Secret, titleOf } from "../data";
import { count, dollars, minute, number, sum } from "../format";
import { useLoad, useSource, useStore, useTitle } from "../hooks";
import { Badge, isStuck, NoSessions, Pending, SeqLink } from "../parts";
import { address, sessionAddress } from "../route";
import { Activity, costOf } from "./activity";
import { claimAddress } from "./claims";

const LISTED = 6;
const GRAVITY = ["stale", "unsupported", "contradicted"];

export function OverviewView({ parameters }: { parameters: URLSearchParams }): JSX.Element {
  const source = useSource();
  const store = useStore();
  const catalog = useLoad(() => source.catalog(), "", store?.edition);
  const doubtful = useLoad(() => source.claims("doubtful", 10 * LISTED), "", store?.edition).value;
  useTitle("Overview");
  if (!catalog.value) return <Pending of={catalog} />;
  const { cards, secrets, unread } = catalog.value;
  if (cards.length === 0) return unread > 0 ? <Pending of={catalog} /> : <NoSessions />;
  const stuck = cards.filter(isStuck).sort((a, b) => Number(b.active) - Number(a.active));
  // Of the latest, those that the record doesn't bear out come before those that only have a caveat.
  const worst = doubtful?.claims.toSorted((a, b) => GRAVITY.indexOf(b.verdict) - GRAVITY.indexOf(a.verdict)).slice(0, LISTED);
  const doubts = doubtful?.counts.doubtful ?? 0;
  return (
    <>
      <h1 class="unseen">Overview</h1>
      <div class="tiles">
        <Tile label="Sessions" value={number(cards.length)} to={address(["sessions"])}>
          {source.isLive ? `${number(cards.filter((card) => card.active).length)} active now` : "in this report"}
        </Tile>
        <Tile label="Tool calls" value={number(sum(cards.map((card) => card.calls)))} to={address(["sessions"], { sort: "calls" })}>
          {number(sum(cards.map((card) => card.failures)))} failed
        </Tile>
        <Tile label="Doubtful claims" value={number(doubts)} to={address(["claims"])} isBad={doubts > 0}>
          of {count(doubtful?.counts.all ?? 0, "claim")}
        </Tile>
        <Tile label="Cost" value={dollars(costOf(cards))} to={address(["sessions"], { sort: "cost" })}>
          an estimate, at list prices
        </Tile>
      </div>
      <div class="columns">
        <List id="doubts" title="Doubtful claims" total={doubts} more={address(["claims"])} none="No claim is in doubt.">
          {worst?.map((claim, i) => (
            <li key={i}>
              <a class="entry" href={claimAddress(claim)}>
                <Badge word={claim.verdict === "supported" ? (claim.caveats[0]?.name ?? "") : claim.verdict} />
                <span class="what">{claim.text}</span>
                <span class="where">
                  {minute(claim.time)} · {claim.agent} · {claim.title}
                </span>
              </a>
            </li>
          ))}
        </List>
        <div class="stack">
          <List
            id="stuck"
            title="Stuck sessions"
            total={stuck.length}
            more={address(["sessions"], { show: "stuck" })}
            none="No session is stuck, or ended so."
          >
            {stuck.slice(0, LISTED).map((card) => (
              <StuckEntry key={card.agent + card.session} card={card} />
            ))}
          </List>
          {source.isLive && <Secrets found={secrets} />}
        </div>
      </div>
      <Activity cards={cards} measure={parameters.get("by") === "cost" ? "cost" : "calls"} />
    </>
  );
}

function Tile(props: { label: string; value: string; to: string; isBad?: boolean; children: ComponentChildren }): JSX.Element {
  return (
    <a class="tile" href={props.to}>
      <span class="label">{props.label}</span>
      <b class={props.isBad ? "bad" : undefined}>{props.value}</b>
      <span class="quiet">{props.children}</span>
    </a>
  );
}

function List(props: { id: string; title: string; total: number; more?: string; none: string; children: ComponentChildren }): JSX.Element {
  return (
    <section class="card" id={props.id}>
      <header>
        <h2>{props.title}</h2>
        {props.more && props.total > LISTED && <a href={props.more}>All {number(props.total)}</a>}
      </header>
      {props.total === 0 ? <p class="none">{props.none}</p> : <ul class="entries">{props.children}</ul>}
    </section>
  );
}

function StuckEntry({ card }: { card: Card }): JSX.Element {
  return (
    <li>
      <a class="entry" href={sessionAddress(card, { at: card.lesion?.seq })}>
        <Badge word={card.pain} />
        <span class="what">{card.lesion?.text}</span>
        <span class="where">
          {card.active ? "active now" : minute(card.ended)} · {card.agent} · {titleOf(card)}
        </span>
      </a>
    </li>
  );
}

function Secrets({ found }: { found: Secret[] | null }): JSX.Element {
  const secrets = found ?? [];
  return (
    <List id="secrets" title="Secrets" total={secrets.length} none={found ? "None has been found." : "Looking…"}>
      {secrets.slice(0, LISTED).map((secret, i) => (
        <li key={i} class="entry">
          <Badge word="secret" />
          <code class="what">{secret.masked}</code>
          <span class="where">
            {secret.rule} · in {count(secret.seqs.length, "event")}, first <SeqLink seq={secret.seqs[0] ?? 0} />
          </span>
        </li>
      ))}
      <li class="none">
        <code>ansdb secrets</code> lists {secrets.length > LISTED ? `all ${number(secrets.length)}` : "them"}, and can erase them.
      </li>
    </List>
  );
}
