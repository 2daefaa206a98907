// The page of `--html`, in a frame that can reach nothing of ours.

import { byId, make } from "./dom";

/** Where the page has got to. */
export interface Step {
  check: string;
  step: number;
  file: string | null;
  line: number | null;
  processes: { name: string; file: string; line: number; colour: string }[];
}

export class ReportFrame {
  #holder = byId("report", HTMLElement);
  /** The latest, which may still be loading. */
  #frame: HTMLIFrameElement | undefined;

  constructor(onStep: (step: Step) => void) {
    addEventListener("message", ({ source, data }) => {
      if (source && source === this.#frame?.contentWindow && data?.type === "pml-step") onStep(data);
    });
  }

  /** The last page stays in sight until this one is drawn. `hidden` names parts of the page. */
  show(page: string, hidden: string[], start?: { check: string; step?: number }): void {
    const frame = (this.#frame = make("iframe", "loading"));
    frame.title = "The result";
    frame.sandbox.add("allow-scripts");
    frame.srcdoc = page.replace("<html", `<html data-hide="${hidden.join(" ")}"`);
    frame.addEventListener("load", () => {
      if (frame !== this.#frame) return;
      if (start) frame.contentWindow?.postMessage({ type: "pml-go", ...start }, "*");
      for (const other of this.#holder.querySelectorAll("iframe")) if (other !== frame) other.remove();
      frame.className = "";
    });
    this.#holder.append(frame);
  }

  clear(): void {
    this.#frame = undefined;
    this.#holder.replaceChildren();
  }
}
