// The trail: a list that can be filtered and searched. Only the rows in view are in the document.

const ROW_HEIGHT = 26, SPARE_ROWS = 8;
const FILTERS = {
  All: () => true,
  Prompts: (row) => row.kind === "prompt",
  Calls: (row) => row.kind === "call",
  Claims: (row) => row.kind === "claim",
  Problems: (row) => row.problem,
};
const STATUS_TONES = { ok: "quiet", supported: "good", failed: "bad", contradicted: "bad", unknown: "quiet" };
const toneOf = (row) => STATUS_TONES[row.status] ?? "warn";

class Trail {
  node = byId("trail");
  filter = "All";

  constructor(texts, onPick) {
    Object.assign(this, { texts, onPick });
    this.buttons = Object.keys(FILTERS).map((name) => button("", () => { this.filter = name; this.sift(); }, name, el("small")));
    byId("filters").append(...this.buttons);
    byId("search").addEventListener("input", () => this.sift());
    onKeys(byId("search"), { Enter: () => { this.node.focus(); this.step(1, true); } });
    this.node.addEventListener("scroll", () => this.draw());
    this.node.addEventListener("click", (event) => {
      const row = this.session.rows[event.target.closest(".row")?.dataset.index];
      if (row) onPick(row);
    });
    const page = () => Math.floor(this.node.clientHeight / ROW_HEIGHT) - 1;
    onKeys(this.node, {
      ArrowUp: () => this.step(-1),
      ArrowDown: () => this.step(1),
      PageUp: () => this.step(-page()),
      PageDown: () => this.step(page()),
      Home: () => this.step(-Infinity),
      End: () => this.step(Infinity),
    });
    new ResizeObserver(() => this.draw()).observe(this.node);
  }

  open(session) {
    Object.assign(this, { session, picked: undefined });
    byId("detail").replaceChildren();
    this.sift();
  }

  // sift keeps the rows that pass the filter and have every word of the search.
  sift() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = this.session.rows.filter((row) => words.every((word) => this.searched(row).includes(word)));
    Object.entries(FILTERS).forEach(([name, passes], i) => {
      setAttributes(this.buttons[i], { "aria-pressed": name === this.filter }).lastChild.textContent = number(found.filter(passes).length);
    });
    this.shown = found.filter(FILTERS[this.filter]);
    byId("rows").style.height = `${this.shown.length * ROW_HEIGHT}px`;
    this.reveal();
  }

  searched(row) {
    return row.searched ??= [this.texts[row.label], this.texts[row.text], this.texts[row.detail], row.status].join("\n").toLowerCase();
  }

  // position is that of the picked row among those shown, or of the last one before it.
  position() { return lastAtMost(this.shown, this.picked?.index ?? -1, (row) => row.index); }

  step(by, wrap = false) {
    const at = this.position(), between = by < 0 && this.shown[at] !== this.picked, to = at + by + (between ? 1 : 0);
    if (this.shown.length) this.onPick(this.shown[wrap ? to % this.shown.length : clamp(to, 0, this.shown.length - 1)]);
  }

  show(row) {
    this.picked = row;
    byId("detail").replaceChildren(...(row ? this.details(row) : []));
    this.reveal();
  }

  reveal() {
    const { node } = this, top = Math.max(this.position(), 0) * ROW_HEIGHT, lowest = top + ROW_HEIGHT - node.clientHeight;
    const near = node.scrollTop > lowest - 2 * ROW_HEIGHT && node.scrollTop < top + 2 * ROW_HEIGHT;
    node.scrollTop = near ? clamp(node.scrollTop, lowest, top) : top - Math.round(node.clientHeight * 0.6 / ROW_HEIGHT) * ROW_HEIGHT;
    this.draw();
  }

  draw() {
    const first = Math.max(Math.floor(this.node.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
    const rows = this.shown.slice(first, first + Math.ceil(this.node.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
    byId("rows").replaceChildren(...rows.map((row, i) => this.item(row, first + i)));
    if (!rows.length) byId("rows").append(el("p", "empty", this.session.rows.length ? "Nothing matches." : "This session has no prompts, calls or claims."));
    if (rows.includes(this.picked)) this.node.setAttribute("aria-activedescendant", `row-${this.picked.index}`);
    else this.node.removeAttribute("aria-activedescendant");
  }

  item(row, position) {
    const said = this.texts[row.text];
    const node = el("div", `row ${row.kind}${row.problem ? " problem" : ""}`,
      el("time", "", clock(this.session.moments[row.moment])),
      el("span", "label", this.texts[row.label]),
      el("span", "text", (row.kind === "call" ? within(this.session.cwd, said) : said).slice(0, 300)),
      el("span", `status ${toneOf(row)}`, row.status),
      el("span", "seq", String(row.seq)));
    node.style.top = `${position * ROW_HEIGHT}px`;
    return setAttributes(node, {
      id: `row-${row.index}`, role: "option", "data-index": row.index,
      "aria-selected": row === this.picked, "aria-posinset": position + 1, "aria-setsize": this.shown.length,
    });
  }

  details(row) {
    const { texts, session: { times, moments } } = this;
    const facts = [row.ended && `took ${duration(times[row.ended] - times[row.moment])}`, dayAndClock(moments[row.moment]), `seq ${row.seq}`, sourceOf(row, texts)];
    return [
      el("p", "quiet", el("b", "", texts[row.label]), row.status && el("b", toneOf(row), ` ${row.status}`), ...facts.filter(Boolean).map((fact) => ` · ${fact}`)),
      el(row.kind === "call" ? "pre" : "p", "", texts[row.text]),
      el("pre", "quiet", texts[row.detail]),
    ];
  }
}

// within shortens the paths in a text that lie in the session's folder.
const within = (folder, text) => folder?.length > 1 ? ` ${text}`.replaceAll(` ${folder}/`, " ./").slice(1) : text;
const sourceOf = (cited, texts) => [texts[cited.file], cited.line].filter(Boolean).join(":");

