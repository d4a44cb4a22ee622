// The tuning loop: record, edit, record again, and compare.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { writeJson } from "../codeServer";
import { example, lineOf } from "../example";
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
} from "../session";
import { eventually, eventuallyShows, textOf } from "../workbench";

const source = path.join(folder, "image.cpp");
const rootLine = lineOf("image.cpp", "value = std::sqrt");
const sumLine = lineOf("image.cpp", "sum += kernel");
const compile = ["-std=c++20", "-O2", "-g", "-fno-omit-frame-pointer"];
const loopLine = lineOf("scene.cpp", "for (const Sphere");
const others = ["main", "material", "scene"];
// A shell would expand this name.
const program = "ray $HOME *";
const objects = others.map((name) => `${name}.o`);
const link = [...compile, "image.cpp", ...objects, "-o", program];

async function recordCommand(command: string, kind = "Time"): Promise<void> {
  await code.run("heatlens: Profile This Program");
  await code.pick(kind);
  await code.quickPick.getByPlaceholder("./build/app").fill(command);
  await code.page.keyboard.press("Enter");
}

scenario("a recording that fails says why", async () => {
  await code.run("heatlens: Profile This Program");
  await eventuallyShows(code.quickPick, /Time and counts\s*to learn why loops are slow/);
  await code.page.keyboard.press("Escape");
  await recordCommand("./missing");
  await eventuallyShows(code.notifications, /No recording was made/);
  await eventuallyShows(code.terminal, /heatlens:[^]*missing/);
  await eventuallyShows(code.status, /raytracer\.prof/);
  await code.run("Notifications: Clear All Notifications");
});

scenario("a profile for the compiler is recorded, and its counts appear", async () => {
  const sources = others.map((name) => `${name}.cpp`);
  execFileSync("clang++-22", [...compile, "-c", ...sources], { cwd: folder });
  execFileSync("clang++-22", link, { cwd: folder });
  await code.goTo("image.cpp", sumLine);
  await recordCommand(`'./${program}' 60`, "Branches");
  await eventuallyShows(code.status, /profile\.afdo/);
  await eventuallyShows(code.terminal, /-fprofile-sample-use=/);
  await eventuallyShows(code.notifications, /private copy/);
  await code.run("Notifications: Clear All Notifications");
  await eventually(async () => assert.match(await code.caption(sumLine), /^[\d.]+k?$/));
});

scenario("a typed command is recorded, and its heat appears", async () => {
  await recordCommand(`'./${program}' 60`);
  await eventuallyShows(code.status, /perf\.data/);
  await eventually(async () => assert.match(await code.caption(sumLine), /^[\d.]+ m?s\b/));
  assert.doesNotMatch(await textOf(code.status), /against/);
  await screenshot("recorded");
});

scenario("a modelled loop's link measures it, and its verdict appears", async () => {
  await code.goTo("scene.cpp", loopLine);
  await (await code.lensAbove(loopLine, /^measure$/)).click();
  await code.quickPick.getByPlaceholder("./build/app").fill(`'./${program}' 60`);
  await code.page.keyboard.press("Enter");
  await eventuallyShows(code.terminal, /a loop in /);
  await eventuallyShows(code.status, /against/);
  await code.run("heatlens: Stop Comparing");
  await code.lensAbove(loopLine, /cycles an iteration/);
  await code.hoverOver(loopLine, /This loop: .*iterations/s);
  await screenshot("loop");
  await code.dismissHover();
});

scenario("a rewritten loop has no measured figure, also once it is saved and built", async () => {
  const scene = path.join(folder, "scene.cpp");
  const original = fs.readFileSync(scene, "utf8");
  const verdict = /cycles an iteration/;
  await (await code.lensAbove(loopLine, verdict)).click();
  const table = await code.webview("tr.instruction");
  await eventuallyShows(table.locator("body"), verdict);
  await code.goTo("scene.cpp", loopLine + 1);
  await code.page.keyboard.press("End");
  await code.page.keyboard.insertText(" if (limit < 0) break;");
  await code.page.keyboard.press("Home");
  await code.lensAbove(loopLine, /^stale/);
  await eventuallyShows(table.locator("body"), /Stale: this code is from before your edits/);
  assert.doesNotMatch(await textOf(table.locator("body")), verdict);
  await screenshot("stale-loop");

  await code.save();
  execFileSync(
    "clang++-22",
    link.map((word) => (word === "scene.o" ? scene : word)),
    { cwd: folder },
  );
  await eventuallyShows(table.locator("body"), /compiled from scene\.cpp/);
  assert.doesNotMatch(await textOf(table.locator("body")), verdict);
  await code.lensAbove(loopLine, /^stale/);
  await code.hoverOver(loopLine, /heatlens: time/);
  assert.doesNotMatch(await textOf(code.hover), verdict);
  await code.dismissHover();
  await code.run("View: Close All Editors");
  fs.writeFileSync(scene, original);
});

scenario("a launch configuration is built and recorded, and a slowdown shows", async () => {
  const slower = "for (int i = 0; i < 40; ++i) value = std::sqrt(compressed + value);";
  const original = fs.readFileSync(source, "utf8");
  fs.writeFileSync(source, original.replace("value = std::sqrt(compressed);", slower));
  writeJson(path.join(folder, ".vscode", "tasks.json"), {
    version: "2.0.0",
    tasks: [{ label: "build", type: "process", command: "clang++-22", args: link }],
  });
  const launch = { name: "Render", type: "cppdbg", request: "launch", preLaunchTask: "build" };
  writeJson(path.join(folder, ".vscode", "launch.json"), {
    configurations: [{ ...launch, program: `\${workspaceFolder}/${program}`, args: ["60"] }],
  });
  await code.page.setViewportSize({ width: 1440, height: 800 });
  await code.goTo("image.cpp", rootLine);
  // VS Code takes a moment to read the new files.
  await eventually(async () => {
    await code.page.keyboard.press("Escape");
    await code.run("heatlens: Profile This Program");
    await code.pick("Time");
    await code.quickPick.getByText("Render", { exact: true }).waitFor({ timeout: 1000 });
  });
  await code.pick("Render");
  await eventuallyShows(code.status, /against perf\.data\.old/);
  await eventually(async () =>
    assert.match(await code.caption(rootLine), /^[\d.]+( m?s)? → [\d.]+ m?s/),
  );
  assert.equal(await code.captionColor(rootLine), "rgb(255, 107, 102)");
  await code.run("View: Toggle Panel Visibility");
  await code.lensAbove(lineOf("image.cpp", "void toneMap"), /→.*\b[1-9]\d\.\d% (self|with calls)/);
  // The earlier recording had counts, and this one has none.
  await code.lensAbove(lineOf("image.cpp", "for (std::ptrdiff_t x"), /model:/);
  assert.equal(await code.lenses.filter({ hasText: /an iteration/ }).count(), 0);
  await screenshot("compare");
});

scenario("comparing recordings stops, and starts again with a chosen one", async () => {
  await code.run("heatlens: Stop Comparing");
  await eventually(async () => assert.match(await code.caption(rootLine), /^[\d.]+ m?s(?! →)/));
  await eventually(async () => assert.doesNotMatch(await textOf(code.status), /against/));
  await code.run("heatlens: Compare with Another Profile");
  await code.pick("perf.data.old");
  await eventually(async () => assert.match(await code.caption(rootLine), /→/));
  await code.run("heatlens: Choose Event");
  await code.pick(/cycles|clock/);
  await eventuallyShows(code.status, /against/);
});

scenario("spills have figures for the profiled code, and none for another build", async () => {
  const start = lineOf("image.cpp", "Image convolve(");
  const recordBuild = (flag: string) => {
    const options = {
      cwd: folder,
      env: {
        ...process.env,
        XDG_DATA_HOME: path.join(home, "share"),
        XDG_CACHE_HOME: path.join(home, "cache"),
      },
    };
    execFileSync(
      "clang++-22",
      ["-std=c++20", "-O2", "-g", flag, "image.cpp", ...objects, "-o", program],
      options,
    );
    execFileSync(server, ["record", "--", `./${program}`, "60"], { ...options, stdio: "pipe" });
  };
  await code.run("heatlens: Stop Comparing");
  fs.copyFileSync(path.join(example, "image.cpp"), source);
  recordBuild("-fomit-frame-pointer");
  await code.goTo("image.cpp", sumLine);
  await code.lensAbove(start, /^\d+ hot reloads?[^(]*$/);
  await code.hoverOver(sumLine, /is reloaded here.*takes about [\d.]+%/s);
  await code.dismissHover();
  recordBuild("-mtune=k8");
  await code.lensAbove(start, /different build/);
  await code.hoverOver(sumLine, /is reloaded here.*different build/s);
  assert.doesNotMatch(await textOf(code.hover), /takes about/);
  await code.dismissHover();
});

scenario("choosing a profile takes the place of the recording", async () => {
  await code.run("heatlens: Choose Profile");
  await code.pick("raytracer.prof");
  await eventuallyShows(code.status, /^(?!.*against).*raytracer\.prof/);
  for (const file of [program, "profile.afdo", "perf.data", "perf.data.old"])
    fs.rmSync(path.join(folder, file));
  fs.copyFileSync(path.join(example, "image.cpp"), source);
  await code.run("heatlens: Choose Profile");
  await code.pick("Choose automatically");
  await code.run("heatlens: Look for Profiles Again");
  await code.goTo("scene.cpp", hotLine);
  await expectCaption(hotLine, hotCount);
});
