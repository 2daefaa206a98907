// What `trace.rs` and `mod.rs` write into the page.

import { byId } from "./dom.js";

/**
 * @typedef {[file: number, line: number]} Place
 * @typedef {{lane: number, row: number, place: Place, statement: string, outcomes: string[], printed: string, problems: string[]}} Action
 * @typedef {{step: number, rows: number, actions: Action[], remarks: string[], values: [number, string | null][], places: [number, Place | null][]}} Frame
 * @typedef {{frame: number, row: number, lane: number}} Point
 * @typedef {{from: Point, to: Point | null, label: string}} Arrow
 * @typedef {"Propositions" | "Watches" | "Globals" | "Channels" | number} Group A number is a lane.
 * @typedef {{check: string, verdict: number | null, headline: string, question: string | null, isWitness: boolean,
 *   notes: {depth: number, text: string}[], cycleStart: number | null, lanes: string[],
 *   slots: {group: Group, name: string}[], frames: Frame[], arrows: Arrow[]}} Trace
 * @typedef {{name: string, verdict: string, detail: string, formula: string | null, states: string, qualifier: string, time: string, advice: string | null}} Verdict
 * @typedef {{kind: string, message: string, file: string | null, line: number | null}} Warning
 * @typedef {{title: string, verdicts: Verdict[], warnings: Warning[], files: {name: string, text: string}[], traces: Trace[]}} Results
 */

/** @type {Results} */
export const report = JSON.parse(byId("data").textContent);

/** @param {number} file */
export function baseName(file) {
  return report.files[file].name.replace(/^.*[/\\]/, "");
}

/** @param {Place} place */
export function placeText([file, line]) {
  return report.files.length > 1 ? `${baseName(file)}:${line}` : `line ${line}`;
}
