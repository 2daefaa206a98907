// The pane beside the editor, and the work that fills it.

import { Checker, Failure } from "./checker";
import { byId } from "./dom";
import type { View } from "./link";
import { Player } from "./player";
import { isSame, type Project } from "./project";
import type { Progress } from "./protocol";
import { ReportFrame, type Step } from "./report";
import { status } from "./status";

/** As in style.css. On a narrow screen the editor is out of sight, so the result brings its own source. */
const NARROW = matchMedia("(width < 900px)");

/** A sixteenth of the device's memory: an array that grows is briefly there twice, and there are other tabs. */
function megabytes(): number {
  const gigabytes = (navigator as { deviceMemory?: number }).deviceMemory ?? 4;
  return Math.min(512, Math.ceil(gigabytes * 64));
}

interface Shown {
  project: Project;
  view: View;
  page?: string;
}

export class Result {
  #checker = new Checker();
  #frame = new ReportFrame((step) => this.#reach(step));
  #player = new Player((moves) => this.#shown && !this.#checker.isBusy && this.run(this.#shown.project, { run: "play", moves }));
  #shown: Shown | undefined;
  #step: Step | undefined;
  #isStale = false;

  /** `onChange` hears of each change to `view` or `step`. */
  constructor(private readonly onChange: () => void) {
    NARROW.addEventListener("change", () => this.#draw());
  }

  get view(): View | undefined {
    return this.#isStale ? undefined : this.#shown?.view;
  }

  get step(): Step | undefined {
    return this.#isStale ? undefined : this.#step;
  }

  /** A result is only true of the project that it came from. */
  compareWith(project: Project): void {
    this.#isStale = this.#shown !== undefined && !isSame(project, this.#shown.project);
    byId("stale", HTMLElement).hidden = !this.#isStale;
    byId("player", HTMLElement).inert = this.#isStale;
  }

  stop(): void {
    this.#checker.stop();
  }

  clear(): void {
    if (this.#checker.isBusy) this.stop();
    this.#shown = this.#step = undefined;
    this.#frame.clear();
    this.#player.hide();
    status.clear();
    byId("welcome", HTMLElement).hidden = false;
    byId("stop", HTMLButtonElement).disabled = true;
  }

  async run(project: Project, view: View): Promise<void> {
    const isNextMove = view.run === "play" && this.view?.run === "play" && !this.#checker.isBusy;
    if (!isNextMove) {
      this.clear();
      status.working(view.run === "check" ? "Checking" : "Starting");
    }
    const shown: Shown = (this.#shown = { project, view });
    byId("welcome", HTMLElement).hidden = true;
    byId("stop", HTMLButtonElement).disabled = false;
    this.compareWith(project);
    this.onChange();

    const began = performance.now();
    let last: Progress | undefined;
    try {
      if (view.run === "check") {
        const onProgress = (progress: Progress) => status.progress((last = progress), performance.now() - began);
        const report = await this.#checker.ask(project, "check", { megabytes: megabytes() }, onProgress);
        // A WebAssembly memory never shrinks.
        if (last) this.stop();
        status.verdicts(report);
        shown.page = report.page;
      } else {
        const position = await this.#checker.ask(project, "play", { moves: view.moves });
        status.clear();
        this.#player.show(view.moves, position);
        shown.page = position.page;
      }
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      if (shown !== this.#shown) return;
      status.failure(failure);
      shown.page = last?.[failure.reason === "memory" ? "memory" : "stopped"].page;
    }
    byId("stop", HTMLButtonElement).disabled = true;
    this.#draw();
  }

  #draw(): void {
    if (!this.#shown?.page) return;
    const { page, view } = this.#shown;
    const hidden = ["title", ...(NARROW.matches ? [] : ["source"]), ...(view.run === "play" ? ["verdicts", "why"] : [])];
    const start = view.run === "check" && view.trace !== undefined ? { check: view.trace, step: view.step } : undefined;
    this.#frame.show(page, hidden, start);
  }

  #reach(step: Step): void {
    this.#step = step;
    this.#player.paint(step.processes);
    if (this.#shown?.view.run === "check") this.#shown.view = { run: "check", trace: step.check, step: step.step };
    this.onChange();
  }
}
