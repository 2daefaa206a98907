// The check and the step, in the address and for a page that embeds this one.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { BLINKER, counter, texts, withPage } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

/** @param {Page} page */
async function place(page) {
  const [headline, position] = await texts(page, "#why h2, #position");
  return `${headline.split(":")[0]}, ${position}`;
}

/** @param {Page} page @param {string} fragment */
async function open(page, fragment) {
  await page.goto(new URL(fragment, page.url()).href);
  await page.reload();
  return place(page);
}

test("the address follows the check and the step, so a reload keeps them", () =>
  withPage({ model: BLINKER }, async (page) => {
    const entries = await page.evaluate(() => history.length);
    assert.equal(new URL(page.url()).hash, "");
    await page.click('#verdicts button[value="stays_off"]');
    await page.keyboard.press("ArrowLeft");
    await page.waitForURL(/#check=stays_off&step=1$/);
    await page.reload();
    assert.equal(await place(page), "stays_off, step 1 of 2");
    assert.equal(await page.evaluate(() => history.length), entries);

    await page.evaluate(() => (location.hash = "check=settles&step=2"));
    await page.waitForSelector('#position:text("step 2 of 3")');
  }));

test("a link that does not fit opens as near as it can", () =>
  withPage({ model: BLINKER }, async (page) => {
    assert.equal(await open(page, "#check=stays_off"), "stays_off, step 2 of 2");
    assert.equal(await open(page, "#step=1"), "settles, step 1 of 3");
    assert.equal(await open(page, "#check=stays_off&step=99"), "stays_off, step 2 of 2");
    assert.equal(await open(page, "#check=stays_off&step=-1"), "stays_off, step 0 of 2");
    assert.equal(await open(page, "#check=stays_off&step=x"), "stays_off, step 2 of 2");
    assert.equal(await open(page, "#check=<b>%&step=1"), "settles, step 3 of 3");
  }));

test("a link gives the step's number, even where steps are left out", () =>
  withPage({ model: counter(14999) }, async (page) => {
    assert.equal(await open(page, "#step=25000"), "safety, step 25000 of 30000");
    assert.equal(await open(page, "#step=15000"), "safety, step 10000 of 30000");
  }));

test("checks of one name have their own buttons and links", () =>
  withPage({ model: "byte x; init { x = 1; x = 2; x == 9 } ltl safety { [] (x == 0) }" }, async (page) => {
    await page.locator("#verdicts button").last().click();
    await page.waitForURL(/#check=safety\.2&step=1$/);
    await page.reload();
    assert.equal(await place(page), "safety, step 1 of 1");
    assert.equal(await page.locator('#verdicts [aria-pressed="true"]').count(), 1);
  }));

test("a parent frame sets the step, hears it, and hides the source", () =>
  withPage({ model: BLINKER }, async (page) => {
    const html = readFileSync(new URL(page.url()), "utf8").replace('<html lang="en">', '<html lang="en" data-hide="source">');
    await page.goto("about:blank");
    const heard = await page.evaluate(async (srcdoc) => {
      const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", srcdoc, width: 600, height: 600 });
      const answer = new Promise((resolve) => addEventListener("message", ({ data }) => data.check === "stays_off" && resolve(data)));
      frame.addEventListener("load", () => frame.contentWindow?.postMessage({ type: "pml-go", check: "stays_off", step: 1 }, "*"));
      document.body.append(frame);
      return answer;
    }, html);
    const { processes, ...step } = heard;
    assert.deepEqual(step, { type: "pml-step", check: "stays_off", step: 1, file: "model.pml", line: 2 });
    assert.deepEqual([processes.length, processes[0].name, processes[0].line], [1, "blink", 2]);
    assert.equal(await page.frameLocator("iframe").locator("#position").textContent(), "step 1 of 2");
    assert.ok(await page.frameLocator("iframe").locator("#code").isHidden());
  }));
