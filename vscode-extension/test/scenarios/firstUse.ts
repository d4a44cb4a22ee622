// A new user's first step: a folder with no profile, and no source file open.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { writeJson } from "../codeServer";
import { code, home, openFolder, scenario, screenshot } from "../session";
import { eventually, eventuallyShows } from "../workbench";

const program = `#include <stdio.h>
int main(void) {
  unsigned long rounds = 0, sum = 7;
  if (scanf("%lu", &rounds) != 1) return 1;
  while (rounds--) sum = sum * sum + rounds;
  printf("finished %d\\n", sum != 1);
}
`;

scenario("a program is profiled with no file open, and reads the input after <", async () => {
  const folder = path.join(home, "raytracer", "first use");
  fs.mkdirSync(folder);
  fs.writeFileSync(path.join(folder, "sum.c"), program);
  fs.writeFileSync(path.join(folder, "my input"), "400000000");
  execFileSync("gcc", ["-O2", "-g", "sum.c", "-o", "sum"], { cwd: folder });
  const launch = { name: "Sum", type: "cppdbg", request: "launch" };
  const args = ["<", "${workspaceFolder}/my input"];
  writeJson(path.join(folder, ".vscode", "launch.json"), {
    configurations: [{ ...launch, program: "${workspaceFolder}/sum", args }],
  });
  await openFolder(folder);
  assert.equal(await code.status.count(), 0);

  await code.run("heatlens: Profile This Program");
  await code.pick("Time");
  await code.pick("Sum");
  await eventuallyShows(code.terminal, /\d+ m?s +[\d.]+% +sum\.c:5/);
  await eventuallyShows(code.status, /perf\.data/);
  await code.goTo("sum.c", 5);
  await eventually(async () => assert.match(await code.caption(5), /^\d{3} ms|^[\d.]+ s/));
  await screenshot("first-use");
});
