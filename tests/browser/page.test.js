// Drives the pages that the built binary writes. Run it with .ci/browser-test.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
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
function spec(name) {
  return readFileSync(new URL(`../../specs/${name}`, import.meta.url), "utf8");
}

/**
 * Verifies a model and gives its page to `use`. The page must raise no error and load nothing else.
 * @param {{model: string, name?: string, options?: string[], status?: number, width?: number}} setup
 * @param {(page: Page) => Promise<void>} use
 */
async function withPage({ model, name = "model.pml", options = [], status = 1, width = 1280 }, use) {
  writeFileSync(join(folder, name), model);
  const run = spawnSync(binary, [name, "--no-trail", "--html", "page.html", ...options], { cwd: folder, encoding: "utf8" });
  assert.equal(run.status, status, run.stdout + run.stderr);
  const url = pathToFileURL(join(folder, "page.html")).href;
  const page = await browser.newPage({ viewport: { width, height: 800 }, offline: true });
  /** @type {string[]} */
  const surprises = [];
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("console", (message) => surprises.push(message.text()));
  page.on("request", (request) => request.url() === url || surprises.push(request.url()));
  await page.goto(url);
  await use(page);
  assert.deepEqual(surprises, []);
  await page.close();
}

/** @param {Page} page @param {string} selector */
function texts(page, selector) {
  return page.locator(selector).allTextContents();
}

test("keys and clicks move through the source and the variables together", () =>
  withPage({ model: spec("lock1.pml") }, async (page) => {
    assert.match((await texts(page, "#notes")).join(""), /circular wait/);
    assert.deepEqual(await texts(page, "#lanes span"), ["worker[0]", "worker[1]"]);
    assert.deepEqual(await texts(page, "#position, .changed"), ["step 2 of 2", "flag = [true, true]"]);

    await page.keyboard.press("Home");
    assert.deepEqual(await texts(page, "#position, .line.current, .changed"), ["step 0 of 2"]);
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await texts(page, ".changed"), ["flag = [true, false]"]);
    assert.equal(await page.getAttribute(".line.current", "data-number"), "13");
    assert.deepEqual(await texts(page, '.line[data-number="14"] .tag'), ["worker[0]"]);

    await page.click('.row[data-frame="2"]');
    assert.deepEqual(await texts(page, '.line[data-number="14"] .tag'), ["worker[0]", "worker[1]"]);
    await page.click("#back");
    assert.deepEqual(await texts(page, "#position"), ["step 1 of 2"]);
  }));

const BLINKER = `bit x;
active proctype blink() { printf("on"); do :: x = 1 - x od }
ltl settles { <> [] (x == 0) }
ltl stays_off { [] (x == 0) }`;

test("a cycle is marked and goes round, and each violation has its own trace", () =>
  withPage({ model: BLINKER }, async (page) => {
    assert.deepEqual(await texts(page, "#verdicts b"), ["holds", "violated", "violated"]);
    assert.deepEqual(await texts(page, ".in-cycle .number"), ["2", "3"]);
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await texts(page, "#position, .changed"), ["step 2 of 3", "x == 0 is false", "x = 1"]);

    await page.click('#verdicts button[value="stays_off"]');
    assert.match((await texts(page, "#headline")).join(""), /^stays_off: false after 2 steps/);
    assert.equal(await page.locator(".in-cycle").count(), 0);
  }));

const OVERTAKING = `mtype = { slow, fast, lost };
chan wire = [3] of { mtype };
chan sync = [0] of { byte };
active proctype client() { wire ! slow; wire ! fast; wire ! lost; sync ! 7 }
active proctype server() { sync ? _; wire ?? fast; wire ? slow; assert(false) }`;

test("each arrow goes from a send to the receive of that same message", () =>
  withPage({ model: OVERTAKING }, async (page) => {
    const rows = await page.locator("#drawing .arrow").evaluateAll((arrows) =>
      arrows.map((arrow) => {
        const path = /** @type {SVGPathElement} */ (arrow);
        const height = document.querySelector(".row")?.clientHeight ?? 0;
        return [0, path.getTotalLength()].map((length) => Math.floor(path.getPointAtLength(length).y / height));
      }),
    );
    assert.deepEqual(await texts(page, "#drawing text"), ["slow", "fast", "lost", "7"]);
    assert.deepEqual(rows, [[1, 6], [2, 5], [3, 3], [4, 4]]);
    assert.equal(await page.locator(".unreceived").count(), 1);
  }));

const MARKUP = "</script><!--<script><b id=leak>&amp;</b></style> /* data */ /* script */";

test("text from the model stays text", () =>
  withPage({ model: `// ${MARKUP}\ninit { printf("${MARKUP}"); assert(false) }`, name: "<b id=leak>.pml" }, async (page) => {
    assert.equal(await page.locator("#leak").count(), 0);
    assert.deepEqual(await texts(page, '#title, .line[data-number="1"]'), ["<b id=leak>.pml", `// ${MARKUP}`]);
    assert.deepEqual(await texts(page, '.row[data-frame="1"] .effects'), [`prints "${MARKUP}"`]);
  }));

/** @param {number} rounds */
function counter(rounds) {
  return `int n; init { do :: n < ${rounds} -> n++ :: else -> break od; assert(false) }`;
}

test("a trace of 10,000 steps draws only what is in sight", () =>
  withPage({ model: counter(4999) }, async (page) => {
    assert.deepEqual(await texts(page, "#position"), ["step 10000 of 10000"]);
    await page.locator("#slider").fill("5000");
    assert.deepEqual(await texts(page, ".row.current .number, .changed"), ["5000", "n = 2500"]);
    await page.evaluate(() => document.getElementById("diagram")?.scrollTo(0, 0));
    await page.click('.row[data-frame="4"]');
    assert.deepEqual(await texts(page, ".changed"), ["n = 2"]);
    assert.ok((await page.locator("*").count()) < 500);
  }));

test("a far longer trace keeps its two ends, with the right values", () =>
  withPage({ model: counter(49999) }, async (page) => {
    await page.locator("#slider").fill("10001");
    assert.deepEqual(await texts(page, "#position, .changed"), ["step 90001 of 100000", "n = 45000"]);
    assert.deepEqual(await texts(page, ".row.current .remark"), ["after 80000 steps that are not shown"]);
  }));

test("a narrow screen needs no sideways scrolling", () =>
  withPage({ model: spec("bank_loans.pml"), options: ["-DCAP=6"], width: 380 }, async (page) => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
    assert.ok(await page.locator(".row.current").isVisible());
  }));

test("a model that holds has verdicts and no trace", () =>
  withPage({ model: spec("lock2.pml"), status: 0 }, async (page) => {
    assert.deepEqual(await texts(page, "#verdicts b"), ["holds", "holds"]);
    assert.ok(await page.locator("#trace").isHidden());
  }));
