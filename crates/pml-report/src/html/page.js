// The page's behaviour. Text from the model becomes text nodes, never markup.

/**
 * The shapes that `trace.rs` writes.
 * @typedef {[file: number, line: number]} Place
 * @typedef {{lane: number, place: Place, statement: string, outcomes: string[], printed: string, problems: string[]}} Action
 * @typedef {{step: number, actions: Action[], remarks: string[], values: [number, string | null][], places: [number, Place | null][]}} Frame
 * @typedef {{frame: number, lane: number}} Point
 * @typedef {{from: Point, to: Point | null, label: string}} Arrow
 * @typedef {{check: string, headline: string, question: string | null, isWitness: boolean,
 *   notes: {depth: number, text: string}[], cycleStart: number | null, lanes: string[],
 *   slots: {group: string, name: string}[], frames: Frame[], arrows: Arrow[]}} Trace
 * @typedef {{name: string, verdict: string, detail: string, formula: string | null, states: string, qualifier: string, time: string, advice: string | null}} Verdict
 * @typedef {{kind: string, message: string, file: string | null, line: number | null}} Warning
 * @typedef {{title: string, verdicts: Verdict[], warnings: Warning[], files: {name: string, text: string}[], traces: Trace[]}} Results
 */

const ROW = 38;
const GUTTER = 48;
const LABEL_CHARACTERS = 24;
const MOST_ARROWS_IN_SIGHT = 400;
const HUES = [255, 320, 150, 55, 205, 285, 355, 110];

/** @param {string} id */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @type {Results} */
const report = JSON.parse(byId("data").textContent);
const diagram = byId("diagram");
const slider = /** @type {HTMLInputElement} */ (byId("slider"));

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function make(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
function draw(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/** @param {HTMLElement} target @param {string} name @param {string | number} value */
function styled(target, name, value) {
  target.style.setProperty(name, String(value));
  return target;
}

/** @param {number} lane */
function colour(lane) {
  const hue = HUES[lane % HUES.length];
  return `light-dark(oklch(0.52 0.16 ${hue}), oklch(0.78 0.12 ${hue}))`;
}

/** @param {string} text with Promela between backticks */
function prose(text) {
  return text.split("`").map((piece, index) => (index % 2 ? make("code", "", piece) : piece));
}

/** @param {Action[]} actions @param {string[]} remarks */
function effects(actions, remarks) {
  const printed = actions.filter((action) => action.printed);
  return make(
    "span",
    "effects",
    ...actions.flatMap((action) => action.problems).map((text) => make("span", "problem", text)),
    ...remarks.map((text) => make("span", "remark", ...prose(text))),
    ...actions.flatMap((action) => action.outcomes).map((text) => make("span", "", text)),
    ...printed.map((action) => make("span", "", `prints "${action.printed.trimEnd()}"`)),
  );
}

/**
 * The values of many keys over time, stored as their changes.
 * @template T
 */
class Timeline {
  /** @type {{frame: number, value: T | null}[][]} */
  changes = [];

  /** @param {[number, T | null][][]} frames */
  constructor(frames) {
    for (const [frame, entries] of frames.entries()) {
      for (const [key, value] of entries) (this.changes[key] ??= []).push({ frame, value });
    }
  }

  /**
   * The last change of `key` up to `frame`.
   * @param {number} key @param {number} frame
   */
  at(key, frame) {
    const changes = this.changes[key] ?? [];
    let [low, high] = [0, changes.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (changes[middle].frame <= frame) low = middle + 1;
      else high = middle;
    }
    return changes[low - 1] ?? { frame: 0, value: null };
  }
}

/** The sequence diagram. Only the rows in sight exist, so a long trace costs no more than a short one. */
class Diagram {
  laneWidth = 0;

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    this.trace = player.trace;
    this.rowCount = this.trace.frames.length + (this.trace.cycleStart === null ? 0 : 1);
  }

  layOut() {
    const { lanes, arrows } = this.trace;
    const named = Math.max(0, ...lanes.map((name) => name.length)) * 7.5 + 12;
    const room = (diagram.clientWidth * 0.55 - GUTTER) / lanes.length;
    this.laneWidth = Math.max(26, Math.min(room, Math.max(named, arrows.length > 0 ? 140 : 0)));
    styled(diagram, "--row", `${ROW}px`);
    styled(diagram, "--gutter", `${GUTTER}px`);
    styled(diagram, "--lane", `${this.laneWidth}px`);
    styled(diagram, "--text-left", `${this.x(lanes.length - 0.5) + 8}px`);
    byId("lanes").classList.toggle("upright", this.laneWidth < named - 8);
    byId("lanes").replaceChildren(...lanes.map((name, lane) => styled(make("span", "", name), "--colour", colour(lane))));
    byId("canvas").style.height = `${this.rowCount * ROW}px`;
  }

  /** @param {number} lane */
  x(lane) {
    return GUTTER + (lane + 0.5) * this.laneWidth;
  }

  /** @param {number} frame */
  reveal(frame) {
    const height = diagram.clientHeight - byId("lanes").offsetHeight;
    diagram.scrollTop = Math.min(Math.max(diagram.scrollTop, (frame + 2) * ROW - height), (frame - 1) * ROW);
  }

  render() {
    const first = Math.max(0, Math.floor(diagram.scrollTop / ROW) - 4);
    const end = Math.min(this.rowCount, first + Math.ceil(diagram.clientHeight / ROW) + 8);
    const inSight = Array.from({ length: end - first }, (_, index) => first + index);
    byId("rows").replaceChildren(...inSight.map((index) => styled(this.row(index), "top", `${index * ROW}px`)));

    const drawing = styled(byId("drawing"), "top", `${first * ROW}px`);
    const [width, height] = [this.x(this.trace.lanes.length + 0.5), (end - first) * ROW];
    drawing.setAttribute("viewBox", `0 ${first * ROW} ${width} ${height}`);
    styled(styled(drawing, "width", `${width}px`), "height", `${height}px`);
    const frames = inSight.filter((index) => index < this.trace.frames.length);
    const arrows = this.trace.arrows.filter(({ from, to }) => from.frame < end && (to ?? from).frame >= first);
    drawing.replaceChildren(
      ...frames.flatMap((frame) => this.lifelines(frame)),
      ...arrows.slice(-MOST_ARROWS_IN_SIGHT).flatMap((arrow) => this.arrow(arrow)),
      ...frames.flatMap((frame) => this.dots(frame)),
    );
  }

  /** @param {number} index */
  row(index) {
    const { frames, cycleStart } = this.trace;
    const frame = frames[index];
    if (!frame) {
      const first = this.player.firstOfCycle;
      const text = first === null ? "stays here for ever" : `↺ back to step ${frames[first].step}, for ever`;
      const row = make("div", "row marker in-cycle", make("span", "", text));
      row.dataset.frame = String(first ?? index - 1);
      return row;
    }
    const hidden = index > 0 ? frame.step - frames[index - 1].step - 1 : 0;
    const opensCycle = frame.step - 1 === cycleStart;
    const remarks = [
      ...(hidden > 0 ? [`after ${hidden} steps that are not shown`] : []),
      ...(opensCycle ? ["the cycle starts"] : []),
      ...frame.remarks,
    ];
    const text = index === 0 ? "(start)" : frame.actions.map((action) => action.statement).join("; ");
    const number = make("span", "number", String(frame.step));
    const row = make("div", "row", number, make("code", "", text), effects(frame.actions, remarks));
    row.dataset.frame = String(index);
    row.classList.toggle("current", index === this.player.frame);
    row.classList.toggle("in-cycle", cycleStart !== null && frame.step > cycleStart);
    row.classList.toggle("opens", opensCycle || hidden > 0);
    return row;
  }

  /**
   * From this frame's row to the next, for each process that is alive.
   * @param {number} frame
   */
  lifelines(frame) {
    const alive = [...this.trace.lanes.keys()].filter((lane) => this.player.places.at(lane, frame).value);
    const [y1, y2] = [(frame + 0.5) * ROW, (frame + 1.5) * ROW];
    return alive.map((lane) =>
      draw("line", { class: "lifeline", x1: this.x(lane), x2: this.x(lane), y1, y2, style: `stroke: ${colour(lane)}` }),
    );
  }

  /** @param {number} frame */
  dots(frame) {
    const lanes = new Set(this.trace.frames[frame].actions.map((action) => action.lane));
    const [cy, r] = [(frame + 0.5) * ROW, frame === this.player.frame ? 7 : 5];
    return [...lanes].map((lane) => draw("circle", { cx: this.x(lane), cy, r, style: `fill: ${colour(lane)}` }));
  }

  /**
   * A message that nobody receives is a dashed stub.
   * @param {Arrow} arrow
   */
  arrow({ from, to, label }) {
    const [x1, y1] = [this.x(from.lane), (from.frame + 0.5) * ROW];
    const side = from.lane > 0 && from.lane === this.trace.lanes.length - 1 ? -1 : 1;
    const aside = x1 + side * this.laneWidth * 0.6;
    const [x2, y2] = to ? [this.x(to.lane), (to.frame + 0.5) * ROW] : [aside, y1];
    // A message to oneself bends away from the lifeline.
    const [bendX, bendY] = [to?.lane === from.lane ? aside : (x1 + x2) / 2, (y1 + y2) / 2];
    const degrees = (Math.atan2(y2 - bendY, x2 - bendX) * 180) / Math.PI;
    const share = Math.min(0.5, ROW / Math.max(1, y2 - y1));
    const text = draw("text", { x: x1 + (bendX - x1) * 2 * share, y: y1 + Math.max(-5, (y2 - y1) * share - ROW / 2 - 1) });
    text.textContent = label.length > LABEL_CHARACTERS ? `${label.slice(0, LABEL_CHARACTERS - 1)}…` : label;
    const d = `M${x1} ${y1}Q${bendX} ${bendY} ${x2} ${y2}`;
    const transform = `translate(${x2} ${y2}) rotate(${degrees}) translate(${to ? -5 : 4})`;
    return [
      draw("path", { class: to ? "arrow" : "arrow unreceived", fill: "none", d }),
      draw("path", { class: "head", d: "M0 0l-9 -4v8z", transform }),
      text,
    ];
  }
}

/** The source, with the step's lines marked and each process's next line tagged. */
class Listing {
  file = -1;
  /** @type {HTMLElement[]} */
  lines = [];

  /** @param {Place[]} executed @param {{name: string, lane: number, place: Place}[]} processes */
  show(executed, processes) {
    const source = byId("source");
    const focus = executed[0] ?? processes[0]?.place;
    byId("code").hidden = !focus && this.file < 0;
    if (!focus) return;
    this.open(focus[0]);
    for (const tag of source.querySelectorAll(".tag")) tag.remove();
    for (const line of source.querySelectorAll(".current")) line.classList.remove("current");
    for (const place of executed) this.line(place)?.classList.add("current");
    for (const { name, lane, place } of processes) {
      const tag = styled(make("span", "tag", name), "--colour", colour(lane));
      tag.title = `${name} goes on from this line`;
      this.line(place)?.append(tag);
    }
    const top = this.line(focus)?.offsetTop ?? 0;
    if (top < source.scrollTop + 20 || top > source.scrollTop + source.clientHeight - 60) {
      source.scrollTop = top - source.clientHeight / 3;
    }
  }

  /** @param {Place} place */
  line([file, line]) {
    return file === this.file ? this.lines[line - 1] : undefined;
  }

  /** @param {number} file */
  open(file) {
    if (file === this.file) return;
    const { name, text } = report.files[file];
    const all = make("div", "");
    this.file = file;
    this.lines = text.split(/\r?\n/).map((line, index) => {
      const made = all.appendChild(make("div", "line", line));
      made.dataset.number = String(index + 1);
      return made;
    });
    byId("file").textContent = name;
    byId("source").replaceChildren(all);
  }
}

const listing = new Listing();

/**
 * Tells an editor that shows this page which line the step ends at.
 * @param {Place | undefined} place
 */
function announce(place) {
  if (place) dispatchEvent(new CustomEvent("pml-step", { detail: { file: report.files[place[0]].name, line: place[1] } }));
}

/** One trace, and the frame of it that every panel shows. */
class Player {
  frame = 0;

  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.last = trace.frames.length - 1;
    const firstOfCycle = trace.frames.findIndex((frame) => frame.step - 1 === trace.cycleStart);
    this.firstOfCycle = firstOfCycle < 0 ? null : firstOfCycle;
    this.values = new Timeline(trace.frames.map((frame) => frame.values));
    this.places = new Timeline(trace.frames.map((frame) => frame.places));
    /** @type {Diagram} */
    this.diagram = new Diagram(this);
  }

  open() {
    const { check, headline, question, notes, isWitness } = this.trace;
    const paragraphs = notes.map(({ depth, text }) => styled(make("p", "", ...prose(text)), "--depth", depth));
    byId("trace").hidden = false;
    byId("headline").textContent = `${check}: ${headline}`;
    byId("headline").classList.toggle("holds", isWitness);
    byId("question").textContent = question;
    byId("notes").replaceChildren(...paragraphs);
    byId("cycle").hidden = this.firstOfCycle === null;
    slider.max = String(this.last);
    this.diagram.layOut();
    this.go(this.last);
  }

  /** A lasso goes round again. */
  forward() {
    this.go(this.frame === this.last ? (this.firstOfCycle ?? this.last) : this.frame + 1);
  }

  /** @param {number} frame */
  go(frame) {
    const { frames, lanes } = this.trace;
    this.frame = Math.max(0, Math.min(this.last, frame));
    const { step, actions, remarks } = frames[this.frame];
    slider.value = String(this.frame);
    byId("position").textContent = `step ${step} of ${frames[this.last].step}`;
    byId("step").replaceChildren(
      ...actions.map((action) => {
        const name = styled(make("b", "", lanes[action.lane]), "--colour", colour(action.lane));
        return make("p", "", name, ` line ${action.place[1]}: `, make("code", "", action.statement), effects([action], []));
      }),
      ...remarks.map((text) => make("p", "remark", ...prose(text))),
      step === 0 ? "The start. Step with the arrow keys, or click a row." : "",
    );
    this.showVariables();
    const processes = lanes.flatMap((name, lane) => {
      const place = this.places.at(lane, this.frame).value;
      return place ? [{ name, lane, place }] : [];
    });
    listing.show(actions.map((action) => action.place), processes);
    announce(actions.at(-1)?.place);
    this.diagram.reveal(this.frame);
    this.diagram.render();
  }

  showVariables() {
    /** @type {Map<string, HTMLElement>} */
    const groups = new Map();
    for (const [slot, { group, name }] of this.trace.slots.entries()) {
      const { frame, value } = this.values.at(slot, this.frame);
      if (value === null) continue;
      const list = groups.get(group) ?? make("div", "");
      const text = `${name}${group === "Propositions" ? " is " : " = "}${value}`;
      list.append(make("code", frame === this.frame && frame > 0 ? "changed" : "", text));
      groups.set(group, list);
    }
    const rows = [...groups].flatMap(([group, list]) => {
      const lane = this.trace.lanes.indexOf(group);
      return [styled(make("b", "", group), "--colour", lane < 0 ? "" : colour(lane)), list];
    });
    byId("variables").replaceChildren(...rows);
  }
}

/** @type {Player | undefined} */
let player;

/** @param {Trace} trace */
function select(trace) {
  for (const button of byId("verdicts").querySelectorAll("button")) {
    button.ariaPressed = String(button.value === trace.check);
  }
  player = new Player(trace);
  player.open();
}

/** @param {Verdict} result */
function verdictButton({ name, verdict, detail, formula, states, qualifier, time }) {
  const button = document.createElement("button");
  const trace = report.traces.find((each) => each.check === name);
  const small = make("small", "", [trace ? "" : detail, states + qualifier, time].filter(Boolean).join(", "));
  button.append(`${name} `, make("b", "", verdict), trace || !formula ? "" : make("code", "", formula), small);
  button.value = name;
  button.disabled = !trace;
  if (trace) button.addEventListener("click", () => select(trace));
  return styled(button, "--verdict", `var(--${verdict})`);
}

/** @param {Warning[]} warnings */
function showWarnings(warnings) {
  const list = byId("warnings");
  list.append(make("summary", "", warnings.length === 1 ? "1 warning" : `${warnings.length} warnings`));
  for (const { kind, message, file, line } of warnings) {
    const place = file === null ? "" : make("small", "", `${file}:${line}`);
    list.append(make("p", "", make("b", "", kind), " ", ...prose(message), place));
  }
  list.hidden = warnings.length === 0;
  list.toggleAttribute("open", report.verdicts.some(({ verdict }) => verdict === "holds"));
}

/**
 * Each button's id, its keys, and what it does.
 * @type {[string, string[], (player: Player) => void][]}
 */
const COMMANDS = [
  ["first", ["Home"], (it) => it.go(0)],
  ["back", ["ArrowLeft", "ArrowUp"], (it) => it.go(it.frame - 1)],
  ["next", ["ArrowRight", "ArrowDown"], (it) => it.forward()],
  ["last", ["End"], (it) => it.go(it.last)],
  ["cycle", ["c"], (it) => it.go(it.firstOfCycle ?? it.frame)],
];

for (const [id, , command] of COMMANDS) byId(id).addEventListener("click", () => player && command(player));
addEventListener("keydown", (event) => {
  const found = COMMANDS.find(([, keys]) => keys.includes(event.key));
  if (!player || !found || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  found[2](player);
});
slider.addEventListener("input", () => player?.go(slider.valueAsNumber));
diagram.addEventListener("scroll", () => player?.diagram.render());
byId("rows").addEventListener("click", ({ target }) => {
  const row = target instanceof Element ? target.closest(".row") : null;
  if (row instanceof HTMLElement) player?.go(Number(row.dataset.frame));
});
new ResizeObserver(() => {
  player?.diagram.layOut();
  player?.diagram.render();
}).observe(diagram);

document.title = `${report.title} - pml-check`;
byId("title").textContent = report.title;
byId("verdicts").append(...report.verdicts.map(verdictButton));
byId("advice").append(...report.verdicts.flatMap(({ advice }) => (advice ? [make("p", "", ...prose(advice))] : [])));
showWarnings(report.warnings);
if (report.traces[0]) select(report.traces[0]);
