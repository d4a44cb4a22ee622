// What the tests know about the example, all read from its files and none from heatlens.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

export const repository = path.resolve(__dirname, "../../..");
export const example = path.join(repository, "examples", "raytracer");

function rows(file: string): string[] {
  return fs.readFileSync(path.resolve(example, file), "utf8").trimEnd().split("\n");
}

export const expected = rows("expected.tsv").map((row) => {
  const [file = "", line, count] = row.split("\t");
  return { file, line: Number(line), count: Number(count) };
});

export function expectedCount(file: string, line: number): number {
  const found = expected.find((row) => row.file === file && row.line === line);
  assert(found, `expected.tsv has no ${file}:${line}`);
  return found.count;
}

/** The first line that holds `code`, counted from 1. */
export function lineOf(file: string, code: string): number {
  const index = rows(file).findIndex((row) => row.includes(code));
  assert(index >= 0, `${file} has no ${code}`);
  return index + 1;
}

/** The contexts of a text profile that has no nested records, with their count at each offset. */
export function readContexts(file = "raytracer.prof") {
  const contexts: { frames: string[]; total: number; counts: Map<number, number> }[] = [];
  for (const row of rows(file)) {
    const [, frames, total] = /^\[(.*)\]:(\d+):\d+$/.exec(row) ?? [];
    if (frames)
      contexts.push({ frames: frames.split(" @ "), total: Number(total), counts: new Map() });
    const [, offset, count] = /^ (\d+)(?:\.\d+)?: (\d+)/.exec(row) ?? [];
    const counts = contexts.at(-1)?.counts;
    if (offset)
      counts?.set(Number(offset), Math.max(counts.get(Number(offset)) ?? 0, Number(count)));
  }
  return contexts;
}
