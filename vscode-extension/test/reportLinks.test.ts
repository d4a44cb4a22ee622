import assert from "node:assert/strict";
import { test } from "node:test";
import { withCommandLinks } from "../src/reportLinks";

test("a report's links to files become commands, whose place outlasts decoding twice", () => {
  const markdown = withCommandLinks("[a](file:///a%20b.c#L12), [b](<file:///b.c>), [c](#c)");
  const places = [...markdown.matchAll(/\(command:heatlens\.openReportLink\?([^)]*)\)/g)].map(
    ([, argument = ""]) => JSON.parse(decodeURIComponent(decodeURIComponent(argument))) as unknown,
  );
  assert.deepEqual(places, [
    [{ uri: "file:///a%20b.c", line: 11 }],
    [{ uri: "file:///b.c", line: 0 }],
  ]);
  assert(markdown.endsWith("[c](#c)"));
});
