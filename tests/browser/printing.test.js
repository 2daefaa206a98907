// Prints to PDF, and reads that back with pdftotext.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { areInSight, counter, spec, withPage } from "./support.js";

/** @param {import("playwright-core").Page} page */
async function printed(page) {
  return execFileSync("pdftotext", ["-layout", "-", "-"], { input: await page.pdf({ format: "A4" }), encoding: "utf8" });
}

/**
 * The numbers that open the lines of the diagram.
 * @param {string} text
 */
function steps(text) {
  const diagram = text.slice(0, text.indexOf("Values after step"));
  return [...diagram.matchAll(/^\f? {0,8}(\d+)(?: {2}|$)/gm)].map(([, number]) => Number(number));
}

/** @param {number} first @param {number} last */
function range(first, last) {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

test("paper has every step, the explanation and the whole source", () => {
  const model = `${spec("bank_loans.pml")}// ${"a long line ".repeat(30)}ends here\n`;
  return withPage({ model, options: ["-DCAP=6"] }, async (page) => {
    const text = await printed(page);
    assert.deepEqual(steps(text), range(0, 39));
    assert.match(text, /circular wait/);
    const squeezed = text.replaceAll(/\s/g, "");
    for (const line of model.split("\n")) assert.ok(squeezed.includes(line.replaceAll(/\s/g, "")), line);
    assert.ok(await areInSight(page, ".row.current"));
  });
});

test("of a long trace, paper has the steps around the current one, and says so", () =>
  withPage({ model: counter(999) }, async (page) => {
    await page.locator("#slider").fill("700");
    const text = await printed(page);
    assert.match(text, /Steps 200 to 1200 of 2000/);
    assert.deepEqual(steps(text), range(200, 1200));
  }));
