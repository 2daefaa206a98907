// Opens the pages that the built binary writes. Run the tests with .ci/browser-test.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const { PML_CHECK, CHROMIUM } = process.env;
assert.ok(PML_CHECK && CHROMIUM, "set PML_CHECK and CHROMIUM to the two programs");
const binary = PML_CHECK;
const folder = mkdtempSync(join(tmpdir(), "pml-check-page-"));
const browser = await chromium.launch({ executablePath: CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @param {string} name */
export function spec(name) {
  return readFileSync(new URL(`../../specs/${name}`, import.meta.url), "utf8");
}

/**
 * Verifies a model and gives its page to `use`. The page must raise no error and load nothing else.
 * @param {{model: string, name?: string, options?: string[], status?: number, width?: number, height?: number, files?: Record<string, string>}} setup
 * @param {(page: Page) => Promise<void>} use
 */
export async function withPage({ model, name = "model.pml", options = [], status = 1, width = 1280, height = 800, files = {} }, use) {
  for (const [file, text] of Object.entries({ ...files, [name]: model })) writeFileSync(join(folder, file), text);
  const run = spawnSync(binary, [name, "--no-trail", "--html", "page.html", ...options], { cwd: folder, encoding: "utf8" });
  assert.equal(run.status, status, run.stdout + run.stderr);
  const url = pathToFileURL(join(folder, "page.html")).href;
  const page = await browser.newPage({ viewport: { width, height }, offline: true });
  /** @type {string[]} */
  const surprises = [];
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("console", (message) => surprises.push(message.text()));
  page.on("request", (request) => request.url().split("#")[0] === url || surprises.push(request.url()));
  await page.goto(url);
  await use(page);
  assert.deepEqual(surprises, []);
  await page.close();
}

/** @param {Page} page @param {string} selector */
export function texts(page, selector) {
  return page.locator(selector).allTextContents();
}

/**
 * Where each match is on the screen.
 * @param {Page} page @param {string} selector
 */
export function boxes(page, selector) {
  return page.locator(selector).evaluateAll((all) =>
    all.map((each) => {
      const { left, right, top, bottom } = each.getBoundingClientRect();
      return { left, right, top, bottom };
    }),
  );
}

/**
 * Whether there are matches, and each is in the window and clipped by nothing.
 * @param {Page} page @param {string} selector
 */
export function areInSight(page, selector) {
  return page.locator(selector).evaluateAll(async (all) => {
    /** @type {IntersectionObserverEntry[]} */
    const entries = await new Promise((resolve) => {
      const observer = new IntersectionObserver(resolve);
      for (const each of all) observer.observe(each);
      if (all.length === 0) resolve([]);
    });
    return entries.length > 0 && entries.every((entry) => entry.intersectionRatio > 0.97 && entry.boundingClientRect.width > 0);
  });
}

/** @param {number} rounds */
export function counter(rounds) {
  return `int n; init { do :: n < ${rounds} -> n++ :: else -> break od; assert(false) }`;
}

export const BLINKER = `bit x;
active proctype blink() { printf("on"); do :: x = 1 - x od }
ltl settles { <> [] (x == 0) }
ltl stays_off { [] (x == 0) }`;
