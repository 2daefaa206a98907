// The sequence diagram on the screen. Only the rows in sight exist, so a long trace costs no more than a short one.

import { Chart } from "./chart.js";
import { byId, styled } from "./dom.js";

/** @import {Run} from "./run.js" */

const SCREEN = { narrowestLane: 14, mostLines: { statement: 2, effects: 3 } };
/** Pixels that are drawn beyond each edge. */
const OVERSCAN = 150;

export class Diagram {
  view = byId("diagram");
  frame = 0;

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.chart = this.layOut();
  }

  layOut() {
    const chart = new Chart(this.run, this.view.clientWidth, SCREEN);
    chart.measure(this.view);
    byId("lanes").replaceChildren(chart.heads());
    byId("canvas").style.height = `${chart.tops.at(-1)}px`;
    return chart;
  }

  resize() {
    this.chart = this.layOut();
    this.show(this.frame);
  }

  /**
   * Scrolls no further than it takes to show the frame, with a row on each side if there is room.
   * @param {number} frame
   */
  show(frame) {
    const { view, chart, run } = this;
    const [first, end] = [run.firstRows[frame], run.firstRows[frame + 1]];
    const height = view.clientHeight - byId("lanes").offsetHeight;
    const showRows = (/** @type {number} */ from, /** @type {number} */ to) => {
      view.scrollTop = Math.min(Math.max(view.scrollTop, chart.tops[to] - height), chart.tops[from]);
    };
    showRows(Math.max(0, first - 1), Math.min(run.rows.length, end + 1));
    showRows(first, end);
    const mover = run.trace.frames[frame].actions[0];
    if (mover) view.scrollLeft = Math.min(Math.max(view.scrollLeft, chart.x(mover.lane + 2) - view.clientWidth), chart.x(mover.lane - 2));
    this.frame = frame;
    this.render();
  }

  render() {
    const { view, chart, frame } = this;
    const [first, end] = [chart.rowAt(view.scrollTop - OVERSCAN), chart.rowAt(view.scrollTop + view.clientHeight + OVERSCAN) + 1];
    const rows = Array.from({ length: end - first }, (_, index) => chart.row(first + index, frame));
    styled(byId("rows"), { top: `${chart.tops[first]}px` }).replaceChildren(...rows, chart.drawing(first, end, frame));
  }
}
