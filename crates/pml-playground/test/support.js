// A plain web host for dist/, and Chromium. Run the tests with .ci/playground-test.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { deflateSync } from "node:zlib";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

assert.ok(process.env.CHROMIUM, "set CHROMIUM to that program");

/** @param {string} path from the repository's root */
export function repository(path) {
  return fileURLToPath(new URL(`../../../${path}`, import.meta.url));
}

const folder = repository("crates/pml-playground/dist");
export const dist = new Map(readdirSync(folder).map((name) => [name, readFileSync(`${folder}/${name}`)]));

// It serves from a subfolder, compresses nothing and sets no special header.
const TYPES = new Map([[".html", "text/html"], [".js", "text/javascript"], [".css", "text/css"]]);
const server = createServer((request, response) => {
  const name = request.url?.replace("/course/", "") || "index.html";
  response.writeHead(dist.has(name) ? 200 : 404, { "content-type": TYPES.get(extname(name)) ?? "application/octet-stream" });
  response.end(dist.get(name));
});
await once(server.listen(0, "127.0.0.1"), "listening");
export const home = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/course/`;

/** @param {string[]} args */
const launch = (args = []) => chromium.launch({ executablePath: process.env.CHROMIUM, args });
const shared = await launch();
after(async () => {
  await shared.close();
  server.close();
});

/** A link, as docs/playground.md says to make one. @param {Record<string, string>} texts @param {Record<string, string>} fields */
export function link(texts, fields = {}) {
  const files = JSON.stringify(Object.entries(texts).map(([name, text]) => ({ name, text })));
  return `${home}#${new URLSearchParams({ ...fields, files: deflateSync(files).toString("base64url") })}`;
}

/**
 * Opens the playground in a new profile. It must raise no error, and ask for nothing but its own files.
 * @param {{url?: string, width?: number, flags?: string[], before?: () => void}} setup `before` runs in the page, before its script
 * @param {(page: Page) => Promise<void>} use
 */
export async function withPlayground({ url = home, width = 1366, flags, before }, use) {
  const browser = flags ? await launch(flags) : shared;
  const context = await browser.newContext({ viewport: { width, height: 760 }, permissions: ["clipboard-read", "clipboard-write"] });
  /** @type {string[]} */
  const surprises = [];
  context.on("weberror", (error) => surprises.push(error.error().message));
  context.on("console", (message) => surprises.push(message.text()));
  context.on("request", (request) => {
    const name = request.url().replace(home, "") || "index.html";
    if (!dist.has(name) || request.method() !== "GET") surprises.push(request.url());
  });
  context.setDefaultTimeout(60_000);
  if (before) await context.addInitScript(before);
  try {
    const page = await context.newPage();
    await page.goto(url);
    await page.locator(".cm-content[aria-label]").waitFor();
    await use(page);
    assert.deepEqual(surprises, []);
  } finally {
    await (flags ? browser : context).close();
  }
}
