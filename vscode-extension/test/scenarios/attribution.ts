// What misled a new user: time in a library, a slow load, and comparisons by share.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { writeJson } from "../codeServer";
import {
  code,
  expectCaption,
  folder,
  home,
  hotCount,
  hotLine,
  scenario,
  screenshot,
  server,
  showSidebar,
} from "../session";
import { eventually, eventuallyShows, textOf } from "../workbench";

const program = `#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <vector>
struct Node { Node *next; char rest[120]; };
[[gnu::noinline]] long chase(Node *node) {
  for (long i = 0; i < 3000000; ++i)
    node = node->next;
  return node->rest[0];
}
[[gnu::noinline]] int repeats(const std::vector<int> &ids) {
  int twice = 0;
  for (size_t i = 0; i < ids.size(); ++i)
    twice += std::find(ids.begin() + i + 1, ids.end(), ids[i]) != ids.end();
  return twice;
}
[[gnu::noinline]] long hash(unsigned long x) {
  for (long i = 0; i < 150000000; ++i) x = x * 6364136223846793005 + (x >> 33);
  return x;
}
int main(int count, char **) {
  if (count > 1 && hash(count)) std::abort();
  std::vector<int> ids(std::getenv("IDS") ? std::atoi(std::getenv("IDS")) : 90000);
  std::iota(ids.begin(), ids.end(), 0);
  std::vector<Node> nodes(1 << 19);
  for (size_t i = 0; i < nodes.size(); ++i) nodes[i].next = &nodes[(i * 40501 + 1) % nodes.size()];
  return repeats(ids) + chase(nodes.data()) + hash(count) == 1;
}
`;
const [loadLine, findLine, hashLine] = [8, 14, 18];
const gate = (base: string, profile: string) =>
  execFileSync(server, ["diff", "--base", base, "--profile", profile, "--fail-slower", "10"], {
    cwd: folder,
    env: { ...process.env, XDG_CACHE_HOME: home, XDG_DATA_HOME: home },
    stdio: "pipe",
  });

async function milliseconds(line: number): Promise<number> {
  const [, number = "0", unit] = /^([\d.]+) (m?s)/.exec(await code.caption(line)) ?? [];
  return Number(number) * (unit === "s" ? 1000 : 1);
}

async function launch(name: string): Promise<void> {
  // VS Code takes a moment to read a new launch.json.
  await eventually(async () => {
    await code.page.keyboard.press("Escape");
    await code.run("heatlens: Profile This Program");
    await code.pick("Time");
    await code.quickPick.getByText(name).waitFor({ timeout: 1000 });
  });
  await code.pick(name);
}

scenario("attribution: library time and a slow load are on my lines", async () => {
  fs.writeFileSync(path.join(folder, "ids.cpp"), program);
  execFileSync("g++", ["-O2", "-g", "ids.cpp", "-o", "ids"], { cwd: folder });
  fs.writeFileSync(path.join(folder, "few.env"), '# Fewer.\r\nIDS="30000"\r\n');
  const common = { type: "cppdbg", request: "launch", program: "${workspaceFolder}/ids" };
  writeJson(path.join(folder, ".vscode", "launch.json"), {
    configurations: [
      { ...common, name: "Many ids" },
      { ...common, name: "Few ids", envFile: "${workspaceFolder}/few.env" },
      { ...common, name: "Crashing", args: ["now"] },
    ],
  });
  await code.page.setViewportSize({ width: 1440, height: 900 });
  await code.goTo("ids.cpp", findLine);
  await launch("Many ids");
  await eventually(async () => assert((await milliseconds(findLine)) > 100));
  assert((await milliseconds(loadLine)) > 4 * (await milliseconds(loadLine - 1)));
  await code.run("View: Toggle Panel Visibility");
  await showSidebar();
  await eventuallyShows(code.view("Hottest Lines"), /std::find/);
  assert.doesNotMatch(await textOf(code.view("Hottest Lines")), /stl_algobase/);
  await screenshot("cost");
  await code.run("heatlens: Toggle Library Lines");
  await eventuallyShows(code.view("Hottest Lines"), /stl_algobase|predefined_ops/);
  await code.run("heatlens: Toggle Library Lines");
});

scenario("attribution: a faster line says so, and an untouched one stays grey", async () => {
  await launch("Few ids");
  await eventuallyShows(code.status, /against perf\.data\.old: [\d.]+ m?s → [\d.]+ m?s/);
  await eventually(async () => assert.match(await code.caption(findLine), /s → [\d.]+ ms$/));
  assert.notEqual(await code.captionColor(findLine), "rgb(255, 107, 102)");
  assert.match(await code.caption(hashLine), /^[\d.]+ ms$/);
  await eventuallyShows(code.view("Hottest Lines"), /→/);
  await code.run("View: Toggle Panel Visibility");
  await code.hoverOver(findLine, /This line: .* faster[^]*The program: /);
  assert.doesNotMatch(await textOf(code.hover), /\d,\d{3},\d{3}|nanoseconds/);
  await screenshot("faster");
  await code.dismissHover();
  assert.throws(() => gate("perf.data", "perf.data.old"), /repeats is slower/);
});

scenario("attribution: a crash is named", async () => {
  await launch("Crashing");
  await eventuallyShows(code.notifications, /crashed with SIGABRT/);
  await code.run("Notifications: Clear All Notifications");
  await code.run("heatlens: Stop Comparing");
  for (const file of ["ids", "ids.cpp", "perf.data", "perf.data.old", ".vscode/launch.json"]) {
    fs.rmSync(path.join(folder, file));
  }
  await code.run("heatlens: Choose Profile");
  await code.pick("Choose automatically");
  await code.run("heatlens: Look for Profiles Again");
  await code.run("View: Close All Editors");
  await code.goTo("scene.cpp", hotLine);
  await expectCaption(hotLine, hotCount);
});
