import assert from "node:assert/strict";
import { test } from "node:test";
import { chain, shortName, withoutIcons, withoutLinks } from "../src/text";

test("a long name loses template arguments, then outer scopes, then its end", () => {
  const name = "json::detail::lexer<json::basic<std::map, std::vector<int>>, input>::scan_string";
  assert.equal(shortName(name, 100), name);
  assert.equal(shortName(name, 40), "json::detail::lexer<…>::scan_string");
  assert.equal(shortName(name, 24), "lexer<…>::scan_string");
  assert.equal(shortName(name, 8), "scan_st…");
});

test("operators and parameter lists are not taken for templates or scopes", () => {
  assert.equal(shortName("space::Stream<char, traits>::operator<<", 22), "Stream<…>::operator<<");
  assert.equal(
    shortName("space::Pointer<Thing, Deleter>::operator->", 22),
    "Pointer<…>::operator->",
  );
  assert.equal(shortName("outer::inner::run(std::string)", 17), "run(std::string)");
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
