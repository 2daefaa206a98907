// What the editor draws over the text: colours, and the place that a trace has reached.

import { type Range, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import { make } from "./dom";
import { tabName } from "./project";
import type { Analysis, Point } from "./protocol";
import type { Step } from "./report";

/** Decorations that follow edits until they are replaced. */
function layer() {
  const replace = StateEffect.define<Range<Decoration>[]>();
  const field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update(marks, { effects, changes }) {
      const replacement = effects.find((effect) => effect.is(replace));
      return replacement ? Decoration.set(replacement.value, true) : marks.map(changes);
    },
    provide: (self) => EditorView.decorations.from(self),
  });
  return { replace, field };
}

const [colours, place] = [layer(), layer()];
export const marks = [colours.field, place.field];

export function offset(text: Text, [line, column]: Point): number {
  if (line >= text.lines) return text.length;
  const { from, to } = text.line(line + 1);
  return Math.min(from + column, to);
}

export function point(text: Text, at: number): Point {
  const line = text.lineAt(at);
  return [line.number - 1, at - line.from];
}

export function colour(text: Text, analysis: Analysis): StateEffect<unknown> {
  const each = analysis.colours.flatMap(([[start, end], name]) => {
    const [from, to] = [offset(text, start), offset(text, end)];
    return from < to ? [Decoration.mark({ class: name }).range(from, to)] : [];
  });
  return colours.replace.of(each);
}

class Tag extends WidgetType {
  constructor(readonly process: Step["processes"][number]) {
    super();
  }

  toDOM(): HTMLElement {
    const tag = make("span", "tag", this.process.name);
    tag.title = `${this.process.name} goes on from this line`;
    tag.style.setProperty("--colour", this.process.colour);
    return tag;
  }
}

/** Marks the line that `step` executed, and tags the line at which each process stands. */
export function markStep(text: Text, file: string, step: Step | undefined): StateEffect<unknown> {
  const lineOf = (at?: Pick<Step, "file" | "line">) =>
    at?.file && tabName(at.file) === file && at.line && at.line <= text.lines ? [text.line(at.line)] : [];
  const executed = lineOf(step).map(({ from }) => Decoration.line({ class: "executed" }).range(from));
  const tags = (step?.processes ?? []).flatMap((process) =>
    lineOf(process).map(({ to }) => Decoration.widget({ widget: new Tag(process), side: 1 }).range(to)),
  );
  return place.replace.of([...executed, ...tags]);
}
