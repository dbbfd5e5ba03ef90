// The page's state, which is one session, one moment and one row, and the controls that change it.

const report = JSON.parse(byId("data").textContent);
const plot = new Plot(pickMoment), trail = new Trail(report.texts, pickRow), panel = new Panel(report.texts, pickRow);
let session;

function openSession(index) {
  const listed = report.sessions[index], { rows, moments } = listed.recording;
  session = { ...listed, ...listed.recording, times: moments.map(milliseconds), bySeq: new Map() };
  rows.forEach((row, index) => {
    Object.assign(row, { index, problem: row.status === "failed" || row.status === "contradicted" });
    for (const seq of [row.seq, row.result]) if (seq && !session.bySeq.has(seq)) session.bySeq.set(seq, row);
  });
  byId("session").value = index;
  byId("previous").disabled = byId("next").disabled = !rows.some((row) => row.problem);
  showTotals(session);
  for (const view of [plot, trail, panel]) view.open(session);
  const falseClaim = rows.find((row) => row.status === "contradicted");
  if (falseClaim) pickRow(falseClaim);
  else pickMoment(Infinity);
}

function pickMoment(wanted) {
  if (!session.moments.length) return;
  const moment = clamp(wanted, 0, session.moments.length - 1);
  show(moment, session.rows[lastAtMost(session.rows, moment, (row) => row.moment)]);
}

function pickRow(row) { show(row.moment, row); }

function show(moment, row) {
  plot.show(moment);
  trail.show(row);
  panel.show(moment);
}

// pickProblem goes to the next failed call or contradicted claim, or the one before, round and round.
function pickProblem(forward) {
  const problems = session.rows.filter((row) => row.problem), at = trail.picked?.index ?? -1;
  const row = forward ? problems.find((row) => row.index > at) ?? problems[0] : problems.findLast((row) => row.index < at) ?? problems.at(-1);
  if (row) pickRow(row);
}

const systemDark = matchMedia("(prefers-color-scheme: dark)");

function switchTheme() {
  const { dataset } = document.documentElement, dark = dataset.theme ? dataset.theme === "dark" : systemDark.matches;
  dataset.theme = dark ? "light" : "dark";
  plot.draw();
}

const controls = {
  previous: () => pickProblem(false),
  next: () => pickProblem(true),
  "zoom-in": () => plot.zoom(2),
  "zoom-out": () => plot.zoom(1 / 2),
  "zoom-all": () => plot.zoom(0),
  theme: switchTheme,
};
for (const [id, action] of Object.entries(controls)) byId(id).addEventListener("click", action);
onKeys(document.documentElement, {
  ArrowLeft: () => pickMoment(plot.moment - 1),
  ArrowRight: () => pickMoment(plot.moment + 1),
  p: controls.previous, n: controls.next,
  "+": controls["zoom-in"], "=": controls["zoom-in"], "-": controls["zoom-out"], 0: controls["zoom-all"],
  "/": () => { byId("search").focus(); byId("search").select(); },
});
onKeys(plot.node, { ArrowUp: () => trail.step(-1), ArrowDown: () => trail.step(1) });
systemDark.addEventListener("change", () => plot.draw());

report.sessions.forEach((listed, i) => listed.recording && byId("session").add(new Option(`${sessionName(listed)} · ${count(listed.calls, "call")}`, i)));
byId("session").addEventListener("change", (event) => openSession(event.target.value));
showGrades(report.grades);
showInfluence(report.influence);
showSessions(report, (index) => { openSession(index); scrollTo(0, 0); plot.node.focus(); });
showLedger(report);
openSession(0);
