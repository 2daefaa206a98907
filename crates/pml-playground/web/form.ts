// The options above the editor.

import { byId } from "./dom";
import { CHECKS, FAIRNESS, type Options, type Project } from "./project";

/** The checks whose subject is typed, each with a hint. */
const TYPED: Partial<Record<Options["check"], string>> = { ltl: "[] (p -> <> q)", invariant: "x <= 3", reach: "x == 3" };

const choice = byId("choice", HTMLSelectElement);
const subject = byId("subject", HTMLInputElement);
const fairness = byId("fairness", HTMLSelectElement);
const macros = byId("macros", HTMLInputElement);
const deadlocks = byId("deadlocks", HTMLInputElement);

/** Such as `safety`, or `claim:NAME` for a check that names its subject. */
function key(options: Pick<Options, "check" | "subject">): string {
  return options.check === "claim" || options.check === "monitor" ? `${options.check}:${options.subject}` : options.check;
}

function read(): Options {
  const [word, ...name] = choice.value.split(":");
  const check = CHECKS.find((each) => each === word) ?? "all";
  return {
    check,
    subject: check in TYPED ? subject.value : name.join(":"),
    fairness: FAIRNESS.find((each) => each === fairness.value) ?? "none",
    macros: macros.value,
    deadlocks: deadlocks.checked,
  };
}

function showSubject(check: Options["check"]): void {
  subject.hidden = !(check in TYPED);
  subject.placeholder = TYPED[check] ?? "";
}

export const form = {
  show(project: Project): void {
    form.offer(project, []);
    subject.value = project.check in TYPED ? project.subject : "";
    fairness.value = project.fairness;
    macros.value = project.macros;
    deadlocks.checked = project.deadlocks;
    showSubject(project.check);
  },

  /** The chosen claim stays on offer while an error in the text hides it. */
  offer(project: Project, claims: string[]): void {
    const monitors = project.files.filter(({ name }) => name.endsWith(".rml"));
    const named = new Map([
      ...claims.map((name) => [key({ check: "claim", subject: name }), name] as const),
      ...monitors.map(({ name }) => [key({ check: "monitor", subject: name }), name] as const),
    ]);
    if (key(project) !== project.check) named.set(key(project), project.subject);
    const group = byId("named", HTMLOptGroupElement);
    group.replaceChildren(...Array.from(named, ([value, name]) => new Option(name, value)));
    group.hidden = named.size === 0;
    choice.value = key(project);
  },

  onChange(change: (options: Options) => void): void {
    byId("options", HTMLFormElement).addEventListener("input", () => {
      const options = read();
      showSubject(options.check);
      change(options);
    });
  },
};
