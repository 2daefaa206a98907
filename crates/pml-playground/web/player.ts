// Play mode's panel: each process with its moves, or with why it has none.

import { button, byId, make, onClick, prose } from "./dom";
import type { Note, Party, Position } from "./protocol";
import type { Step } from "./report";

function paragraphs(notes: Note[]): HTMLElement[] {
  return notes.map(({ depth, text }) => {
    const paragraph = make("p", "", ...prose(text));
    paragraph.style.setProperty("--depth", String(depth));
    return paragraph;
  });
}

function describe({ place, statement, process }: Party, index: number): (Node | string)[] {
  return [make("small", "", index === 0 ? place : ` with ${process}, ${place}`), " ", make("code", "", statement)];
}

export class Player {
  #panel = byId("player", HTMLElement);
  #moves: number[] = [];
  #offers = 0;
  /** By the name of the process. */
  #colours = new Map<string, string>();

  /** `play` is asked for the run with other moves. */
  constructor(private readonly play: (moves: number[]) => void) {
    onClick("undo", () => play(this.#moves.slice(0, -1)));
    onClick("restart", () => play([]));
    onClick("random", () => this.#take(Math.floor(Math.random() * this.#offers)));
  }

  show(moves: number[], position: Position): void {
    const { steps, offers, conclusion } = position;
    [this.#moves, this.#offers] = [moves, offers.length];
    const list = byId("moves", HTMLElement);
    const hadFocus = this.#panel.contains(document.activeElement);
    const focused = document.activeElement?.closest<HTMLElement>(".process")?.dataset.pid;
    this.#panel.hidden = false;
    byId("played", HTMLElement).textContent = conclusion?.headline ?? `Choose ${steps === 0 ? "the first" : "the next"} move`;
    byId("played", HTMLElement).className = conclusion ? (conclusion.is_violation ? "violated" : "holds") : "";
    byId("undo", HTMLButtonElement).disabled = byId("restart", HTMLButtonElement).disabled = moves.length === 0;
    byId("random", HTMLButtonElement).disabled = offers.length === 0;
    list.replaceChildren(...(conclusion ? [make("div", "conclusion", ...paragraphs(conclusion.notes))] : this.#rows(position)));
    this.paint();
    // With a keyboard, Enter then moves the same process again.
    if (hadFocus && !this.#panel.querySelector(":focus:enabled")) {
      const next = list.querySelector(`[data-pid="${focused}"] button`) ?? list.querySelector("button") ?? byId("undo", HTMLElement);
      if (next instanceof HTMLElement) next.focus({ preventScroll: true });
    }
  }

  /** Gives the processes the colours of their lanes. */
  paint(processes: Step["processes"] = []): void {
    for (const { name, colour } of processes) this.#colours.set(name, colour);
    for (const name of this.#panel.querySelectorAll<HTMLElement>(".process > b")) {
      name.style.setProperty("--colour", this.#colours.get(name.textContent) ?? "");
    }
  }

  hide(): void {
    this.#panel.hidden = true;
  }

  #take(offer: number): void {
    this.play([...this.#moves, offer]);
  }

  /** In the order of the pids, so that a process keeps its place. */
  #rows({ offers, blocked }: Position): HTMLElement[] {
    const contents = new Map<number, HTMLElement>();
    const rows: HTMLElement[] = [];
    const contentOf = ({ pid, process }: Pick<Party, "pid" | "process">, className: string) => {
      const content = contents.get(pid) ?? make("div", className);
      contents.set(pid, content);
      rows[pid] ??= make("div", "process", make("b", "", process), content);
      rows[pid].dataset.pid = String(pid);
      return content;
    };
    for (const [index, { parties }] of offers.entries()) {
      for (const party of parties) {
        const ordered = [party, ...parties.filter((other) => other !== party)];
        contentOf(party, "offers").append(button("", () => this.#take(index), ...ordered.flatMap(describe)));
      }
    }
    for (const each of blocked) {
      // The row has the name already.
      const name = `${each.process} `;
      const notes = each.notes.map(({ depth, text }) => ({ depth, text: text.startsWith(name) ? text.slice(name.length) : text }));
      contentOf(each, "blocked").append(...paragraphs(notes));
    }
    return rows.flat();
  }
}
