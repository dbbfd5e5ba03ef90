// What doesn't depend on the moment: totals, grades, the influence graph, the sessions and the ledger's head.

const sessionName = (session) => session.name || "no session";

function showTotals({ rows, moments, times, calls, failures, cwd, parent }) {
  const claims = rows.filter((row) => row.kind === "claim");
  const totals = [
    ["prompt", rows.filter((row) => row.kind === "prompt").length], ["call", calls], ["failed", failures, "bad"],
    ["claim", claims.length], ["contradicted", claims.filter((row) => row.problem).length, "bad"],
  ];
  byId("totals").replaceChildren(...totals.map(([noun, n, tone]) =>
    el("div", "", el("dt", "", tone || n === 1 ? noun : `${noun}s`), el("dd", n ? tone : "", number(n)))));
  const span = moments.length && `${dayAndClock(moments[0])}, for ${duration(times.at(-1) - times[0])}`;
  byId("span").textContent = [span, cwd, parent && `from ${parent}`].filter(Boolean).join(" · ");
}

function showGrades(grades) {
  const finding = (f) => el("p", "", el("span", "code", f.rule), `: ${f.detail} `, el("span", "quiet cite", f.evidence));
  byId("grades").append(...grades.map((g) => el("div", "grade", el("b", g.tone, g.grade), el("div", "",
    el("p", "", el("b", "", g.skill), el("span", "quiet", ` ${g.standing} · used in ${count(g.uses, "session")} · ${g.path}`)),
    ...(g.findings ?? []).map(finding)))));
  if (!grades.length) byId("grades").append(el("p", "empty", "No skill has been graded for this agent."));
}

// showInfluence draws an arc diagram, which stays legible whatever the graph's shape.
function showInfluence({ edges, omitted }) {
  if (!edges.length) return byId("influence").append(el("p", "empty", "None is recorded. Only agents that run on the kernel have it."));
  const STEP = 26, SPINE = 130;
  const skills = [...new Set(edges.flatMap((edge) => [edge.source, edge.target]))];
  const y = (skill) => STEP * (skills.indexOf(skill) + 0.5), strength = (edge) => Math.max(edge.turns * edge.weight, 0);
  const strongest = Math.max(...edges.map(strength)) || 1;
  const arcs = edges.map((edge) => {
    const from = y(edge.source) + 2, to = y(edge.target) - 2, bend = SPINE - Math.min(28 + Math.abs(to - from) * 0.5, SPINE * 1.25);
    const d = `M${SPINE - 6} ${from}C${bend} ${from} ${bend} ${to} ${SPINE - 11} ${to}`;
    return svg("path", { class: "edge", d, "stroke-width": 0.75 + 2.5 * strength(edge) / strongest, "marker-end": "url(#arrow)" },
      svg("title", {}, `${edge.source} → ${edge.target}: ${count(edge.turns, "turn")}, mean weight ${edge.weight.toFixed(2)}`));
  });
  const arrow = svg("marker", { id: "arrow", markerUnits: "userSpaceOnUse", markerWidth: 7, markerHeight: 8, refX: 1, refY: 4, orient: "auto" },
    svg("path", { d: "M0 0L7 4L0 8z" }));
  const nodes = skills.flatMap((skill) => [svg("circle", { cx: SPINE, cy: y(skill), r: 4 }), svg("text", { x: SPINE + 12, y: y(skill) + 4 }, skill)]);
  byId("influence").append(
    svg("svg", { width: "100%", height: STEP * skills.length, role: "group", "aria-label": "Influence graph" }, arrow, ...arcs, ...nodes),
    el("p", "quiet", "A thicker arc has more weight, over all turns.", omitted && ` Left out: ${count(omitted, "lighter edge")}.`));
}

function showSessions({ sessions, unlisted }, onOpen) {
  const rows = sessions.map((session, i) => el("tr", "",
    session.recording
      ? el("td", "", button("link", () => onOpen(i), sessionName(session)))
      : el("td", "", sessionName(session), el("code", "", `ansdb report ${session.arguments} --output report.html`)),
    el("td", "", dayAndClock(session.ended).slice(0, 16)),
    el("td", "", number(session.calls)),
    el("td", session.failures ? "bad" : "", number(session.failures))));
  const heads = ["session", "last event", "calls", "failed"].map((name) => el("th", "", name));
  byId("sessions").append(el("table", "", el("tr", "", ...heads), ...rows));
  if (sessions.some((session) => !session.recording)) byId("sessions").prepend(el("p", "quiet", "To keep this page small, some are only listed, with the command for their own report."));
  if (unlisted) byId("sessions").append(el("p", "quiet", `And ${count(unlisted, "earlier session")}.`));
}

function showLedger({ head, recorded, zone }) {
  const facts = [["head", `seq ${head.seq}`], ["hash", el("code", "", head.hash)], ["recorded", dayAndClock(recorded)], ["times in", zone]];
  byId("ledger").append(
    el("dl", "", ...facts.flatMap(([name, value]) => [el("dt", "", name), el("dd", "", value)])),
    el("p", "quiet", "This page was read at that head, and proves nothing by itself. ", el("code", "", "ansdb verify"), " checks the chain."));
}

