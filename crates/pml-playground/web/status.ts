// The line above the result: progress, verdicts, or why there are none.

import type { Failure } from "./checker";
import { byId, make } from "./dom";
import type { Progress, Report } from "./protocol";

const line = byId("status", HTMLElement);
const ELSEWHERE = "The command line has more room.";

function show(state: string, ...children: (Node | string)[]): void {
  line.dataset.state = state;
  line.replaceChildren(...children);
}

function why({ reason, message }: Failure): string {
  switch (reason) {
    case "stopped":
      return "stopped";
    case "memory":
      return `out of memory. ${ELSEWHERE}`;
    case "stack":
      return `the model is too deep for this browser's stack. ${ELSEWHERE}`;
    case "unavailable":
      return `the checker could not be loaded (${message})`;
    default:
      return `this is a fault in pml-check; please report it (${message})`;
  }
}

export const status = {
  clear: () => show(""),

  working: (text: string) => show("working", make("progress", ""), text),

  progress({ checks, states, bytes }: Progress, milliseconds: number): void {
    const count = states.toLocaleString("en", { notation: states < 1e12 ? "standard" : "scientific" });
    const figures = [`${count} states`, `${Math.ceil(bytes / 2 ** 20)} MB`, `${Math.round(milliseconds / 1000)} s`];
    status.working(`Checking ${checks.join(", ")}: ${figures.join(", ")}`);
  },

  /** For screen readers, which are not told of a new frame. */
  verdicts: ({ checks }: Report) => show("answered", checks.map(({ name, verdict }) => `${name} ${verdict}`).join(", ")),

  failure(failure: Failure): void {
    if (failure.reason === "refused") show("refused", make("pre", "", failure.message));
    else show("incomplete", make("b", "", "incomplete"), `: ${why(failure)}`);
  },
};
