// Elements. Text only ever becomes text nodes, since a link can hold anything.

export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function button(className: string, action: () => void, ...children: (Node | string)[]): HTMLButtonElement {
  const made = make("button", className, ...children);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

export function onClick(id: string, action: () => unknown): void {
  byId(id, HTMLButtonElement).addEventListener("click", () => action());
}

/** `text` has Promela between pairs of backticks. */
export function prose(text: string): (Node | string)[] {
  return text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? make("code", "", piece) : piece));
}

/** A line above the editor, about the page and not about the model. With no text, it goes away. */
export function notify(text = ""): void {
  byId("notice", HTMLElement).textContent = text;
}
