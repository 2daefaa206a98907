// What is in sight, on screens large and small, and what scrolls.

import assert from "node:assert/strict";
import { test } from "node:test";
import { areInSight, boxes, spec, texts, withPage } from "./support.js";

const TABLE = { model: spec("philosophers.pml"), options: ["-DN=12"] };
const BANK = { model: spec("bank_loans.pml"), options: ["-DCAP=6"] };

test("twelve processes at one line cover nothing, and have twelve colours", () =>
  withPage({ ...TABLE, width: 900 }, async (page) => {
    const code = await page.locator(".line.current").evaluate((line) => {
      const range = new Range();
      range.selectNode(line.childNodes[0]);
      const { left, right, top, bottom } = range.getBoundingClientRect();
      return { left, right, top, bottom };
    });
    const all = [code, ...(await boxes(page, ".tag"))];
    assert.equal(all.length, 13);
    for (const [index, a] of all.entries()) {
      for (const b of all.slice(0, index)) assert.ok(a.left >= b.right || a.top >= b.bottom);
    }
    assert.ok(await areInSight(page, ".tag"));
    const colours = await page.locator("#lanes .process").evaluateAll((names) => names.map((name) => getComputedStyle(name).color));
    assert.equal(new Set(colours).size, 12);
  }));

for (const [name, setup] of Object.entries({ philosophers: TABLE, bank: BANK })) {
  test(`a phone shows the lanes, the statement and the source of the ${name} together`, () =>
    withPage({ ...setup, width: 380, height: 660 }, async (page) => {
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
      assert.ok(await areInSight(page, "#lanes .process, .row.current > code, .line.current"));
      await page.locator("#variables").scrollIntoViewIfNeeded();
      assert.ok(await areInSight(page, "#variables"));
    }));

  test(`a low screen has ten lines of the source of the ${name}`, () =>
    withPage({ ...setup, width: 1366, height: 630 }, async (page) => {
      const [{ top, bottom }] = await boxes(page, "#source");
      assert.ok(bottom - top >= 10 * 19, `${bottom - top} px`);
      assert.ok(await areInSight(page, ".row.current, .line.current, #state, #verdicts button:enabled"));
    }));
}

test("arrow keys scroll a focused panel, and step where they cannot", () =>
  withPage(TABLE, async (page) => {
    await page.focus("#why");
    await page.keyboard.press("ArrowDown");
    await page.waitForFunction(() => document.getElementById("why")?.scrollTop);
    assert.deepEqual(await texts(page, "#position"), ["step 12 of 12"]);
    await page.keyboard.press("ArrowLeft");
    await page.focus("#diagram");
    await page.keyboard.press("ArrowUp");
    assert.deepEqual(await texts(page, "#position"), ["step 10 of 12"]);
  }));

test("another check starts at the top of its explanation", () =>
  withPage({ ...BANK, height: 480 }, async (page) => {
    await page.locator(".note").last().scrollIntoViewIfNeeded();
    assert.ok(!(await areInSight(page, "#why h2")));
    await page.click('#verdicts button[value="client0_served"]');
    assert.ok(await areInSight(page, "#why h2, .row.current"));
  }));
