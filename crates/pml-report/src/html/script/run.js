// One trace, indexed: its rows, and the values and places at any frame.

/** @import {Action, Place, Point, Trace} from "./data.js" */

/**
 * A step has a row for each message that it sends or receives, and at least one. A lasso ends with a row that leads back.
 * @typedef {{frame: number, number: string, statement: string, actions: Action[], remarks: string[], classes: string[]}} Row
 * @typedef {{name: string, lane: number, place: Place}} Process
 */

/**
 * How many of the numbers below `length` come before the first that is not `isBefore`.
 * @param {number} length @param {(index: number) => boolean} isBefore
 */
export function partitionPoint(length, isBefore) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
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
    return changes[partitionPoint(changes.length, (index) => changes[index].frame <= frame) - 1] ?? { frame: 0, value: null };
  }
}

export class Run {
  /** @type {Row[]} */
  rows = [];
  /** For each frame, and for the end. @type {number[]} */
  firstRows = [];

  /** @param {Trace} trace */
  constructor(trace) {
    const { frames, cycleStart } = trace;
    this.trace = trace;
    this.last = frames.length - 1;
    const firstOfCycle = frames.findIndex((frame) => frame.step - 1 === cycleStart);
    this.firstOfCycle = firstOfCycle < 0 ? null : firstOfCycle;
    this.values = new Timeline(frames.map((frame) => frame.values));
    this.places = new Timeline(frames.map((frame) => frame.places));
    for (const frame of frames.keys()) {
      this.firstRows.push(this.rows.length);
      this.rows.push(...this.rowsOf(frame));
    }
    this.firstRows.push(this.rows.length);
    if (cycleStart !== null) {
      const statement = firstOfCycle < 0 ? "stays here for ever" : `↺ back to step ${cycleStart + 1}, for ever`;
      const frame = this.firstOfCycle ?? this.last;
      this.rows.push({ frame, number: "", statement, actions: [], remarks: [], classes: ["marker", "in-cycle"] });
    }
  }

  /** @param {number} frame @returns {Row[]} */
  rowsOf(frame) {
    const { frames, cycleStart } = this.trace;
    const { step, rows, actions, remarks } = frames[frame];
    const hidden = frame > 0 ? step - frames[frame - 1].step - 1 : 0;
    const opening = [
      ...(hidden > 0 ? [`after ${hidden} steps that are not shown`] : []),
      ...(step - 1 === cycleStart ? ["the cycle starts"] : []),
    ];
    return Array.from({ length: rows }, (_, row) => {
      const own = actions.filter((action) => action.row === row);
      return {
        frame,
        number: row === 0 ? String(step) : "",
        statement: frame === 0 ? "(start)" : own.map((action) => action.statement).join("; "),
        actions: own,
        remarks: [...(row === 0 ? opening : []), ...(row === rows - 1 ? remarks : [])],
        classes: [
          ...(cycleStart !== null && step > cycleStart ? ["in-cycle"] : []),
          ...(row === 0 && opening.length > 0 ? ["opens"] : []),
        ],
      };
    });
  }

  /** @param {Point} point */
  rowAt({ frame, row }) {
    return this.firstRows[frame] + row;
  }

  /**
   * The last frame that is no later than `step`. A long trace has none for the steps in its middle.
   * @param {number} step
   */
  frameAt(step) {
    const { frames } = this.trace;
    return Math.max(0, partitionPoint(frames.length, (index) => frames[index].step <= step) - 1);
  }

  /**
   * Those that are alive, each with the line that it goes on from.
   * @param {number} frame @returns {Process[]}
   */
  processes(frame) {
    return this.trace.lanes.flatMap((name, lane) => {
      const place = this.places.at(lane, frame).value;
      return place ? [{ name, lane, place }] : [];
    });
  }
}
