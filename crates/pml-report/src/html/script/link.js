// The check and the step, as the address and an embedding page know them. docs/explanations.md gives the protocol.

import { report } from "./data.js";
import { colour } from "./dom.js";

/** @import {Trace} from "./data.js" */
/** @import {Run} from "./run.js" */

/** Milliseconds. Browsers refuse to change the address much more often. */
const ADDRESS_PAUSE = 350;
const isEmbedded = window.top !== window.self;

/** Checks may share a name, as a formula called `safety` does. The second is then `safety.2`. */
const linkNames = report.traces.map(({ check }, index) => {
  const earlier = report.traces.slice(0, index).filter((trace) => trace.check === check).length;
  return earlier > 0 ? `${check}.${earlier + 1}` : check;
});

/** What the address should end with, or null until the page has opened. @type {string | null} */
let fragment = null;
let isPausing = false;

function updateAddress() {
  if (isPausing || fragment === null || location.hash === fragment) return;
  history.replaceState(null, "", fragment);
  isPausing = true;
  setTimeout(() => {
    isPausing = false;
    updateAddress();
  }, ADDRESS_PAUSE);
}

/** @param {Run} run @param {number} frame */
export function announce(run, frame) {
  const { trace } = run;
  const { step, actions } = trace.frames[frame];
  const check = linkNames[report.traces.indexOf(trace)];
  const place = actions.at(-1)?.place;
  const detail = { check, step, file: place ? report.files[place[0]].name : null, line: place ? place[1] : null };
  if (place) dispatchEvent(new CustomEvent("pml-step", { detail }));
  if (isEmbedded) {
    const processes = run.processes(frame).map(({ name, lane, place: [file, line] }) => {
      return { name, file: report.files[file].name, line, colour: colour(lane) };
    });
    window.parent?.postMessage({ type: "pml-step", ...detail, processes }, "*");
    return;
  }
  // Merely opening the page leaves its address alone, so that a newer page of that name opens at its own end.
  const hasMoved = fragment !== null;
  fragment = `#${new URLSearchParams({ check, step: String(step) })}`;
  if (hasMoved) updateAddress();
}

/**
 * Goes to where the address says, now and when it changes, and to where an embedding page says.
 * @param {(trace: Trace, step: number) => void} go
 */
export function followLinks(go) {
  /** @param {unknown} check @param {unknown} step */
  const follow = (check, step) => {
    const trace = report.traces[linkNames.indexOf(String(check))];
    if (trace) go(trace, /^-?\d+$/.test(String(step)) ? Number(step) : Infinity);
    return Boolean(trace);
  };
  const followAddress = () => {
    const wanted = new URLSearchParams(location.hash.slice(1));
    if (!follow(wanted.get("check") ?? linkNames[0], wanted.get("step"))) follow(linkNames[0], null);
  };
  addEventListener("hashchange", followAddress);
  addEventListener("message", ({ source, data }) => {
    if (isEmbedded && source === window.parent && data?.type === "pml-go") follow(data.check, data.step);
  });
  followAddress();
}
