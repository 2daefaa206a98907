// What the page says at each step.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BLINKER, areInSight, counter, spec, texts, withPage } from "./support.js";

test("keys and clicks move through the source and the variables together", () =>
  withPage({ model: spec("lock1.pml") }, async (page) => {
    assert.match((await texts(page, ".note")).join(""), /circular wait/);
    assert.deepEqual(await texts(page, "#lanes .process"), ["worker[0]", "worker[1]"]);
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

test("a cycle is marked and goes round, and each violation has its own trace", () =>
  withPage({ model: BLINKER }, async (page) => {
    assert.deepEqual(await texts(page, "#verdicts b"), ["holds", "violated", "violated"]);
    assert.deepEqual(await texts(page, ".in-cycle .number"), ["2", "3"]);
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await texts(page, "#position, .changed"), ["step 2 of 3", "x == 0 is false", "x = 1"]);

    await page.click('#verdicts button[value="stays_off"]');
    assert.match((await texts(page, "#why h2")).join(""), /^stays_off: false after 2 steps/);
    assert.equal(await page.locator(".in-cycle").count(), 0);
  }));

const MARKUP = "</script><!--<script><b id=leak>&amp;</b></style> /* data */ /* script */";

test("text from the model stays text", () =>
  withPage({ model: `// ${MARKUP}\ninit { printf("${MARKUP}"); assert(false) }`, name: "<b id=leak>.pml" }, async (page) => {
    assert.equal(await page.locator("#leak").count(), 0);
    assert.deepEqual(await texts(page, '#title, .line[data-number="1"]'), ["<b id=leak>.pml", `// ${MARKUP}`]);
    assert.deepEqual(await texts(page, '.row[data-frame="1"] .effects'), [`prints "${MARKUP}"`]);
  }));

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

test("a model that holds has verdicts and no trace", () =>
  withPage({ model: spec("lock2.pml"), status: 0 }, async (page) => {
    assert.deepEqual(await texts(page, "#verdicts b"), ["holds", "holds"]);
    assert.ok(await page.locator("#trace").isHidden());
  }));

test("further violations are counted", () =>
  withPage({ model: "byte x; init { if :: x = 1 :: x = 2 :: x = 3 fi; x == 0 }", options: ["--all-violations"] }, async (page) => {
    assert.match(await page.innerText("#verdicts button"), /and 2 more/);
  }));

test("a backtick of the model's stays in the explanation", () =>
  withPage({ model: "byte c; init { c == '`' || c == 9 }" }, async (page) => {
    assert.equal((await texts(page, ".note code"))[0], "c == '`' || c == 9");
  }));

test("a proctype may have the name of a group of variables", () =>
  withPage({ model: "byte x = 1; active proctype Globals() { byte y = 2; y == x }" }, async (page) => {
    assert.deepEqual(await texts(page, "#variables > *"), ["Globals", "x = 1", "Globals", "at line 1y = 2"]);
  }));

test("locals of one name are both shown", () =>
  withPage({ model: "init { { byte y = 1; y++ }; { byte y = 5; y++; assert(!y) } }" }, async (page) => {
    assert.deepEqual(await texts(page, "#variables code"), ["y = 2", "y = 6"]);
  }));

const INCLUDING = {
  model: '#include "bump.h"\nactive [2] proctype p() {\n  bump();\n  n == 9\n}',
  files: { "bump.h": "byte n;\ninline bump() { n++ }" },
};

test("after a step in an included file, a tab or a process's place shows where they wait", () =>
  withPage(INCLUDING, async (page) => {
    assert.deepEqual(await texts(page, ".line.current, .tag"), ["inline bump() { n++ }"]);
    assert.match(await page.innerText("#step"), /bump\.h:2/);
    await page.click('#files button:text("model.pml")');
    assert.deepEqual(await texts(page, '.line[data-number="4"] .tag'), ["p[0]", "p[1]"]);
    await page.click('#files button:text("bump.h")');
    await page.locator("#variables .place").first().click();
    assert.ok(await areInSight(page, '.line[data-number="4"] .tag'));
  }));
