// The trace as it is printed: every step, then the values and the whole source.

import { Chart } from "./chart.js";
import { report } from "./data.js";
import { make } from "./dom.js";
import { Sheet } from "./listing.js";
import { explanation, variables } from "./panels.js";

/** @import {Run} from "./run.js" */

const PAPER = { narrowestLane: 0, mostLines: { statement: 999, effects: 999 } };
/** Pixels, which fit both A4 and Letter. */
const PAPER_WIDTH = 690;
const MOST_PRINTED_FRAMES = 1000;

/** @param {Run} run @param {number} frame */
export function printable(run, frame) {
  const { frames } = run.trace;
  const first = Math.max(0, Math.min(frame - MOST_PRINTED_FRAMES / 2, run.last - MOST_PRINTED_FRAMES));
  const last = Math.min(run.last, first + MOST_PRINTED_FRAMES);
  const part = `Steps ${frames[first].step} to ${frames[last].step} of ${frames[run.last].step}. To print others, go to one of them first.`;
  const sources = report.files.flatMap(({ name }, file) => {
    const sheet = new Sheet(file);
    sheet.mark(run, frame);
    return [make("h3", "", name), sheet.element];
  });
  return [
    ...explanation(run.trace),
    last - first < run.last ? make("p", "remark", part) : "",
    table(run, run.firstRows[first], last === run.last ? run.rows.length : run.firstRows[last + 1], frame),
    make("h3", "", `Values after step ${frames[frame].step}`),
    make("div", "variables", ...variables(run, frame)),
    ...sources,
  ];
}

/**
 * Each row has its own slice of the drawing, so that a page may end after any. A table repeats its head on each page.
 * @param {Run} run @param {number} first row @param {number} end @param {number} current frame
 */
function table(run, first, end, current) {
  const chart = new Chart(run, PAPER_WIDTH, PAPER);
  const body = make("tbody", "");
  for (let index = first; index < end; index++) {
    const row = chart.row(index, current);
    row.append(chart.drawing(index, index + 1, current));
    body.append(tableRow(row));
  }
  return chart.measure(make("table", "", make("thead", "", tableRow(chart.heads())), body));
}

/** @param {HTMLElement} content */
function tableRow(content) {
  return make("tr", "", make("td", "", content));
}
