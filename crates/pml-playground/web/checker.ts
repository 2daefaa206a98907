// The checker, as the page sees it: a worker that answers questions in turn, and can be ended.

import type { Project } from "./project";
import type { Message, Progress, Questions, Request } from "./protocol";

/** Why a question has no answer. */
export class Failure extends Error {
  constructor(
    readonly reason: "refused" | "stopped" | "memory" | "stack" | "fault" | "unavailable",
    detail = "",
  ) {
    super(detail);
  }
}

interface Waiting {
  resolve(answer: unknown): void;
  reject(failure: Failure): void;
  onProgress?(progress: Progress): void;
}

let compiled: Promise<WebAssembly.Module> | undefined;

async function download(): Promise<WebAssembly.Module> {
  try {
    const response = await fetch("checker.bin");
    if (!response.ok || !response.body) throw new Error(`checker.bin: status ${response.status}`);
    const unpacked = new Response(response.body.pipeThrough(new DecompressionStream("gzip")));
    return await WebAssembly.compile(await unpacked.arrayBuffer());
  } catch (error) {
    compiled = undefined;
    throw error;
  }
}

export class Checker {
  #worker: Worker | undefined;
  #waiting: Waiting[] = [];

  /** Rejects with a `Failure`. */
  ask<K extends keyof Questions>(
    project: Project,
    kind: K,
    given: Questions[K]["given"],
    onProgress?: (progress: Progress) => void,
  ): Promise<Questions[K]["answer"]> {
    const worker = (this.#worker ??= this.#start());
    const send: (request: Request) => void = worker.postMessage.bind(worker);
    (compiled ??= download())
      .then((module) => send({ module, project, question: { kind, ...given } }))
      .catch((error: unknown) => this.#fail(worker, new Failure("unavailable", String(error))));
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject, onProgress }));
  }

  get isBusy(): boolean {
    return this.#waiting.length > 0;
  }

  /** Ends all work, and gives its memory back. */
  stop(): void {
    if (this.#worker) this.#fail(this.#worker, new Failure("stopped"));
  }

  #start(): Worker {
    const worker = new Worker("worker.js");
    worker.addEventListener("error", () => this.#fail(worker, new Failure("unavailable", "worker.js did not start")));
    worker.addEventListener("message", ({ data }: MessageEvent<Message>) => {
      if (worker !== this.#worker) return;
      if ("progress" in data) this.#waiting[0]?.onProgress?.(data.progress);
      else if ("answer" in data) this.#waiting.shift()?.resolve(data.answer);
      else if ("refusal" in data) this.#waiting.shift()?.reject(new Failure("refused", data.refusal));
      else this.#fail(worker, new Failure(data.crash, data.detail));
    });
    return worker;
  }

  #fail(worker: Worker, failure: Failure): void {
    if (worker !== this.#worker) return;
    worker.terminate();
    this.#worker = undefined;
    for (const waiting of this.#waiting.splice(0)) waiting.reject(failure);
  }
}
