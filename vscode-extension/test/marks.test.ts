import assert from "node:assert/strict";
import { test } from "node:test";
import { marksOf } from "../src/marks";
import type { LineHeat } from "../src/protocol";

const lines = [1, 2, 3].map((line): LineHeat => ({
  line,
  count: 9,
  label: "9 ms",
  temperature: "hot",
  level: 3,
}));

test("significant changes lead, also where the line has no samples left, and noise is quiet", () => {
  const changes = [
    { line: 1, baseShare: 0.1, share: 0.3, significant: true, label: "+20%" },
    { line: 2, baseShare: 0.1, share: 0.09, significant: false, label: "-1%" },
    { line: 3, baseShare: 0.1, share: 0.1001, significant: false, label: "+0%" },
    { line: 4, baseShare: 0.1, share: 0, significant: true, label: "-10%" },
    { line: 5, baseShare: 0.002, share: 0, significant: false, label: "-0.2%" },
  ];
  assert.deepEqual(marksOf({ lines, changes }, true), [
    { line: 1, level: 3, change: "slower", caption: "+20% · 9 ms" },
    { line: 2, level: 3, caption: "9 ms · -1% (noise)" },
    { line: 3, level: 3, caption: "9 ms" },
    { line: 4, level: 0, change: "faster", caption: "-10%" },
  ]);
  assert.equal(marksOf({ lines, changes }, false)[0]?.caption, "+20%");
});
