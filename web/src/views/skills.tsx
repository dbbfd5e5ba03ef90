// The witness's grades, and the kernel's influence graph.

import type { JSX } from "preact";
import type { Edge, Grade, Skills } from "../data";
import { count } from "../format";
import { useLoad, useSource, useTitle } from "../hooks";
import { Badge, Message, Pending } from "../parts";
import { Evidence } from "./claims";

export function SkillsView(): JSX.Element {
  const source = useSource();
  const loaded = useLoad(() => source.skills(), "");
  useTitle("Skills");
  if (!loaded.value) return <Pending of={loaded} />;
  const agents = loaded.value.filter((skills) => skills.grades.length + skills.edges.length > 0);
  if (agents.length === 0) {
    return (
      <Message title="No skill has been graded">
        <p>
          <code>ansdb witness</code> grades a skill against the calls that came before it was saved.
        </p>
      </Message>
    );
  }
  return (
    <>
      <h1 class="unseen">Skills</h1>
      {agents.map((skills) => (
        <section class="card skills" key={skills.agent}>
          <header>
            <h2>{skills.agent}</h2>
          </header>
          {skills.grades.map((grade, i) => (
            <Graded key={i} grade={grade} />
          ))}
          {skills.edges.length > 0 && <Influence skills={skills} />}
        </section>
      ))}
    </>
  );
}

function Graded({ grade }: { grade: Grade }): JSX.Element {
  return (
    <article>
      <p>
        <Badge word={grade.grade} /> <b>{grade.skill}</b>{" "}
        <span class="quiet">
          {grade.standing} · used in {count(grade.uses, "session")} · {grade.path}
        </span>
      </p>
      {grade.findings?.map((finding, i) => (
        <p key={i}>
          <code>{finding.rule}</code> {finding.detail} <Evidence seqs={finding.evidence ?? []} />
        </p>
      ))}
    </article>
  );
}

/** An arc diagram, which stays legible whatever the graph's shape. */
function Influence({ skills: { edges, omitted } }: { skills: Skills }): JSX.Element {
  const STEP = 26;
  const SPINE = 130;
  const names = [...new Set(edges.flatMap((edge) => [edge.source, edge.target]))];
  const y = (name: string) => STEP * (names.indexOf(name) + 0.5);
  const strength = (edge: Edge) => Math.max(edge.turns * edge.weight, 0);
  const strongest = Math.max(...edges.map(strength)) || 1;
  return (
    <article>
      <svg class="influence" width="100%" height={STEP * names.length} role="img" aria-label="Each skill's influence on the next">
        <marker id="arrow" markerUnits="userSpaceOnUse" markerWidth={7} markerHeight={8} refX={1} refY={4} orient="auto">
          <path d="M0 0L7 4L0 8z" />
        </marker>
        {edges.map((edge, i) => {
          const from = y(edge.source) + 2;
          const to = y(edge.target) - 2;
          const bend = SPINE - Math.min(28 + Math.abs(to - from) * 0.5, SPINE * 1.25);
          const arc = `M${SPINE - 6} ${from}C${bend} ${from} ${bend} ${to} ${SPINE - 11} ${to}`;
          return (
            <path key={i} class="edge" d={arc} stroke-width={0.75 + (2.5 * strength(edge)) / strongest} marker-end="url(#arrow)">
              <title>{`${edge.source} → ${edge.target}: ${count(edge.turns, "turn")}, mean weight ${edge.weight.toFixed(2)}`}</title>
            </path>
          );
        })}
        {names.map((name) => (
          <g key={name}>
            <circle cx={SPINE} cy={y(name)} r={4} />
            <text x={SPINE + 12} y={y(name) + 4}>
              {name}
            </text>
          </g>
        ))}
      </svg>
      <p class="quiet">
        Each skill's influence on the next, over all of the kernel's turns. A thicker arc has more weight.
        {omitted > 0 && ` Left out: ${count(omitted, "lighter edge")}.`}
      </p>
    </article>
  );
}
