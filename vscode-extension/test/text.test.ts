import assert from "node:assert/strict";
import { test } from "node:test";
import { chain, fittingName, withoutIcons, withoutLinks } from "../src/text";

test("a name takes the longest of its forms that fits, or else the shortest", () => {
  const named = { displayName: "json::lexer::scan", shorterNames: ["lexer::scan", "scan"] };
  const fitting = [17, 16, 10, 2].map((limit) => fittingName(named, limit));
  assert.deepEqual(fitting, ["json::lexer::scan", "lexer::scan", "scan", "scan"]);
});

test("a chain keeps its innermost frames", () => {
  const frames = ["main", "render", "trace"].map((displayName) => ({ displayName }));
  assert.equal(chain(frames, 40), "main › render › trace");
  assert.equal(chain(frames, 15), "… › render › trace");
  assert.equal(chain(frames, 1), "… › trace");
});

test("icon and link syntax is broken, and looks the same", () => {
  const text = "$(bug) [run](command:x) $(x)";
  assert.doesNotMatch(withoutIcons(text), /\$\(/);
  assert.doesNotMatch(withoutLinks(text), /\$\(|\]\(/);
  assert.equal(withoutLinks(text).replaceAll("\u200b", ""), text);
});
