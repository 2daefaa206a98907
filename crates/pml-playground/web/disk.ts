// Files on the user's own computer.

import { make } from "./dom";
import type { Tab } from "./project";

/** With a model first, since the other files are only there for its sake. */
export async function readFiles(files: File[]): Promise<Tab[]> {
  const tabs = await Promise.all(files.map(async (file) => ({ name: file.name, text: decode(await file.arrayBuffer()) })));
  const rank = ({ name }: Tab) =>
    Number(!/\.(pml|prom|promela)$/i.test(name)) + Number(tabs.some((it) => it.text.includes(`"${name}"`)));
  return tabs.toSorted((one, other) => rank(one) - rank(other));
}

/** UTF-8, or UTF-16 with a byte-order mark, as the command line reads them. */
function decode(bytes: ArrayBuffer): string {
  const [first, second] = new Uint8Array(bytes);
  const encoding = first === 0xff && second === 0xfe ? "utf-16le" : first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}

export function saveFile({ name, text }: Tab): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(make("a", ""), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
