// A sequence diagram at one width. It makes any stretch of its rows, for the screen or for paper.

import { colour, draw, make, processName, splitName, styled } from "./dom.js";
import { countLines, fitLabel, pitch } from "./fitting.js";
import { effects, phrases } from "./panels.js";
import { partitionPoint } from "./run.js";

/** @import {Arrow} from "./data.js" */
/** @import {Row, Run} from "./run.js" */

/**
 * On a screen, lanes may overflow sideways and a long row is cut: the step's own panel has all of it.
 * @typedef {{narrowestLane: number, mostLines: {statement: number, effects: number}}} Medium
 */

// In pixels. page.css sets the same fonts.
const STATEMENT_PITCH = pitch(13);
const EFFECTS_PITCH = pitch(12);
const LABEL_PITCH = pitch(11);
const NAME_PITCH = 8;
const NARROWEST_DIGIT = 6.5;
const LINE = 16;
const LOWEST_ROW = 28;
const NARROWEST_TEXT = 150;
const PADDING = 8;

const MOST_ARROWS_AT_ONCE = 400;

/** @param {string[]} texts */
function longestOf(texts) {
  return texts.reduce((most, text) => Math.max(most, text.length), 0);
}

/** @param {string} name @param {number} width */
function isLegible(name, width) {
  return width >= Math.min(name.length, 9) * (NAME_PITCH - 1);
}

export class Chart {
  /** Of each row, and of the end. */
  tops = [0];

  /** @param {Run} run @param {number} width @param {Medium} medium */
  constructor(run, width, { narrowestLane, mostLines }) {
    const { lanes, arrows, frames } = run.trace;
    this.run = run;
    this.mostLines = mostLines;
    this.gutter = String(frames[run.last].step).length * NAME_PITCH + 14;
    const forName = longestOf(lanes) * NAME_PITCH + 6;
    const forLabel = arrows.length > 0 ? Math.max(110, longestOf(arrows.map(({ label }) => label)) * LABEL_PITCH + 30) : 0;
    const room = (width * 0.55 - this.gutter) / lanes.length;
    this.laneWidth = Math.max(narrowestLane, Math.min(room, Math.max(forName, forLabel, 40)));
    this.textLeft = this.x(lanes.length - 0.5) + PADDING;
    this.textWidth = Math.max(NARROWEST_TEXT, width - this.textLeft - PADDING);
    for (const [index, row] of run.rows.entries()) {
      const [statement, rest] = this.linesOf(row);
      this.tops.push(this.tops[index] + Math.max(LOWEST_ROW, (statement + rest) * LINE + 6));
    }
  }

  /** @param {Row} row */
  linesOf({ statement, actions, remarks }) {
    const rest = phrases(actions, remarks).map(({ text }) => text);
    return [
      Math.min(this.mostLines.statement, countLines(statement, Math.floor(this.textWidth / STATEMENT_PITCH))),
      Math.min(this.mostLines.effects, countLines(rest.join(", "), Math.floor(this.textWidth / EFFECTS_PITCH))),
    ];
  }

  /** @param {number} lane */
  x(lane) {
    return this.gutter + (lane + 0.5) * this.laneWidth;
  }

  /** @param {number} row */
  y(row) {
    return (this.tops[row] + this.tops[row + 1]) / 2;
  }

  /** @param {number} y */
  rowAt(y) {
    return Math.max(0, partitionPoint(this.run.rows.length, (row) => this.tops[row] <= y) - 1);
  }

  /**
   * Gives the chart's measures to the element that holds it.
   * @param {HTMLElement} holder
   */
  measure(holder) {
    const { gutter, laneWidth, textLeft, textWidth } = this;
    return styled(holder, {
      "--gutter": `${gutter}px`,
      "--lane": `${laneWidth}px`,
      "--text-left": `${textLeft}px`,
      "--text-width": `${textWidth}px`,
      "--statement-lines": this.mostLines.statement,
      "--effects-lines": this.mostLines.effects,
    });
  }

  /** Each lane's name. If lanes are too narrow for that, neighbours share their proctype's, or else the names stand upright. */
  heads() {
    const { laneWidth } = this;
    const { lanes } = this.run.trace;
    const names = lanes.map((name, lane) => processName("", name, lane));
    if (lanes.every((name) => isLegible(name, laneWidth))) return make("div", "heads", ...names);
    /** @type {{proctype: string, pids: HTMLElement[]}[]} */
    const families = [];
    for (const [lane, [proctype, pid]] of lanes.map(splitName).entries()) {
      if (families.at(-1)?.proctype !== proctype) families.push({ proctype, pids: [] });
      families.at(-1)?.pids.push(processName("", pid.slice(1, -1), lane));
    }
    const fits = families.every(({ proctype, pids }) => isLegible(proctype, pids.length * laneWidth));
    if (!fits || laneWidth < String(lanes.length).length * NARROWEST_DIGIT) return make("div", "heads upright", ...names);
    return make("div", "heads", ...families.map(({ proctype, pids }) => make("div", "family", make("b", "", proctype), ...pids)));
  }

  /** @param {number} index @param {number} current frame */
  row(index, current) {
    const { frame, number, statement, actions, remarks, classes } = this.run.rows[index];
    const made = make("div", ["row", ...classes].join(" "), make("code", "", statement), effects(actions, remarks));
    if (number) made.prepend(make("span", "number", number));
    made.dataset.frame = String(frame);
    made.classList.toggle("current", frame === current && !classes.includes("marker"));
    return styled(made, { height: `${this.tops[index + 1] - this.tops[index]}px` });
  }

  /**
   * The lifelines, arrows and dots of the rows from `first` up to `end`.
   * @param {number} first @param {number} end @param {number} current frame
   */
  drawing(first, end, current) {
    const { run } = this;
    const [width, height] = [this.textLeft, this.tops[end] - this.tops[first]];
    const crosses = (/** @type {Arrow} */ { from, to }) => run.rowAt(from) < end && run.rowAt(to ?? from) >= first;
    const arrows = run.trace.arrows.filter(crosses).slice(-MOST_ARROWS_AT_ONCE);
    const ends = arrows.flatMap(({ from, to }) => (to ? [from, to] : [from]));
    const made = draw("svg", { class: "drawing", "aria-hidden": "true", width, height, viewBox: `0 ${this.tops[first]} ${width} ${height}` });
    const dots = [];
    for (let row = Math.max(0, first - 1); row < Math.min(end, run.firstRows[run.last + 1]); row++) {
      const { frame, actions } = run.rows[row];
      made.append(...run.processes(frame).map(({ lane }) => this.lifeline(row, lane)));
      const movers = [...actions, ...ends.filter((point) => run.rowAt(point) === row)];
      const r = Math.min(frame === current ? 7 : 5, this.laneWidth / 2);
      for (const lane of new Set(movers.map((mover) => mover.lane))) {
        dots.push(draw("circle", { cx: this.x(lane), cy: this.y(row), r, style: `fill: ${colour(lane)}` }));
      }
    }
    made.append(...arrows.map((arrow) => this.arrow(arrow, first, current)), ...dots);
    return made;
  }

  /**
   * From this row to the next.
   * @param {number} row @param {number} lane
   */
  lifeline(row, lane) {
    const [x, y2] = [this.x(lane), row + 1 < this.run.rows.length ? this.y(row + 1) : this.tops[row + 1]];
    return draw("line", { class: "lifeline", x1: x, x2: x, y1: this.y(row), y2, style: `stroke: ${colour(lane)}` });
  }

  /**
   * A message that nobody receives is a dashed stub. One that is long on its way first runs level, under its label,
   * so that the label belongs to no other.
   * @param {Arrow} arrow @param {number} first row that is drawn @param {number} current frame
   */
  arrow({ from, to, label }, first, current) {
    const { run } = this;
    const [x1, y1] = [this.x(from.lane), this.y(run.rowAt(from))];
    const inwards = 2 * from.lane < run.trace.lanes.length ? 1 : -1;
    const side = Math.sign((to ?? from).lane - from.lane) || inwards;
    const elbow = x1 + side * this.laneWidth * (to?.lane === from.lane ? 0.4 : 0.5);
    const [x2, y2] = to ? [this.x(to.lane), this.y(run.rowAt(to))] : [elbow, y1];
    const room = side > 0 ? this.textLeft - x1 : x1 - this.gutter;
    const lines = fitLabel(label, Math.max(3, Math.floor((room - PADDING) / LABEL_PITCH)));
    const isBent = to && y1 !== y2 && (to.lane === from.lane || lines.length > 1 || run.rowAt(to) > run.rowAt(from) + 1);
    const bend = isBent ? elbow : x1;
    const degrees = (Math.atan2(y2 - y1, x2 - bend) * 180) / Math.PI;
    const spans = lines.map((line, index) => draw("tspan", { x: x1 + side * PADDING, y: y1 - 5 + 17 * index }, line));
    const isCurrent = from.frame === current || to?.frame === current;
    return draw(
      "g",
      { class: isCurrent ? "message now" : "message" },
      draw("path", { class: to ? "arrow" : "arrow unreceived", d: `M${x1} ${y1}H${bend}L${x2} ${y2}` }),
      draw("path", { class: "head", d: "M0 0l-9 -4v8z", transform: `translate(${x2} ${y2}) rotate(${degrees}) translate(${to ? -5 : 4})` }),
      run.rowAt(from) < first ? "" : draw("text", { "text-anchor": side > 0 ? "start" : "end" }, ...spans),
    );
  }
}
