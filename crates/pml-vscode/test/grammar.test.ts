// Runs the grammars in the engine that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

await oniguruma.loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => JSON.parse(readFileSync(`syntaxes/${scope.replace("source.", "")}.json`, "utf8")),
});

/** Each coloured piece of a line, with the first word of its scope. */
async function colours(language: string, line: string): Promise<string> {
  const grammar = await registry.loadGrammar(`source.${language}`);
  assert.ok(grammar);
  const coloured = grammar.tokenizeLine(line, null).tokens.filter(({ scopes }) => scopes.length > 1);
  return coloured.map(({ startIndex, endIndex, scopes }) => `${line.slice(startIndex, endIndex)}:${scopes[1].split(".")[0]}`).join(" ");
}

test("Promela", async () => {
  assert.equal(
    await colours("promela", "active proctype doer() { do :: x1 -> 'a' od } // if"),
    "active:storage proctype:storage doer:entity do:keyword :::keyword ->:keyword 'a':string od:keyword // if:comment",
  );
  assert.equal(await colours("promela", "#define N 3"), "#define:keyword 3:constant");
});

test("RML", async () => {
  assert.equal(await colours("rml", "use(r) matches {name: 'let'};"), "use:entity matches:keyword 'let':string");
  assert.equal(await colours("rml", "Main = {let r; a}?;"), "Main:entity =:keyword let:keyword ?:keyword");
});
