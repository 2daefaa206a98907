// The explanation, the step and the values, for the screen and for paper.

import { placeText } from "./data.js";
import { make, processName, prose, styled } from "./dom.js";

/** @import {Action, Group, Place, Trace} from "./data.js" */
/** @import {Run} from "./run.js" */

/** @param {Trace} trace */
export function explanation({ check, headline, question, notes, isWitness }) {
  return [
    make("h2", isWitness ? "holds" : "", `${check}: ${headline}`),
    question === null ? "" : make("code", "question", question),
    ...notes.map(({ depth, text }) => styled(make("p", "note", ...prose(text)), { "--depth": depth })),
  ];
}

/**
 * What the actions did, in short phrases.
 * @param {Action[]} actions @param {string[]} remarks @returns {{kind: string, text: string}[]}
 */
export function phrases(actions, remarks) {
  const printed = actions.filter((action) => action.printed);
  return [
    ...actions.flatMap((action) => action.problems).map((text) => ({ kind: "problem", text })),
    ...remarks.map((text) => ({ kind: "remark", text })),
    ...actions.flatMap((action) => action.outcomes).map((text) => ({ kind: "", text })),
    ...printed.map((action) => ({ kind: "", text: `prints "${action.printed.trimEnd()}"` })),
  ];
}

/** @param {Action[]} actions @param {string[]} remarks */
export function effects(actions, remarks) {
  const each = phrases(actions, remarks).map(({ kind, text }) => make("span", kind, ...(kind === "remark" ? prose(text) : [text])));
  return make("span", "effects", ...each);
}

/** @param {Trace} trace @param {number} frame */
export function stepInFull({ frames, lanes }, frame) {
  const { actions, remarks } = frames[frame];
  return [
    ...actions.map((action) => {
      const name = processName("", lanes[action.lane], action.lane);
      return make("p", "", name, ` ${placeText(action.place)}: `, make("code", "", action.statement), " ", effects([action], []));
    }),
    ...remarks.map((text) => make("p", "remark", ...prose(text))),
    frame === 0 ? "The start. Step with the arrow keys, or click a row." : "",
  ];
}

/**
 * A heading and a list for each group of variables, and for each process.
 * @param {Run} run @param {number} frame @param {(place: Place) => void} [showPlace]
 */
export function variables(run, frame, showPlace) {
  /** @type {Map<Group, HTMLElement[]>} */
  const groups = new Map();
  for (const [slot, { group, name }] of run.trace.slots.entries()) {
    const { frame: since, value } = run.values.at(slot, frame);
    if (value === null) continue;
    const list = groups.get(group) ?? [];
    list.push(make("code", since === frame && frame > 0 ? "changed" : "", `${name} ${group === "Propositions" ? "is" : "="} ${value}`));
    groups.set(group, list);
  }
  const shared = [...groups].flatMap(([group, list]) => (typeof group === "string" ? [make("b", "", group), make("div", "", ...list)] : []));
  const own = run.processes(frame).flatMap(({ name, lane, place }) => {
    const button = make("button", "place", `at ${placeText(place)}`);
    button.addEventListener("click", () => showPlace?.(place));
    return [processName("", name, lane), make("div", "", button, ...(groups.get(lane) ?? []))];
  });
  return [...shared, ...own];
}
