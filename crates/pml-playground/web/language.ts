// Hover and completion, from the checker's own front end.

import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { EditorState, type Extension } from "@codemirror/state";
import { type EditorView, hoverTooltip } from "@codemirror/view";
import type { Checker } from "./checker";
import { make, prose } from "./dom";
import { offset, point } from "./marks";
import type { Project } from "./project";

/** A question that fails only leaves the help out: Check says what is wrong. */
export function language(checker: Checker, project: () => Project, file: string): Extension {
  async function complete(context: CompletionContext) {
    const word = context.matchBefore(/[A-Za-z_]\w*/);
    if (!context.explicit && (word?.text.length ?? 0) < 3) return null;
    const at = point(context.state.doc, context.pos);
    const found = await checker.ask(project(), "complete", { file, at }).catch(() => []);
    const options = found.map(({ name, signature }) => ({ label: name, detail: signature ?? undefined }));
    return { from: word?.from ?? context.pos, options, validFor: /^\w*$/ };
  }

  async function hover({ state: { doc } }: EditorView, position: number) {
    const found = await checker.ask(project(), "hover", { file, at: point(doc, position) }).catch(() => null);
    if (!found) return null;
    const dom = make("div", "hover", make("pre", "", found.code.join("\n")), ...found.remarks.map((it) => make("p", "", ...prose(it))));
    return { pos: offset(doc, found.range[0]), end: offset(doc, found.range[1]), above: true, create: () => ({ dom }) };
  }

  return [
    // Nothing is selected at first, so Enter still ends the line after `fi` or `skip`.
    autocompletion({ override: [complete], icons: false, selectOnOpen: false }),
    hoverTooltip(hover, { hideOnChange: true }),
    EditorState.languageData.of(() => [{ commentTokens: { line: "//", block: { open: "/*", close: "*/" } } }]),
  ];
}
