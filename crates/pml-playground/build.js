// Builds the playground into dist/, which any web host can serve as it is.
// Usage: node build.js [--serve] [--port N] [--debug]

import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import * as esbuild from "esbuild";

const TARGET = "wasm32-unknown-unknown";
const STACK_BYTES = 16 << 20;
// Past this an allocation fails, which the page reports. With no bound, the browser would kill the tab.
const MEMORY_BYTES = 1 << 30;

/** @param {boolean} debug @returns {string} the module's path */
function compileChecker(debug) {
  const options = ["--locked", "--lib", "--crate-type=cdylib", `--target=${TARGET}`, `--profile=${debug ? "dev" : "browser"}`];
  const linking = [`-Clink-arg=-zstack-size=${STACK_BYTES}`, `-Clink-arg=--max-memory=${MEMORY_BYTES}`];
  const cargo = spawnSync("cargo", ["rustc", ...options, "--message-format=json-render-diagnostics", "--", ...linking], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  /** @type {string[]} */
  const made = (cargo.stdout ?? "").split("\n").flatMap((line) => (line && JSON.parse(line).filenames) || []);
  const module = made.find((path) => path.endsWith(".wasm"));
  if (cargo.status === 0 && module) return module;
  console.error(`The checker did not build. It needs Rust with a target for browsers: rustup target add ${TARGET}`);
  return process.exit(1);
}

/** @param {esbuild.Metafile} bundle @returns {string} the licence of each package in it */
function licences(bundle) {
  const folders = Object.keys(bundle.inputs).flatMap((path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  const each = [...new Set(folders)].map((it) => `${it.split("node_modules/").at(-1)}\n\n${readFileSync(`${it}/LICENSE`, "utf8")}`);
  return [`pml-check\n\n${readFileSync("../../LICENSE-MIT", "utf8")}`, ...each].join("\n\n");
}

const { values } = parseArgs({
  options: { serve: { type: "boolean" }, port: { type: "string", default: "8000" }, debug: { type: "boolean" } },
});
process.chdir(fileURLToPath(new URL(".", import.meta.url)));
const checker = readFileSync(compileChecker(values.debug ?? false));

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
// The page unpacks it, so the download is small even from a host that compresses nothing. A name
// that ends in .gz would lead some hosts to have the browser unpack it first.
writeFileSync("dist/checker.bin", gzipSync(checker, { level: values.debug ? 1 : 9 }));
copyFileSync("web/index.html", "dist/index.html");
const { metafile } = await esbuild.build({
  absWorkingDir: process.cwd(),
  entryPoints: ["web/main.ts", "web/worker.ts", "web/style.css"],
  outdir: "dist",
  bundle: true,
  minify: !values.debug,
  target: "es2022",
  loader: { ".pml": "text", ".rml": "text" },
  metafile: true,
});
writeFileSync("dist/licences.txt", licences(metafile));

if (values.serve) {
  const server = await esbuild.context({});
  const { port } = await server.serve({ servedir: "dist", host: "127.0.0.1", port: Number(values.port) });
  console.log(`The playground is at http://127.0.0.1:${port}/`);
}
