// What the page and a worker say to each other. The crate's `src` writes the same shapes.

import type { Project } from "./project";

/** Both count from 0, and the column counts UTF-16 code units. */
export type Point = [line: number, column: number];
export type Range = [start: Point, end: Point];

export interface Analysis {
  colours: [Range, className: string][];
  problems: { range: Range; severity: "error" | "warning"; message: string }[];
  /** The names of the model's ltl blocks and never claims. */
  claims: string[];
}

export interface Report {
  checks: { name: string; verdict: "holds" | "violated" | "incomplete"; states: string }[];
  /** As `--html` writes it. */
  page: string;
}

export interface Progress {
  checks: string[];
  states: number;
  bytes: number;
  /** What to show if the search ends here, for either reason. */
  stopped: Report;
  memory: Report;
}

export interface Note {
  depth: number;
  text: string;
}

/** A process's part in a move. */
export interface Party {
  pid: number;
  process: string;
  /** `line 12`, or `lock.h:12`. */
  place: string;
  statement: string;
}

/** Where a played run has got to. */
export interface Position {
  steps: number;
  /** One with two parties is a rendezvous. */
  offers: { parties: Party[] }[];
  blocked: { pid: number; process: string; notes: Note[] }[];
  conclusion: { is_violation: boolean; headline: string; notes: Note[] } | null;
  /** The run so far, as `--html` would show it. */
  page: string;
}

export interface Questions {
  analyse: { given: { file: string }; answer: Analysis };
  hover: { given: { file: string; at: Point }; answer: { range: Range; code: string[]; remarks: string[] } | null };
  complete: { given: { file: string; at: Point }; answer: { name: string; signature: string | null }[] };
  check: { given: { megabytes: number }; answer: Report };
  /** Each move is an index into the offers before it. */
  play: { given: { moves: number[] }; answer: Position };
}

export interface Request {
  module: WebAssembly.Module;
  project: Project;
  question: { kind: keyof Questions };
}

/** After a crash, the worker is of no more use. */
export type Message =
  | { progress: Progress }
  | { answer: unknown }
  | { refusal: string }
  | { crash: "memory" | "stack" | "fault"; detail: string };
