// The title, the verdicts and the warnings.

import { report } from "./data.js";
import { byId, make, prose, styled } from "./dom.js";

/** @import {Trace, Verdict} from "./data.js" */

/** @param {(trace: Trace) => void} select */
export function showHeader(select) {
  const { title, verdicts, traces } = report;
  document.title = `${title} - pml-check`;
  byId("title").textContent = title;
  for (const [index, verdict] of verdicts.entries()) {
    const trace = traces.find((each) => each.verdict === index);
    const button = verdictButton(verdict, Boolean(trace));
    if (trace) button.addEventListener("click", () => select(trace));
    byId("verdicts").append(button);
    if (verdict.advice) byId("advice").append(make("p", "", ...prose(verdict.advice)));
  }
  showWarnings();
}

/** @param {Trace} trace */
export function markVerdict(trace) {
  const list = byId("verdicts");
  for (const [index, button] of list.querySelectorAll("button").entries()) {
    button.ariaPressed = String(index === trace.verdict);
    if (index === trace.verdict) list.scrollTo(button.offsetLeft - list.clientWidth / 8, button.offsetTop);
  }
}

/** @param {Verdict} result @param {boolean} hasTrace */
function verdictButton({ name, verdict, detail, formula, states, qualifier, time }, hasTrace) {
  const button = document.createElement("button");
  const small = make("small", "", detail, make("span", "effort", `${detail ? ", " : ""}${states}${qualifier}, ${time}`));
  button.append(`${name} `, make("b", "", verdict), hasTrace || !formula ? "" : make("code", "", formula), small);
  button.value = name;
  button.title = formula ?? "";
  button.disabled = !hasTrace;
  return styled(button, { "--verdict": `var(--${verdict})` });
}

function showWarnings() {
  const { warnings, verdicts } = report;
  const list = byId("warnings");
  list.append(make("summary", "", warnings.length === 1 ? "1 warning" : `${warnings.length} warnings`));
  for (const { kind, message, file, line } of warnings) {
    const place = file === null ? "" : make("small", "", `${file}:${line}`);
    list.append(make("p", "", make("b", "", kind), " ", ...prose(message), place));
  }
  list.hidden = warnings.length === 0;
  list.toggleAttribute("open", verdicts.some(({ verdict }) => verdict === "holds"));
}
