// The page uses nothing that its oldest browsers lack, and the check finds what they do lack.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { OLDEST } from "./data.js";
import { objectionsToScripts } from "./scripts.js";
import { objectionsToStyles } from "./styles.js";

const ROOT = join(import.meta.dirname, "../../..");
const WEB = join(ROOT, "server/web");
const FILES = readdirSync(WEB, { recursive: true }).map((file) => join(WEB, file));

/** Each of these needs a newer browser. The key is a word that the objection must have. */
const NEW_STYLES = {
  number_value: "@media (min-aspect-ratio: 1) { a { top: 0; } }",
  alt_text: 'a { content: "x" / ""; }',
  safe_unsafe: "a { align-content: safe center; }",
  has: "a:has(b) { top: 0; }",
  dvh: "a { height: 100dvh; }",
  translate: "a { translate: 0 1px; }",
  anywhere: "a { overflow-wrap: anywhere; }",
  appearance: "a { appearance: none; }",
  "text-wrap": "a { text-wrap: balance; }",
  "color-mix": "a { color: color-mix(in srgb, red, blue); }",
  range_syntax: "@media (width < 9em) { a { top: 0; } }",
  container: "@container (min-width: 9em) { a { top: 0; } }",
  nesting: "a { b { top: 0; } }",
};
const NEW_SCRIPTS = {
  requestSubmit: 'document.createElement("form").requestSubmit();',
  inert: "document.body.inert = true;",
  showModal: 'document.createElement("dialog").showModal();',
  "Array.at": "[1].at(-1);",
  toSorted: "const { toSorted } = [1];",
  hasOwn: 'Object.hasOwn({}, "a");',
  structuredClone: "structuredClone(1);",
  throwIfAborted: "new AbortController().signal?.throwIfAborted();",
  timeout: "AbortSignal.timeout(1);",
  Segmenter: "new Intl.Segmenter();",
  lookbehind: "/(?<=a)b/;",
  static_initialization: "class A { static {} }",
  top_level: "await 1;",
};

test("the style sheets use nothing too new", () => {
  for (const file of FILES.filter((each) => each.endsWith(".css"))) {
    assert.deepEqual([...new Set(objectionsToStyles(readFileSync(file, "utf8")))], [], file);
  }
});

test("each style that is too new is found", () => {
  for (const [word, source] of Object.entries(NEW_STYLES)) {
    assert.match(objectionsToStyles(source).join(), new RegExp(word));
  }
});

test("the modules use nothing too new, and each script that is too new is found", (context) => {
  const folder = mkdtempSync(join(tmpdir(), "rps-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const sample = join(folder, "sample.js");
  writeFileSync(sample, `export {};\n${Object.values(NEW_SCRIPTS).join("\n")}`);

  const found = objectionsToScripts([sample, ...FILES.filter((file) => /\.(js|ts)$/.test(file))]);
  const inPage = found.filter(({ file }) => file !== sample).map(({ file, objection }) => `${file}: ${objection}`);
  assert.deepEqual([...new Set(inPage)], []);
  for (const word of Object.keys(NEW_SCRIPTS)) {
    assert.ok(
      found.some(({ objection }) => objection.includes(word)),
      word,
    );
  }
});

test("the docs and the page name the versions that are checked", () => {
  const { safari, chrome, firefox } = OLDEST;
  const docs = readFileSync(join(ROOT, "docs/playing.md"), "utf8");
  assert.ok(docs.includes(`Safari ${safari}, Chrome ${chrome} and Firefox ${firefox}`));
  assert.ok(readFileSync(join(WEB, "index.html"), "utf8").includes(`Safari ${safari}, Chrome ${chrome}`));
});
