// The panel: what KNEW says for the picked moment. Each part's track has its lines whenever they changed.

class Panel {
  constructor(texts, onPick) { Object.assign(this, { texts, onPick }); }

  open(session) {
    this.session = session;
    for (const id of ["knew", "knew-at", "knew-command"]) byId(id).replaceChildren();
  }

  show(moment) {
    const { parts, lines, moments, times } = this.session, stamp = moments[moment];
    byId("knew-at").textContent = stamp.replace("T", " ").replace("Z", " UTC");
    byId("knew-command").textContent = `ansdb knew ${this.session.arguments} --at ${stamp}`;
    byId("knew").replaceChildren(...parts.flatMap((part) => {
      const shown = part.lines[lastAtMost(part.moments, moment)] ?? [];
      return shown.length ? [el("dt", "", part.label), el("dd", "", ...shown.map((i) => this.line(lines[i], times[moment])))] : [];
    }));
  }

  line(line, now) {
    // Whole seconds are subtracted, as the command does.
    const age = line.time && el("span", "quiet", ` (${duration(1000 * (Math.floor(now / 1000) - Math.floor(line.time / 1000)))} earlier)`);
    const text = this.texts[line.text], shown = line.tone?.includes("code") ? within(this.session.cwd, text) : text;
    return el("div", "line", el("span", line.tone, shown, age), line.seq && this.citation(line));
  }

  // citation leads to the event's row, if this session's trail has one.
  citation(line) {
    const row = this.session.bySeq.get(line.seq), words = `seq ${line.seq}`;
    const follow = () => { this.onPick(row); byId("trail").focus(); };
    const node = row ? button("link cite", follow, words) : el("span", "quiet cite", words);
    node.title = sourceOf(line, this.texts);
    return node;
  }
}

