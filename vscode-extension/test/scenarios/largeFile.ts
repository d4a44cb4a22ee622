// SQLite's 9 MB source file on a busy machine. It takes minutes, so it runs only on request.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { writeJson } from "../codeServer";
import { repository } from "../example";
import { code, exactly, folder, scenario, screenshot } from "../session";
import { eventuallyShows, textOf } from "../workbench";

const workloads = process.env.HEATLENS_WORKLOADS ?? path.join(repository, "build", "workloads");
const sqlite = path.join(workloads, "sqlite");

function hottestLine(): { line: number; count: number } {
  return fs
    .readFileSync(path.join(sqlite, "lines-flat.expected.tsv"), "utf8")
    .split("\n")
    .map((row) => row.split("\t"))
    .filter(([file]) => file?.endsWith("sqlite3.c"))
    .map(([, line, count]) => ({ line: Number(line), count: Number(count) }))
    .reduce((best, next) => (next.count > best.count ? next : best));
}

async function hoverWhileCompiling(): Promise<void> {
  const { line, count } = hottestLine();
  await code.goTo("sqlite3.c", line);
  await code.hoverOver(line, exactly(count));
  await eventuallyShows(code.progress, /Allocating/);
  const start = Date.now();
  const waits: number[] = [];
  while (/Allocating|Modelling/.test(await textOf(code.progress))) {
    const asked = Date.now();
    await code.hoverOver(line, exactly(count));
    waits.push(Date.now() - asked);
  }
  const longest = Math.max(...waits);
  console.log(`${waits.length} hovers in ${Date.now() - start} ms; the longest took ${longest} ms`);
  assert(waits.length > 0 && longest < 15_000);
  assert.equal(await textOf(code.notifications), "");
  await screenshot("large-file");
}

if (process.env.ONLY?.includes("large file")) {
  scenario("large file: hovers go on during its compile, beside a busy loop", async () => {
    const project = path.join(folder, "sqlite");
    fs.mkdirSync(project);
    for (const name of ["sqlite3.c", "sqlite3.h"]) {
      fs.copyFileSync(path.join(sqlite, name), path.join(project, name));
    }
    const settings = path.join(folder, ".heatlens.yaml");
    writeJson(settings, {
      profile: path.join(sqlite, "lines-flat.prof"),
      binary: path.join(sqlite, "lines"),
      compileCommandsDir: path.join(sqlite, "lines.db"),
      pathMap: { [sqlite]: project },
    });
    const busy = spawn("sh", ["-c", "while :; do :; done"]);
    try {
      await hoverWhileCompiling();
    } finally {
      busy.kill();
      fs.rmSync(settings);
      fs.rmSync(project, { recursive: true });
    }
  });
}
