// Arrows and their labels.

import assert from "node:assert/strict";
import { test } from "node:test";
import { areInSight, texts, withPage } from "./support.js";

/**
 * For each arrow: its label, and the statements of the rows in which it starts, has that label, and ends.
 * @param {import("playwright-core").Page} page
 */
function arrows(page) {
  return page.locator(".message").evaluateAll((messages) =>
    messages.map((message) => {
      const [path, label] = [/** @type {SVGPathElement} */ (message.firstChild), /** @type {SVGTextElement} */ (message.lastChild)];
      const [start, end] = [0, path.getTotalLength()].map((length) => path.getPointAtLength(length).y);
      const rows = [...document.querySelectorAll("#rows .row")];
      const statements = [start, label.getBBox().y + 6, end].map((y) => {
        const onScreen = y + (path.getScreenCTM()?.f ?? 0);
        return rows.find((row) => onScreen < row.getBoundingClientRect().bottom)?.querySelector("code")?.textContent;
      });
      return [label.textContent, ...statements].join(" | ");
    }),
  );
}

const OVERTAKING = `mtype = { slow, fast, lost };
chan wire = [3] of { mtype };
chan sync = [0] of { byte };
active proctype client() { wire!slow; wire!fast; wire!lost; sync!7 }
active proctype server() { sync?_; wire??fast; wire?slow; assert(false) }`;

test("each arrow goes from a send to the receive of that same message", () =>
  withPage({ model: OVERTAKING }, async (page) => {
    assert.deepEqual(await arrows(page), [
      "slow | wire!slow | wire!slow | wire?slow",
      "fast | wire!fast | wire!fast | wire??fast",
      "lost | wire!lost | wire!lost | wire!lost",
      "7 | sync!7; sync?_ | sync!7; sync?_ | sync!7; sync?_",
    ]);
    assert.equal(await page.locator(".unreceived").count(), 1);
  }));

const BURST = `chan d = [3] of { byte };
active proctype p() { atomic { d!1; d!2; d!3 } }
active proctype q() { d?1; atomic { d?2; d?3 }; assert(false) }`;

test("each message of an atomic step has its own row and label", () =>
  withPage({ model: BURST }, async (page) => {
    assert.deepEqual(await arrows(page), ["1 | d!1 | d!1 | d?1", "2 | d!2 | d!2 | d?2", "3 | d!3 | d!3 | d?3"]);
    await page.click('.row:has-text("d!3")');
    assert.deepEqual(await texts(page, ".row.current > code, #position"), ["step 1 of 4", "d!1", "d!2", "d!3"]);
  }));

const FLOOD = "chan d = [99] of { byte }; init { byte i; d_step { for (i : 1 .. 99) { d!i } }; assert(false) }";

test("arrows that must share a row have no label", () =>
  withPage({ model: FLOOD, height: 1000 }, async (page) => {
    const labels = (await texts(page, ".message text")).filter(Boolean);
    assert.deepEqual(labels, Array.from({ length: 15 }, (_, index) => String(index + 1)));
  }));

const LONG = `mtype = { a_request_whose_name_goes_on_and_on_and_on };
chan d = [1] of { mtype, int, int };
active [2] proctype a_process_whose_name_goes_on_and_on_and_on() {
  if :: _pid == 0 -> d!a_request_whose_name_goes_on_and_on_and_on,123456,789 :: d?_,_,_; assert(false) fi
}`;

for (const width of [1280, 390]) {
  test(`at ${width} px, long names keep their pid and long messages their values`, () =>
    withPage({ model: LONG, width, height: 900 }, async (page) => {
      assert.deepEqual(await texts(page, "#lanes .process > :last-child"), ["[0]", "[1]"]);
      assert.ok(await areInSight(page, "#lanes .process > :last-child"));
      assert.match((await texts(page, "tspan")).join(" "), /^\(a_r.*, 123456, 789\)$/);
      assert.ok(await areInSight(page, "tspan"));
    }));
}
