// The playground, as a student uses it.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { home, link, repository, withPlayground } from "./support.js";

/** @import {Page} from "./support.js" */

const LOCK = readFileSync(repository("specs/lock1.pml"), "utf8");
/** Its assertion fails at once, and its formula has more states than any memory holds. */
const HUGE = `int x, y[50];
active proctype p() { do :: x++; y[x % 50] = x * 7919 :: x = x * 3 % 1000003 :: y[x % 50]++ od }
active proctype q() { assert(false) }
ltl large { [] <> (x >= 0 || y[1] != 1) }
`;

/** @param {Page} page */
const frame = (page) => page.frameLocator("#report iframe:not(.loading)");
/** @param {Page} page @param {string} name */
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
/** @param {Page} page @param {string} text */
const editorHas = (page, text) => page.locator(".cm-content", { hasText: text }).waitFor();

/** @param {Page} page @param {string} state */
async function status(page, state) {
  return (await page.locator(`#status[data-state="${state}"]`).textContent()) ?? "";
}

/** @param {Page} page */
async function check(page) {
  await press(page, "Check");
  return status(page, "answered");
}

/** @param {Page} page @param {string} text */
async function typeAtTop(page, text) {
  await page.locator(".cm-content").press("Control+Home");
  await page.keyboard.insertText(text);
}

/** @param {Page} page @param {string} name */
async function openExample(page, name) {
  await page.locator("#menu").selectOption(name);
  await page.locator(`.cm-content[aria-label="${name}"]`).waitFor();
}

/** @param {Page} page */
async function copyLink(page) {
  await press(page, "Copy link");
  await page.getByRole("button", { name: "Copied" }).waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

/** The first line of each draft's model. @param {Page} page */
function drafts(page) {
  return page.evaluate(() => Object.values(localStorage).map((it) => JSON.parse(it).project.files[0].text.split("\n")[0]).toSorted());
}

test("every lecture spec is an example, and is answered", (context) =>
  withPlayground({}, async (page) => {
    const times = [];
    for await (const name of readdirSync(repository("specs")).filter((it) => it.endsWith(".pml"))) {
      await openExample(page, name);
      const began = performance.now();
      assert.match(await check(page), /^(\w+ (holds|violated)(, )?)+$/);
      await frame(page).locator("#verdicts button").first().waitFor();
      times.push(`${name} ${Math.round(performance.now() - began)}`);
    }
    context.diagnostic(`milliseconds from Check to the result: ${times.join(", ")}`);
  }));

test("fairness, macros, deadlocks and the property each decide the verdict", () =>
  withPlayground({}, async (page) => {
    await openExample(page, "lock3.pml");
    assert.equal(await check(page), "safety holds, zero_not_starved holds");
    await page.locator("#fairness").selectOption("none");
    await page.locator("#stale").waitFor();
    await page.locator("#choice").selectOption("claim:zero_not_starved");
    assert.equal(await check(page), "zero_not_starved violated");
    assert.ok(await page.locator("#stale").isHidden());

    await openExample(page, "stop_and_wait.pml");
    await page.locator("#macros").fill("NUMBERED");
    await page.locator("#fairness").selectOption("strong");
    assert.equal(await check(page), "safety holds, all_delivered violated");
    await page.locator("#fairness").selectOption("statements");
    assert.equal(await check(page), "safety holds, all_delivered holds");

    await openExample(page, "philosophers.pml");
    await page.locator("#choice").selectOption("safety");
    assert.equal(await check(page), "safety violated");
    await page.locator("#macros").fill("-DN=4, ORDERED = 1");
    assert.equal(await check(page), "safety holds");
    await page.locator("#macros").fill("");
    await page.locator("#deadlocks").uncheck();
    assert.equal(await check(page), "safety holds");
    await page.locator("#choice").selectOption("reach");
    await page.locator("#subject").fill("taken[0] && taken[2]");
    assert.match(await check(page), / holds$/);
    await page.locator("#macros").fill("3=N");
    await page.locator("#macros").press("Enter");
    assert.match(await status(page, "refused"), /`3` is not a macro's name/);
  }));

test("the editor colours, marks errors, explains and completes", () =>
  withPlayground({ url: link({ "m.pml": "byte count;\ninit { /* 😀é */ cuont++; count++ }\n" }) }, async (page) => {
    assert.equal(await page.locator(".cm-lintRange-error").textContent(), "cuont");
    assert.equal(await page.locator(".comment").textContent(), "/* 😀é */");
    assert.equal(await page.locator(".keyword").first().textContent(), "byte");
    await press(page, "Check");
    assert.match(await status(page, "refused"), /m\.pml:2:\d+[^]*did you mean `count`/);
    await page.locator(".cm-lintRange-error").dblclick();
    await page.keyboard.type("cou");
    await page.locator(".cm-completionLabel", { hasText: "count" }).click();
    await page.locator(".cm-lintRange-error").waitFor({ state: "detached" });
    await page.locator(".cm-line").first().hover({ position: { x: 60, y: 8 } });
    assert.equal(await page.locator(".hover pre").textContent(), "byte count");
    await page.locator(".cm-content").press("Control+Enter");
    assert.equal(await status(page, "answered"), "safety holds");
  }));

test("files from disk open as they were saved, and a model includes the others", () =>
  withPlayground({}, async (page) => {
    const header = Buffer.from("\uFEFFinline fail() {\r\n  assert(false) // é\r\n}\r\n", "utf16le");
    const model = Buffer.from('\uFEFF#include "lib/fail.h"\r\ninit { fail() }\r\n');
    await page.locator("#upload").setInputFiles([
      { name: "fail.h", mimeType: "text/plain", buffer: header },
      { name: "main.pml", mimeType: "text/plain", buffer: model },
    ]);
    await editorHas(page, "init { fail() }");
    const download = page.waitForEvent("download");
    await press(page, "Save");
    assert.equal(readFileSync(await (await download).path(), "utf8"), '#include "lib/fail.h"\ninit { fail() }\n');
    assert.equal(await check(page), "safety violated");
    await page.locator(".executed", { hasText: "assert(false) // é" }).waitFor();
  }));

test("a link carries the model, the options, the check and the step, and so does a reload", () =>
  withPlayground({}, async (page) => {
    await openExample(page, "lock3_stale.pml");
    await typeAtTop(page, "// mine\n");
    await page.locator("#macros").fill("UNUSED=1");
    const verdicts = await check(page);
    await frame(page).locator("#verdicts button", { hasText: "by_flag" }).click();
    await frame(page).locator("#slider").fill("2");
    await page.waitForURL(/trace=by_flag&step=2&/);
    const line = await page.locator(".executed").textContent();

    /** @param {Page} other */
    const isAtTheStep = async (other) => {
      await frame(other).locator("#position", { hasText: "step 2 of" }).waitFor();
      assert.match((await frame(other).locator("#why").textContent()) ?? "", /^by_flag/);
      assert.equal(await status(other, "answered"), verdicts);
      assert.equal(await other.locator("#macros").inputValue(), "UNUSED=1");
      await other.locator(".executed", { hasText: line ?? "" }).waitFor();
    };
    await withPlayground({ url: await copyLink(page) }, isAtTheStep);
    await page.reload();
    await isAtTheStep(page);
  }));

test("a draft survives a reload, an example, a link and a second window", () =>
  withPlayground({}, async (page) => {
    await typeAtTop(page, "// first\n");
    await page.reload();
    await editorHas(page, "// first");

    await openExample(page, "lock2.pml");
    await page.goBack();
    await editorHas(page, "// first");
    await openExample(page, "lock2.pml");
    await typeAtTop(page, "// second\n");
    await page.goto(link({ "lock2.pml": "// theirs\n" }));
    await editorHas(page, "// theirs");
    assert.deepEqual(await drafts(page), ["// first", "// second"]);

    await page.locator("#menu").selectOption({ index: 2 });
    await editorHas(page, "// second");
    const other = await page.context().newPage();
    await other.goto(home);
    await editorHas(other, "// second");
    await typeAtTop(other, "// there\n");
    await page.waitForFunction(() => Object.values(localStorage).join().includes("// there"));
    await typeAtTop(page, "// here\n");
    assert.deepEqual(await drafts(page), ["// first", "// here", "// there"]);

    page.once("dialog", (dialog) => dialog.accept());
    await press(page, "Delete draft");
    assert.deepEqual(await drafts(page), ["// first", "// there"]);
  }));

function refuseStorage() {
  Storage.prototype.setItem = () => {
    throw new DOMException("full", "QuotaExceededError");
  };
}

test("where no draft can be kept, the page says so and the address still holds the text", () =>
  withPlayground({ before: refuseStorage }, async (page) => {
    await typeAtTop(page, "// unsaved\n");
    await page.locator("#notice", { hasText: "refuses to keep your draft" }).waitFor();
    await openExample(page, "lock2.pml");
    await page.goBack();
    await editorHas(page, "// unsaved");
  }));

test("a damaged link is refused with its reason", () =>
  withPlayground({}, async (page) => {
    const damaged = [
      [link({ "m.pml": LOCK }).slice(0, -20), "damaged, or was cut short"],
      [link({ "m.pml": LOCK }, { fairness: "kind" }), '"kind" is none of'],
      [link({ "m.pml": " ".repeat(9 << 20) }), "too large"],
      [link({}), "it has no model"],
      [link({ "m.pml": LOCK }, { run: "play", moves: "1.x" }), '"x" is not the number'],
    ];
    for await (const [url, reason] of damaged) {
      await page.goto(url);
      await page.locator("#notice", { hasText: reason }).waitFor();
    }
    await page.goto(link({ "m.pml": LOCK }, { run: "play", moves: "0.7" }));
    assert.match(await status(page, "refused"), /move 2 of this run is not on offer/);
  }));

test("text from a link stays text", async () => {
  const markup = "</script><u id=made>$&";
  const texts = { "<u id=made>.pml": `// ${markup}\ninit { printf("${markup}"); assert(false) }\n` };
  await withPlayground({ url: link(texts, { run: "check" }) }, async (page) => {
    await frame(page).locator("#rows", { hasText: markup }).waitFor();
    assert.equal(await frame(page).locator("#made").count(), 0);
    await press(page, "Play");
    await page.locator(".offers button", { hasText: markup }).waitFor();
    await typeAtTop(page, " ");
    assert.equal(await page.locator("#made").count(), 0);
    await page.goto(link(texts, { run: "check", check: "claim", subject: markup }));
    assert.ok((await status(page, "refused")).includes(markup));
    assert.equal(await page.locator("#made").count(), 0);
  });
});

test("a long search shows progress, and Stop keeps the verdicts so far", () =>
  withPlayground({ url: link({ "huge.pml": HUGE }, { run: "check" }) }, async (page) => {
    await page.locator("#status", { hasText: /Checking large: [\d,]+ states, \d+ MB/ }).waitFor();
    await press(page, "Stop");
    assert.equal(await status(page, "incomplete"), "incomplete: stopped");
    await frame(page).locator("#verdicts button", { hasText: /large incomplete.*interrupted/ }).waitFor();
    await openExample(page, "lock2.pml");
    assert.equal(await check(page), "safety holds, zero_not_starved holds");
  }));

function haveLittleMemory() {
  Object.defineProperty(navigator, "deviceMemory", { value: 0.125 });
}

test("a search that outgrows its memory is incomplete", () =>
  withPlayground({ url: link({ "huge.pml": HUGE }), before: haveLittleMemory }, async (page) => {
    assert.equal(await check(page), "safety violated, large incomplete");
    await frame(page).locator("#verdicts button", { hasText: /large incomplete.*out of memory/ }).waitFor();
  }));

test("an allocation that the browser refuses is incomplete too, and the next check works", () => {
  const url = link({ "long.pml": "#define A(x) x; x; x; x; x; x; x; x\nbyte b; init { A(A(A(A(A(A(b++)))))) }" }, { run: "check" });
  return withPlayground({ url, flags: ["--js-flags=--wasm-max-mem-pages=1500"] }, async (page) => {
    assert.match(await status(page, "incomplete"), /out of memory/);
    await openExample(page, "lock0.pml");
    assert.equal(await check(page), "safety violated");
    await page.locator(".keyword").first().waitFor();
  });
});

test("a model too deep for the browser's stack is incomplete, and the next check works", () => {
  const url = link({ "deep.pml": `int x; init { x = ${"(".repeat(990)} 1 ${")".repeat(990)} }` }, { run: "check" });
  return withPlayground({ url }, async (page) => {
    assert.match(await status(page, "incomplete"), /too deep/);
    await openExample(page, "lock0.pml");
    assert.equal(await check(page), "safety violated");
  });
});

test("play mode offers moves, says who is blocked and why, undoes, and is carried by a link", () =>
  withPlayground({ url: link({ "lock1.pml": LOCK }) }, async (page) => {
    /** @param {number} pid @param {string} statement */
    const move = (pid, statement) => page.locator(`[data-pid="${pid}"] button`, { hasText: statement }).click();
    await press(page, "Play");
    await move(0, "flag[_pid] = true");
    await move(0, "!flag[1 - _pid]");
    await move(1, "flag[_pid] = true");
    const why = "flag[0] is true, last written by worker[0] in step 1";
    await page.locator('[data-pid="1"] .blocked', { hasText: why }).waitFor();
    await withPlayground({ url: await copyLink(page) }, async (other) => {
      await other.locator('[data-pid="1"] .blocked', { hasText: why }).waitFor();
      await frame(other).locator("#position", { hasText: "step 3 of 3" }).waitFor();
    });

    await press(page, "Undo");
    await frame(page).locator("#position", { hasText: "step 2 of 2" }).waitFor();
    await press(page, "Undo");
    await frame(page).locator("#position", { hasText: "step 1 of 1" }).waitFor();
    await move(1, "flag[_pid] = true");
    await page.locator("#played.violated", { hasText: /deadlock/ }).waitFor();
    await page.locator(".conclusion", { hasText: "circular wait" }).waitFor();
    await press(page, "Restart");
    await press(page, "Random");
    await frame(page).locator("#position", { hasText: "step 1 of 1" }).waitFor();
  }));

test("on a phone, the model and the result take turns, and nothing is cut off", () =>
  withPlayground({ width: 360 }, async (page) => {
    const overflows = () => page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
    assert.equal(await overflows(), false);
    await check(page);
    await frame(page).locator("#source").waitFor();
    assert.ok(await page.locator("#editor").isHidden());
    assert.equal(await overflows(), false);
    await press(page, "Show model");
    await page.locator("#editor").waitFor();
  }));
