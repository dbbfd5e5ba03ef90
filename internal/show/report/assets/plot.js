// The plot: lanes of pain, fatigue, mode and events on a canvas, which acts as a slider over the moments.

const SEVERITIES = ["clear", "watch", "ache", "block"], MODES = ["FAST", "SLOW", "HANDOFF"];
const LANES = {
  pain: { top: 14, height: 42 },
  fatigue: { top: 66, height: 48 },
  mode: { top: 124, height: 16 },
  said: { top: 149, height: 16 },
  calls: { top: 174, height: 20 },
};
const PLOT = { left: 68, right: 14, top: 8, bottom: 200, labelEvery: 120, narrowest: 1e-5 };
const COLOURS = ["card", "inset", "rule", "ink", "quiet", "accent", "good", "warn", "bad", "watch", "ache", "calm"];

class Plot {
  node = byId("plot");
  canvas = this.node.querySelector("canvas");
  pen = this.canvas.getContext("2d");
  labels = [];

  constructor(onPick) {
    const nearest = (event) => this.nearest(this.placeAt(event));
    this.node.addEventListener("pointerdown", (event) => {
      this.node.setPointerCapture(event.pointerId);
      onPick(nearest(event));
    });
    this.node.addEventListener("pointermove", (event) => {
      if (event.buttons === 1) onPick(nearest(event));
      this.hover(event.buttons ? -1 : nearest(event));
    });
    this.node.addEventListener("pointerleave", () => this.hover(-1));
    this.node.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    const page = () => Math.max(1, Math.round(this.session.times.length * this.span / 20));
    onKeys(this.node, {
      PageUp: () => onPick(this.moment - page()),
      PageDown: () => onPick(this.moment + page()),
      Home: () => onPick(0),
      End: () => onPick(Infinity),
    });
    new ResizeObserver(() => this.draw()).observe(this.node);
  }

  open(session) {
    Object.assign(this, axisOf(session.times), { session, from: 0, span: 1, moment: 0 });
    this.node.setAttribute("aria-valuemax", Math.max(session.times.length - 1, 0));
    this.draw();
  }

  show(moment) {
    this.moment = moment;
    setAttributes(this.node, { "aria-valuenow": moment, "aria-valuetext": this.describe(moment) });
    const place = this.places[moment];
    if (place < this.from || place > this.from + this.span) this.pan(place - this.span / 2);
    this.placeCursor();
  }

  describe(moment) {
    const { moments, pain, fatigue, mode } = this.session;
    const condition = pain[moment] < 0 ? [] : [`pain ${SEVERITIES[pain[moment]]}`, `fatigue ${fatigue[moment].toFixed(2)}`, MODES[mode[moment]]];
    return [clock(moments[moment]), ...condition].join(" · ");
  }

  x(place) { return PLOT.left + (place - this.from) / this.span * this.width; }
  placeAt(event) { return this.from + clamp((event.clientX - this.node.getBoundingClientRect().left - PLOT.left) / this.width, 0, 1) * this.span; }

  nearest(place) {
    const before = Math.max(lastAtMost(this.places, place), 0);
    return this.places[before + 1] - place < place - this.places[before] ? before + 1 : before;
  }

  zoom(factor, around = this.places[this.moment]) {
    const span = clamp(this.span / factor, PLOT.narrowest, 1), from = around - (around - this.from) * span / this.span;
    this.span = span;
    this.pan(from);
  }

  pan(from) {
    this.from = clamp(from, 0, 1 - this.span);
    this.draw();
  }

  // A plain wheel is left to scroll the page.
  wheel(event) {
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
    if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(-event.deltaY / 200), this.placeAt(event));
    else if (sideways) this.pan(this.from + sideways / this.width * this.span);
    else return;
    event.preventDefault();
  }

  hover(moment) {
    const node = byId("hover"), x = this.x(this.places[moment]);
    node.hidden = moment < 0 || !this.session.times.length;
    if (node.hidden) return;
    node.style.left = `${x}px`;
    node.classList.toggle("flipped", x > this.width / 2);
    node.firstChild.textContent = this.describe(moment);
  }

  placeCursor() {
    const node = byId("cursor"), x = this.x(this.places[this.moment]);
    node.hidden = !this.session.times.length || x < PLOT.left - 1 || x > PLOT.left + this.width + 1;
    node.style.left = `${x}px`;
  }

  draw() {
    const { canvas, pen, node } = this, scale = devicePixelRatio;
    this.width = Math.max(node.clientWidth - PLOT.left - PLOT.right, 1);
    canvas.width = node.clientWidth * scale;
    canvas.height = node.clientHeight * scale;
    pen.scale(scale, scale);
    pen.font = `11px ${getComputedStyle(node).fontFamily}`;
    pen.textBaseline = "middle";
    this.colours = Object.fromEntries(COLOURS.map((name) => {
      canvas.style.color = `var(--${name})`;
      return [name, getComputedStyle(canvas).color];
    }));
    for (const [name, lane] of Object.entries(LANES)) {
      this.text(name, 12, lane.top + lane.height / 2, "quiet");
      this.box(PLOT.left, lane.top, this.width, lane.height, "inset");
      this.box(PLOT.left, lane.top + lane.height, this.width, 1, "rule");
    }
    if (this.session.times.length) {
      this.drawPain();
      this.drawFatigue();
      this.drawMode();
      this.drawAxis(this.drawGaps());
      for (const label of this.labels.splice(0)) this.text(...label);
      this.drawEvents();
    }
    byId("zoom-out").disabled = byId("zoom-all").disabled = this.span === 1;
    this.placeCursor();
  }

  box(x, y, width, height, colour, alpha = 1) {
    Object.assign(this.pen, { fillStyle: this.colours[colour], globalAlpha: alpha });
    this.pen.fillRect(x, y, width, height);
    this.pen.globalAlpha = 1;
  }

  text(words, x, y, colour, textAlign = "left") {
    Object.assign(this.pen, { fillStyle: this.colours[colour], textAlign });
    this.pen.fillText(words, x, y);
  }

  // runs returns stretches of pixels with one value. A pixel has the worst of its moments, so no spike is lost.
  runs(values) {
    const runs = [];
    let moment = Math.max(lastAtMost(this.places, this.from), 0);
    for (let x = PLOT.left; x < PLOT.left + this.width; x++) {
      let value = values[moment];
      while (this.x(this.places[moment + 1]) < x + 1) value = Math.max(value, values[++moment]);
      if (runs.at(-1)?.value === value) runs.at(-1).width++;
      else runs.push({ x, width: 1, value });
    }
    return runs.filter((run) => run.value >= 0);
  }

  // label names a run, if it has the room. It is drawn last, over any hatching.
  label(run, words, y, colour) {
    if (run.width > this.pen.measureText(words).width + 12) this.labels.push([words, run.x + 6, y, colour]);
  }

  drawPain() {
    const { top, height } = LANES.pain;
    for (const run of this.runs(this.session.pain)) {
      const tall = run.value ? height * run.value / 3 : 2, y = top + height - tall, colour = ["good", "watch", "ache", "bad"][run.value];
      this.box(run.x, y, run.width, tall, colour, 0.45);
      if (run.value === 0) continue;
      this.box(run.x, y, run.width, 2, colour);
      this.label(run, SEVERITIES[run.value], top + height - 6, "ink");
    }
  }

  drawFatigue() {
    const { top, height } = LANES.fatigue, { pen } = this;
    this.box(PLOT.left, top + height / 2, this.width, 1, "rule", 0.6);
    this.text("1", PLOT.left - 5, top + 4, "quiet", "right");
    this.text("0", PLOT.left - 5, top + height - 3, "quiet", "right");
    pen.beginPath();
    for (const run of this.runs(this.session.fatigue)) {
      const y = top + height * (1 - run.value);
      this.box(run.x, y, run.width, height * run.value, "accent", 0.16);
      pen.lineTo(run.x, y);
      pen.lineTo(run.x + run.width, y);
    }
    Object.assign(pen, { strokeStyle: this.colours.accent, lineWidth: 1.5, lineJoin: "round" });
    pen.stroke();
  }

  drawMode() {
    const { top, height } = LANES.mode;
    for (const run of this.runs(this.session.mode)) {
      this.box(run.x, top, run.width, height, ["calm", "watch", "bad"][run.value], run.value === 1 ? 0.7 : 1);
      this.label(run, MODES[run.value], top + height / 2 + 1, run.value === 2 ? "card" : "ink");
    }
  }

  // drawGaps returns the stretches of the axis that its labels took.
  drawGaps() {
    const { pen, places, session: { times } } = this, height = PLOT.bottom - PLOT.top, taken = [];
    const length = (i) => times[i + 1] - times[i];
    for (const i of this.gaps.toSorted((a, b) => length(b) - length(a))) {
      const left = Math.max(this.x(places[i]) + 1, PLOT.left), right = Math.min(this.x(places[i + 1]) - 1, PLOT.left + this.width);
      if (right - left < 1) continue;
      this.box(left, PLOT.top, right - left, height, "card", 0.55);
      pen.save();
      pen.beginPath();
      pen.rect(left, PLOT.top, right - left, height);
      pen.clip();
      pen.beginPath();
      for (let x = left - height; x < right; x += 7) {
        pen.moveTo(x, PLOT.bottom);
        pen.lineTo(x + height, PLOT.top);
      }
      Object.assign(pen, { strokeStyle: this.colours.quiet, lineWidth: 1, globalAlpha: 0.28 });
      pen.stroke();
      pen.restore();
      const words = `${duration(length(i))} gap`;
      if (right - left > 6) this.axisLabel(words, (left + right - pen.measureText(words).width) / 2, taken, "quiet");
    }
    return taken;
  }

  axisLabel(words, left, taken, colour) {
    const right = left + this.pen.measureText(words).width;
    if (right > this.node.clientWidth - 4 || taken.some(([from, to]) => left < to + 10 && right > from - 10)) return false;
    taken.push([left, right]);
    this.text(words, left, PLOT.bottom + 11, colour);
    return true;
  }

  // The axis is not linear, so each label stands at a moment, and gives that moment's time.
  drawAxis(taken) {
    const { moments } = this.session;
    let lastDay = day(moments[0]), free = PLOT.left;
    for (let i = Math.max(lastAtMost(this.places, this.from), 0); i < moments.length; i++) {
      const x = this.x(this.places[i]), stamp = moments[i];
      if (x > PLOT.left + this.width) break;
      if (x < free || !this.axisLabel(day(stamp) === lastDay ? clock(stamp) : dayAndClock(stamp).slice(5), x, taken, "ink")) continue;
      this.box(Math.round(x), PLOT.bottom - 5, 1, 8, "quiet");
      [lastDay, free] = [day(stamp), x + PLOT.labelEvery];
    }
  }

  drawEvents() {
    const { said, calls } = LANES, { rows } = this.session;
    const tick = (lane, inset, width, colour, alpha) => (x) => this.box(x - (width >> 1), lane.top + inset, width, lane.height - inset, colour, alpha);
    const crowded = rows.length * this.span > this.width / 2;
    const diamond = (radius, colour) => (x) => this.diamond(x, said.top + said.height / 2, radius, colour);
    // Later marks are drawn over earlier ones.
    const marks = [
      [(row) => row.kind === "call", tick(calls, 9, crowded ? 1 : 2, "quiet", 0.6)],
      [(row) => row.kind === "reply", tick(said, 9, crowded ? 1 : 2, "quiet", 0.6)],
      [(row) => row.kind === "prompt", tick(said, 0, crowded ? 1 : 3, "accent")],
      [(row) => row.kind === "call" && row.problem, tick(calls, 0, crowded ? 1 : 3, "bad")],
      [(row) => row.kind === "claim" && row.status === "supported", diamond(crowded ? 4 : 6, "good")],
      [(row) => row.kind === "claim" && row.status !== "supported" && !row.problem, diamond(crowded ? 4 : 6, "watch")],
      [(row) => row.kind === "claim" && row.problem, diamond(crowded ? 6 : 9, "bad")],
    ];
    for (const [applies, mark] of marks) {
      const xs = new Set(rows.filter(applies).map((row) => Math.round(this.x(this.places[row.problem && row.ended || row.moment]))));
      for (const x of xs) if (x >= PLOT.left && x <= PLOT.left + this.width) mark(x);
    }
  }

  diamond(x, y, radius, colour) {
    const { pen } = this;
    pen.beginPath();
    for (const [dx, dy] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) pen.lineTo(x + dx * radius, y + dy * radius);
    pen.closePath();
    Object.assign(pen, { fillStyle: this.colours[colour], strokeStyle: this.colours.card, lineWidth: 1 });
    pen.fill();
    pen.stroke();
  }
}

