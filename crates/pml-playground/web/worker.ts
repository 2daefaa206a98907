// Runs the WebAssembly checker off the page's thread. `src/wasm.rs` is the other side.

import type { Message, Request } from "./protocol";

interface Exports {
  memory: WebAssembly.Memory;
  serve(length: number): void;
}

let checker: Exports | undefined;
let request = new Uint8Array();
let panic: string | undefined;

const reply: (message: Message) => void = postMessage.bind(self);

function bytes(start: number, length: number): Uint8Array {
  return new Uint8Array(checker!.memory.buffer, start, length);
}

const host = {
  milliseconds: () => performance.now(),
  read_request: (start: number) => bytes(start, request.length).set(request),
  write_message(start: number, length: number) {
    const message: Message | { panic: string } = JSON.parse(new TextDecoder().decode(bytes(start, length)));
    if ("panic" in message) panic = message.panic;
    else reply(message);
  },
};

function crash(error: unknown): Message {
  const detail = panic ?? String(error);
  if (/call stack|too much recursion/i.test(detail)) return { crash: "stack", detail };
  // Rust aborts, with no panic, when an allocation fails.
  const isMemory = /memory allocation|allocate|out of memory/i.test(detail) || (!panic && /unreachable/i.test(detail));
  return { crash: isMemory ? "memory" : "fault", detail };
}

/** Half of a surrogate pair is no text to Rust. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value;
}

addEventListener("message", ({ data: { module, project, question } }: MessageEvent<Request>) => {
  try {
    checker ??= new WebAssembly.Instance(module, { host }).exports as unknown as Exports;
    request = new TextEncoder().encode(JSON.stringify({ project, question }, wellFormed));
    checker.serve(request.length);
  } catch (error) {
    reply(crash(error));
  }
});
