// A link holds everything after its `#`, which a browser sends to no server.

import { DEFAULTS, type Options, type Project, readProject } from "./project";

/** What is shown beside the editor. */
export type View = { run: "check"; trace?: string; step?: number } | { run: "play"; moves: number[] };

export interface Link {
  project: Project;
  view?: View;
}

/** A short link could unpack to more than a tab can hold. */
const MOST_BYTES = 8 << 20;
const TEXT_OPTIONS = ["check", "subject", "fairness", "macros"] as const satisfies (keyof Options)[];

export async function writeLink({ project, view }: Link): Promise<string> {
  const fields = new URLSearchParams();
  for (const name of TEXT_OPTIONS) if (project[name] !== DEFAULTS[name]) fields.set(name, project[name]);
  if (!project.deadlocks) fields.set("deadlocks", "false");
  for (const [name, value] of Object.entries(view ?? {})) fields.set(name, Array.isArray(value) ? value.join(".") : String(value));
  // Last, so that a link that was cut short is found to be damaged and loses no option unnoticed.
  fields.set("files", await pack(JSON.stringify(project.files)));
  return `#${fields}`;
}

/** Throws if it is damaged. */
export async function readLink(hash: string): Promise<Link> {
  const { files, deadlocks, run, trace, step, moves, ...options } = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  if (!files) throw new Error("it has no model");
  const project = readProject({ ...options, deadlocks: deadlocks !== "false", files: JSON.parse(await unpack(files)) });
  if (run === "play") return { project, view: { run, moves: moves ? moves.split(".").map(count) : [] } };
  if (run === "check") return { project, view: trace && step ? { run, trace, step: count(step) } : { run } };
  return { project };
}

function count(digits: string): number {
  if (!/^\d{1,9}$/.test(digits)) throw new Error(`"${digits}" is not the number of a step or a move`);
  return Number(digits);
}

async function pack(text: string): Promise<string> {
  const packed = await new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

async function unpack(field: string): Promise<string> {
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, out) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new Error("too large");
      out.enqueue(chunk);
    },
  });
  try {
    const packed = Uint8Array.from(atob(field.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
    return await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded)).text();
  } catch {
    throw new Error(size > MOST_BYTES ? "its model is too large" : "its model is damaged, or was cut short");
  }
}
