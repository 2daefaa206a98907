// The list of drafts and examples.

import { byId, make } from "./dom";
import { Draft } from "./drafts";
import { BLANK, EXAMPLES } from "./examples";
import type { Project } from "./project";

const select = byId("menu", HTMLSelectElement);

function group(label: string, options: HTMLOptionElement[]): HTMLOptGroupElement[] {
  return options.length > 0 ? [Object.assign(make("optgroup", "", ...options), { label })] : [];
}

/** Its first line is only a prompt, so that choosing an example again starts it afresh. */
function fill(): void {
  const drafts = Draft.all().map(({ id, project, saved }) => {
    const time = saved.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    return new Option(`${project.files[0].name}, ${time}`, id);
  });
  select.replaceChildren(
    Object.assign(new Option("Examples, drafts", "", true, true), { hidden: true }),
    new Option("A new model", "new"),
    ...group("Your drafts", drafts),
    ...group("Examples", EXAMPLES.map(([title, { files }]) => new Option(title, files[0].name))),
  );
}

export const menu = {
  refresh: fill,

  onChoice(open: (project: Project, draft?: Draft) => void): void {
    addEventListener("storage", fill);
    select.addEventListener("change", () => {
      const draft = Draft.find(select.value);
      const example = EXAMPLES.find(([, { files }]) => files[0].name === select.value);
      open(draft?.project ?? example?.[1] ?? BLANK, draft);
    });
  },
};
