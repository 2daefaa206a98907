// The lecture specs, each with the options that its lecture starts from.

import bankLoans from "../../../specs/bank_loans.pml";
import bankTransfer from "../../../specs/bank_transfer.pml";
import exclusive from "../../../specs/exclusive.rml";
import lock0 from "../../../specs/lock0.pml";
import lock1 from "../../../specs/lock1.pml";
import lock2 from "../../../specs/lock2.pml";
import lock2Idle from "../../../specs/lock2_idle.pml";
import lock3 from "../../../specs/lock3.pml";
import lock3Stale from "../../../specs/lock3_stale.pml";
import philosophers from "../../../specs/philosophers.pml";
import resourcePool from "../../../specs/resource_pool.pml";
import stopAndWait from "../../../specs/stop_and_wait.pml";
import { DEFAULTS, type Options, type Project } from "./project";

function project(texts: Record<string, string>, options: Partial<Options> = {}): Project {
  return { ...DEFAULTS, ...options, files: Object.entries(texts).map(([name, text]) => ({ name, text })) };
}

export const BLANK = project({ "model.pml": "active proctype main() {\n    skip\n}\n" });

export const EXAMPLES: [title: string, Project][] = [
  ["Lock 0: test, then set", project({ "lock0.pml": lock0 })],
  ["Lock 1: set, then test", project({ "lock1.pml": lock1 })],
  ["Lock 2: take turns", project({ "lock2.pml": lock2 })],
  ["Lock 2, with idling", project({ "lock2_idle.pml": lock2Idle }, { fairness: "weak" })],
  ["Peterson's lock", project({ "lock3.pml": lock3 }, { fairness: "weak" })],
  ["Peterson's lock: who is waiting?", project({ "lock3_stale.pml": lock3Stale }, { fairness: "weak" })],
  ["Dining philosophers", project({ "philosophers.pml": philosophers }, { macros: "N=3 ORDERED=0" })],
  ["Bank transfers", project({ "bank_transfer.pml": bankTransfer }, { macros: "ORDERED=0" })],
  ["Bank loans", project({ "bank_loans.pml": bankLoans }, { macros: "CAP=6" })],
  ["Stop and wait", project({ "stop_and_wait.pml": stopAndWait }, { macros: "NUMBERED=0" })],
  [
    "A resource pool, with a monitor",
    project({ "resource_pool.pml": resourcePool, "exclusive.rml": exclusive }, { check: "monitor", subject: "exclusive.rml" }),
  ],
];
