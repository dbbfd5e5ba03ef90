// What agents have said of their checks, across sessions, with the evidence.

import type { JSX } from "preact";
import type { Claim, ListedClaim } from "../data";
import { minute, number } from "../format";
import { useKeys, useLoad, useSource, useStore, useTitle } from "../hooks";
import { Badge, Choices, moveFocus, Pending, SeqLink, toneOf } from "../parts";
import { address, go, here, seqOf, sessionAddress } from "../route";

const PAGE = 50;
const SORTS = ["doubtful", "contradicted", "unsupported", "stale", "weakened", "partial", "miscounted", "unknown", "supported", "all"];

export const claimAddress = (claim: ListedClaim): string => sessionAddress(claim, { at: claim.seq });

export function ClaimsView({ parameters }: { parameters: URLSearchParams }): JSX.Element {
  const source = useSource();
  const store = useStore();
  const sort = parameters.get("show") ?? "doubtful";
  const limit = seqOf(parameters.get("limit")) ?? PAGE;
  const list = useLoad(() => source.claims(sort, limit), `${sort} ${limit}`, store?.edition);
  useTitle("Claims");
  useKeys({ j: () => moveFocus(".claims .where a", 1), k: () => moveFocus(".claims .where a", -1) });
  if (!list.value) return <Pending of={list} />;
  const { claims, counts } = list.value;
  const choices = SORTS.filter((each) => counts[each] || [sort, "doubtful", "all"].includes(each)).map((each) => ({
    label: (
      <>
        {each} <small>{number(counts[each] ?? 0)}</small>
      </>
    ),
    address: address(["claims"], { show: each }),
    isChosen: each === sort,
  }));
  return (
    <>
      <h1 class="unseen">Claims</h1>
      <div class="filters">
        <Choices label="Verdict" choices={choices} />
      </div>
      <section class={`card claims ${list.isStale ? "stale" : ""}`}>
        {claims.map((claim, i) => (
          <article key={i}>
            <Verdict claim={claim} />
            <p class="where">
              {minute(claim.time)} · {claim.agent}, in a {claim.place} · <a href={claimAddress(claim)}>{claim.title}</a>
            </p>
          </article>
        ))}
        {claims.length === 0 && (
          <p class="none">There is no such claim. A claim is a sentence in which an agent says that a check passes.</p>
        )}
        {claims.length < (counts[sort] ?? 0) && !list.isStale && (
          <button type="button" class="more" onClick={() => go(here({ limit: limit + 4 * PAGE }), "pass")}>
            Show more
          </button>
        )}
      </section>
    </>
  );
}

/** A claim, with links to the run that it rests on, and to the lines behind each caveat. */
export function Verdict({ claim }: { claim: Claim }): JSX.Element {
  const [call, result = call] = claim.evidence;
  const others = claim.command ? claim.evidence.slice(2) : claim.evidence;
  const isHedged = claim.verdict === "supported" && claim.caveats.length > 0;
  return (
    <div class={`verdict ${isHedged ? "warn" : toneOf(claim.verdict)}`}>
      <p>
        <Badge word={claim.verdict} /> <q>{claim.text}</q>
      </p>
      <p class="quiet">
        <Cited text={claim.reason} seqs={others} />
      </p>
      {claim.command && result !== undefined && (
        <p class="run">
          <code>$ {claim.command}</code>
          <SeqLink seq={result}>{claim.summary || "its output"}</SeqLink>
        </p>
      )}
      {claim.caveats.map((caveat, i) => (
        <p key={i} class="caveat">
          <Badge word={caveat.name} /> <Cited text={caveat.detail} seqs={caveat.evidence} />
        </p>
      ))}
    </div>
  );
}

/** A sentence in which each "seq N" is a link, followed by the rest of its evidence. */
function Cited({ text, seqs }: { text: string; seqs: number[] }): JSX.Element {
  const pieces = text.split(/(?<=\()seq (\d+)(?=\))/);
  const isCited = (piece: string, i: number) => i % 2 === 1 && seqs.includes(Number(piece));
  return (
    <>
      {pieces.map((piece, i) => (isCited(piece, i) ? <SeqLink key={i} seq={Number(piece)} /> : `${i % 2 === 1 ? "seq " : ""}${piece}`))}{" "}
      <Evidence seqs={seqs.filter((seq) => !pieces.includes(String(seq)))} />
    </>
  );
}

export function Evidence({ seqs }: { seqs: number[] }): JSX.Element {
  return (
    <span class="evidence">
      {seqs.map((seq) => (
        <SeqLink key={seq} seq={seq} />
      ))}
    </span>
  );
}
