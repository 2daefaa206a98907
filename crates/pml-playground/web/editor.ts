// The editor, with a tab for each file.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { Checker, Failure } from "./checker";
import { button, byId, make, notify } from "./dom";
import { language } from "./language";
import { colour, marks, markStep, offset } from "./marks";
import { type Project, type Tab, tabName } from "./project";
import type { Step } from "./report";

const PAUSE_MILLISECONDS = 150;

interface Owner {
  project(): Project;
  onFiles(files: Tab[]): void;
  onClaims(claims: string[]): void;
}

export class Editor {
  /** Its own, so that colours do not wait for a search. */
  #checker = new Checker();
  #view = new EditorView({ parent: byId("editor", HTMLElement) });
  /** Those of the tabs that are not shown, with their undo histories. */
  #hidden = new Map<string, EditorState>();
  #file = "";
  #step: Step | undefined;
  #timer = 0;

  constructor(private readonly owner: Owner) {}

  get tab(): Tab {
    return { name: this.#file, text: this.#view.state.doc.toString() };
  }

  /** Starts afresh with the owner's project. */
  reset(): void {
    this.#hidden.clear();
    this.#step = undefined;
    this.#open(this.owner.project().files[0]);
  }

  showStep(step: Step | undefined): void {
    if (!step && !this.#step) return;
    this.#step = step;
    const focus = step?.file ? step : step?.processes[0];
    const tab = this.owner.project().files.find(({ name }) => focus?.file && name === tabName(focus.file));
    if (tab) this.#switchTo(tab);
    const { doc } = this.#view.state;
    const scroll = tab && focus?.line ? [EditorView.scrollIntoView(offset(doc, [focus.line - 1, 0]), { yMargin: 80 })] : [];
    this.#view.dispatch({ effects: [markStep(doc, this.#file, step), ...scroll] });
  }

  /** Once typing pauses. */
  analyse(delay = PAUSE_MILLISECONDS): void {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => (this.#checker.isBusy ? this.analyse() : this.#analyseNow()), delay);
  }

  async #analyseNow(): Promise<void> {
    const { doc } = this.#view.state;
    try {
      const analysis = await this.#checker.ask(this.owner.project(), "analyse", { file: this.#file });
      if (doc !== this.#view.state.doc) return;
      const problems = analysis.problems.map(({ range: [start, end], severity, message }) => ({
        from: offset(doc, start),
        to: offset(doc, end),
        severity,
        message,
      }));
      this.#view.dispatch(setDiagnostics(this.#view.state, problems), { effects: colour(doc, analysis) });
      this.owner.onClaims(analysis.claims);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (error.reason === "unavailable") notify(`The checker could not be loaded (${error.message}).`);
    }
  }

  #switchTo(tab: Tab): void {
    if (tab.name === this.#file) return;
    this.#hidden.set(this.#file, this.#view.state);
    this.#open(tab);
  }

  #open(tab: Tab): void {
    this.#file = tab.name;
    this.#view.setState(this.#hidden.get(tab.name) ?? this.#newState(tab));
    this.#view.dispatch({ effects: markStep(this.#view.state.doc, tab.name, this.#step) });
    this.#showTabs();
    this.analyse(0);
  }

  #newState({ name, text }: Tab): EditorState {
    const onUpdate = EditorView.updateListener.of(({ docChanged }) => {
      if (docChanged) this.owner.onFiles(this.owner.project().files.map((it) => (it.name === name ? this.tab : it)));
    });
    // The page takes this one for Check.
    const keys = defaultKeymap.filter(({ key }) => key !== "Mod-Enter");
    const extensions = [
      lineNumbers(),
      lintGutter(),
      history(),
      bracketMatching(),
      indentUnit.of("    "),
      keymap.of([...keys, ...historyKeymap, ...searchKeymap, ...lintKeymap, indentWithTab]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": name }),
      language(this.#checker, () => this.owner.project(), name),
      marks,
      onUpdate,
    ];
    return EditorState.create({ doc: text, extensions });
  }

  #showTabs(): void {
    const tabs = this.owner.project().files.map((tab, index) => {
      const current = () => this.owner.project().files[index];
      const name = button("", () => this.#switchTo(current()), tab.name);
      name.ariaPressed = String(tab.name === this.#file);
      const close = Object.assign(button("", () => this.#remove(tab.name), "×"), { ariaLabel: `Remove ${tab.name}` });
      return make("span", "tab", name, index > 0 ? close : "");
    });
    const add = Object.assign(button("", () => this.#add(), "+"), { title: "Add a file to include, or an .rml monitor" });
    byId("tabs", HTMLElement).replaceChildren(...tabs, add);
  }

  #add(): void {
    const name = tabName(prompt("The new file's name, such as common.h or events.rml")?.trim() ?? "");
    if (!name) return;
    const { files } = this.owner.project();
    const tab = files.find((it) => it.name === name) ?? { name, text: "" };
    if (!files.includes(tab)) this.owner.onFiles([...files, tab]);
    this.#switchTo(tab);
  }

  #remove(name: string): void {
    if (!confirm(`Remove ${name}? Its text will be lost.`)) return;
    this.owner.onFiles(this.owner.project().files.filter((it) => it.name !== name));
    if (name === this.#file) this.#open(this.owner.project().files[0]);
    else this.#showTabs();
    this.#hidden.delete(name);
  }
}
