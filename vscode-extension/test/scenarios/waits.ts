// Waits on their lines, and the timeline.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { repository } from "../example";
import { code, folder, home, scenario, screenshot, server } from "../session";
import { eventually, eventuallyShows, textOf } from "../workbench";

const file = "phases.cpp";
const source = fs.readFileSync(path.join(repository, "tests/data/waits", file), "utf8");
const lineOf = (text: string) => source.split("\n").findIndex((line) => line.includes(text)) + 1;
const lockLine = lineOf("guard(table)");
const holderLine = lineOf("sleep_for(20ms)");
const computeLine = lineOf("state = state * state");

scenario("waits: a line shows its waiting, and its hover leads to the holder", async () => {
  fs.writeFileSync(path.join(folder, file), source);
  const env = {
    ...process.env,
    XDG_DATA_HOME: path.join(home, "share"),
    XDG_CACHE_HOME: path.join(home, "cache"),
  };
  const options = { cwd: folder, env, stdio: "pipe" } as const;
  execFileSync("g++", ["-std=c++20", "-O2", "-g", file, "-o", "phases"], options);
  execFileSync(server, ["record", "-o", "waits.perf", "--", "./phases"], options);
  await code.run("heatlens: Look for Profiles Again");
  await eventuallyShows(code.status, /waits\.perf/);
  await code.goTo(file, lockLine);
  await eventually(async () =>
    assert.match(await code.caption(lockLine), /waits [\d.]+ m?s · held by compact/),
  );
  await code.hoverOver(lockLine, /for the lock table.*its holder was waiting in compact/s);
  await screenshot("waits");
  await code.hover.getByText("compact", { exact: true }).first().click();
  await code.expectCursor(file, holderLine);
});

scenario("waits: a range or a thread of the timeline filters all heat, by keyboard", async () => {
  await code.run("heatlens: Show Timeline");
  const timeline = await code.webview(".thread");
  await eventuallyShows(timeline.locator("#rows"), /main[^]*compact/);
  await code.goTo(file, lockLine);
  for (const theme of ["Light Modern", "Dark High Contrast", "Dark Modern"]) {
    await code.setTheme(theme);
    await screenshot(`timeline-${theme.replaceAll(" ", "-").toLowerCase()}`);
  }

  // The program first waits, and then computes.
  const rows = timeline.locator("#rows");
  await rows.press("End");
  await code.page.keyboard.down("Shift");
  for (let step = 0; step < 5; step++) await code.page.keyboard.press("ArrowLeft");
  await code.page.keyboard.up("Shift");
  await eventuallyShows(code.status, /[\d.]+ s to [\d.]+ s/);
  // No line has a caption while the selection loads, so both must hold at once.
  await eventually(async () => {
    assert.equal(await code.caption(lockLine), "");
    assert.match(await code.caption(computeLine), /^[\d.]+ ms/);
  });
  await screenshot("timeline-range");

  await rows.press("Escape");
  await eventually(async () => assert.match(await code.caption(lockLine), /waits/));
  await rows.press("ArrowDown");
  await rows.press("Enter");
  await eventuallyShows(code.status, /thread \d+/);
  await eventually(async () => assert.equal(await code.caption(computeLine), ""));
  await timeline
    .getByRole("button", { name: /asleep/ })
    .first()
    .click();
  await code.expectCursor(file, holderLine);
  await timeline.getByRole("button", { name: "Show all" }).click();
  await eventually(async () => assert.doesNotMatch(await textOf(code.status), /thread/));

  await code.run("View: Toggle Panel Visibility");
  await code.run("View: Close All Editors");
  for (const made of [file, "phases", "waits.perf"]) fs.rmSync(path.join(folder, made));
  await code.run("heatlens: Look for Profiles Again");
  await eventuallyShows(code.status, /raytracer\.prof/);
});
