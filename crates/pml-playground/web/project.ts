// What is checked: some files and the options. `src/project.rs` reads this shape.

export interface Tab {
  name: string;
  text: string;
}

export const CHECKS = ["all", "safety", "accept", "progress", "claim", "ltl", "invariant", "reach", "monitor"] as const;
export const FAIRNESS = ["none", "weak", "strong", "statements"] as const;

export interface Options {
  check: (typeof CHECKS)[number];
  /** The name, formula, expression or file that `check` is about. */
  subject: string;
  fairness: (typeof FAIRNESS)[number];
  macros: string;
  deadlocks: boolean;
}

export interface Project extends Options {
  /** The first is the model. */
  files: Tab[];
}

export const DEFAULTS: Options = { check: "all", subject: "", fairness: "none", macros: "", deadlocks: true };

/** From a link or from storage, which may hold anything. A wrong option is refused, since it would change the verdict. */
export function readProject(found: Record<string, unknown>): Project {
  const { files, check, subject, fairness, macros, deadlocks }: Record<string, unknown> = { ...DEFAULTS, ...found };
  if (typeof deadlocks !== "boolean") throw new Error("`deadlocks` is neither true nor false");
  const tabs = (Array.isArray(files) ? files : []).map((file) => ({
    name: tabName(text(file?.name)),
    text: text(file?.text).replace(/\r\n?/g, "\n"),
  }));
  if (tabs.length === 0) throw new Error("it has no model");
  if (new Set(tabs.map((tab) => tab.name)).size < tabs.length) throw new Error("two files have one name");
  return {
    files: tabs,
    check: oneOf(CHECKS, check),
    subject: text(subject),
    fairness: oneOf(FAIRNESS, fairness),
    macros: text(macros),
    deadlocks,
  };
}

/** There are no folders, so only the last part of a path counts. */
export function tabName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function isSame(one: Project, other: Project): boolean {
  return JSON.stringify(readProject({ ...one })) === JSON.stringify(readProject({ ...other }));
}

function text(value: unknown): string {
  if (typeof value !== "string") throw new Error("a text is missing");
  return value;
}

function oneOf<T>(words: readonly T[], value: unknown): T {
  const word = words.find((each) => each === value);
  if (word === undefined) throw new Error(`"${String(value)}" is none of ${words.join(", ")}`);
  return word;
}
