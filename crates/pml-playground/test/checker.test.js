// The WebAssembly checker, in Chromium's worker, beside the command line.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { dist, repository, withPlayground } from "./support.js";

/** @import {Project} from "../web/project" */
/** @import {Message, Report} from "../web/protocol" */

const binary = process.env.PML_CHECK ?? assert.fail("set PML_CHECK to the program");

/** @type {Omit<Project, "files">} */
const OPTIONS = { check: "all", subject: "", fairness: "none", macros: "", deadlocks: true };

/** The checks of each project, or why there are none. @param {Project[]} projects */
async function checkInBrowser(projects) {
  /** @type {(Report["checks"] | string)[]} */
  let answers = [];
  await withPlayground({}, async (page) => {
    answers = await page.evaluate(async (all) => {
      const unpacked = (await fetch("checker.bin")).body?.pipeThrough(new DecompressionStream("gzip"));
      const module = await WebAssembly.compile(await new Response(unpacked).arrayBuffer());
      const worker = new Worker("worker.js");
      const send = worker.postMessage.bind(worker);
      /** @type {((answer: Report["checks"] | string) => void)[]} */
      const waiting = [];
      worker.addEventListener("message", (/** @type {MessageEvent<Message>} */ { data }) => {
        if ("answer" in data) waiting.shift()?.(/** @type {Report} */ (data.answer).checks);
        else if (!("progress" in data)) waiting.shift()?.("refusal" in data ? "refused" : JSON.stringify(data));
      });
      for (const project of all) send({ module, project, question: { kind: "check", megabytes: 256 } });
      return Promise.all(all.map(() => new Promise((resolve) => waiting.push(resolve))));
    }, projects);
  });
  return answers;
}

/** @param {string} folder @param {string[]} words @returns {Report["checks"] | string} */
function checkOnCommandLine(folder, words) {
  const run = spawnSync(binary, [...words, "--json", "--no-trail", "--threads=1"], { cwd: folder, encoding: "utf8" });
  return run.status === 2 ? "refused" : JSON.parse(run.stdout.replace(/"states": (\d+)/g, '"states": "$1"')).checks;
}

/** Where a search stops at a violation depends on its hashes. @param {Report["checks"] | string} checks */
function comparable(checks) {
  if (typeof checks === "string") return checks;
  const isExhaustive = checks.every(({ verdict }) => verdict === "holds");
  return checks.map(({ name, verdict, states }) => `${name} ${verdict}${isExhaustive ? ` in ${states} states` : ""}`).join(", ");
}

/** @param {string[]} words a table's arguments @param {string} claim the name that `--never` stands for */
function options(words, claim) {
  const found = { ...OPTIONS };
  for (const [index, word] of words.entries()) {
    if (word === "--ltl") Object.assign(found, { check: "ltl", subject: words[index + 1] });
    else if (word === "--never") Object.assign(found, { check: "claim", subject: claim });
    else if (["--safety", "--accept", "--progress"].includes(word)) Object.assign(found, { check: word.slice(2) });
    else if (word.startsWith("--fair")) Object.assign(found, { fairness: word.split("=")[1] ?? "weak" });
    else if (word === "--no-deadlock") found.deadlocks = false;
    else if (word.startsWith("-D")) found.macros += ` ${word}`;
    else assert.equal(words[index - 1], "--ltl", `the playground has no ${word}`);
  }
  return found;
}

for (const [folder, table] of [
  ["specs", "tests/corpus/specs.tsv"],
  ["tests/corpus/probes", "tests/corpus/probes/expected.tsv"],
  ["tests/corpus/traps", "tests/corpus/traps/expected.tsv"],
  ["tests/corpus/almost-symmetric", "tests/corpus/almost-symmetric/expected.tsv"],
]) {
  test(`each row of ${table} gets the command line's verdicts and counts`, async (context) => {
    const lines = readFileSync(repository(table), "utf8").trimEnd().split(/\r?\n/).slice(1);
    const rows = lines.map((line) => {
      const [name, written] = line.split("\t");
      const words = written.split(" ").filter(Boolean);
      const expected = checkOnCommandLine(repository(folder), [name, ...words]);
      const files = [{ name, text: readFileSync(repository(`${folder}/${name}`), "utf8") }];
      const project = { ...options(words, typeof expected === "string" ? "" : expected[0].name), files };
      return { title: `${name} ${written}`, project, expected };
    });
    const answers = await checkInBrowser(rows.map(({ project }) => project));
    assert.deepEqual(
      rows.map(({ title }, index) => `${title}: ${comparable(answers[index])}`),
      rows.map(({ title, expected }) => `${title}: ${comparable(expected)}`),
    );
    assert.ok(rows.filter(({ expected }) => expected !== "refused").length > rows.length / 2);
    context.diagnostic(`${rows.length} rows`);
  });
}

test("searches that outgrow the small tables, or go symbolic, count as the command line does", async () => {
  const cases = [
    ["specs", "philosophers.pml", "-DN=60 -DORDERED --safety"],
    ["tests/corpus/scaling", "filter_lock.pml", "-DN=4 --safety"],
    ["tests/corpus/scaling", "sliding_window.pml", "-DW=3 --fair"],
  ];
  const projects = cases.map(([folder, name, written]) => ({
    ...options(written.split(" "), ""),
    files: [{ name, text: readFileSync(repository(`${folder}/${name}`), "utf8") }],
  }));
  const expected = cases.map(([folder, name, written]) => checkOnCommandLine(repository(folder), [name, ...written.split(" ")]));
  assert.deepEqual((await checkInBrowser(projects)).map(comparable), expected.map(comparable));
});

test("a monitor's linear constraints are solved, by a library that reads the clock", async () => {
  const monitor = "near(a) matches {value: b} with abs(d) <= 1 && abs(e) <= 1 && d + e >= b - a;\nMain = near(0)*;\n";
  const projects = [2, 3].map((value) => ({
    ...OPTIONS,
    check: /** @type {const} */ ("monitor"),
    subject: "near.rml",
    files: [
      { name: "model.pml", text: `init { printf("{\\"value\\": ${value}}\\n") }` },
      { name: "near.rml", text: monitor },
    ],
  }));
  const verdicts = (await checkInBrowser(projects)).map((it) => (typeof it === "string" ? it : it[0].verdict));
  assert.deepEqual(verdicts, ["holds", "violated"]);
});

test("the download is under 2 MB compressed", (context) => {
  const files = [...dist.values()];
  const plain = files.reduce((sum, file) => sum + file.length, 0);
  const compressed = files.reduce((sum, file) => sum + gzipSync(file).length, 0);
  context.diagnostic(`${compressed} bytes under gzip, and ${plain} without`);
  assert.ok(compressed < 2_000_000);
});
