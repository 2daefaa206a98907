// The address bar, which always holds a link to what is shown, and the history behind it.

import { type Link, writeLink } from "./link";

/** Browsers limit how often the address may change. */
const PAUSE_MILLISECONDS = 200;

export class Address {
  #timer = 0;
  /** Packing takes a moment, in which a later write or a visit may overtake it. */
  #writes = 0;

  constructor(
    private readonly link: () => Link,
    onVisit: () => void,
  ) {
    addEventListener("popstate", () => {
      this.#cancel();
      onVisit();
    });
  }

  /** The draft that this entry of the history shows. It is no part of the link. */
  get draft(): unknown {
    return history.state;
  }

  set draft(id: string | undefined) {
    if (this.draft !== (id ?? null)) history.replaceState(id ?? null, "");
  }

  updateSoon(): void {
    this.#cancel();
    this.#timer = window.setTimeout(() => this.update(), PAUSE_MILLISECONDS);
  }

  async update(): Promise<void> {
    const write = this.#cancel();
    const hash = await writeLink(this.link());
    if (write === this.#writes) history.replaceState(history.state, "", hash);
  }

  /** Starts a new entry, so that Back returns to what is shown now. */
  async leave(): Promise<void> {
    await this.update();
    history.pushState(null, "");
  }

  #cancel(): number {
    clearTimeout(this.#timer);
    return ++this.#writes;
  }
}
