// What to do first, and heat on a struct's definition.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { repository } from "../example";
import { code, folder, home, scenario, screenshot, server } from "../session";
import { eventually, eventuallyShows } from "../workbench";

const files = ["order.h", "orders.cpp"];
const structLine = 3;
const priceLine = 8;
const loopLine = 8;

scenario("data: the first finding leads the sidebar, and opens its loop", async () => {
  for (const file of files) {
    fs.copyFileSync(path.join(repository, "tests/data/fields", file), path.join(folder, file));
  }
  const env = {
    ...process.env,
    XDG_DATA_HOME: path.join(home, "share"),
    XDG_CACHE_HOME: path.join(home, "cache"),
  };
  const options = { cwd: folder, env, stdio: "pipe" } as const;
  execFileSync("g++", ["-O2", "-g", "orders.cpp", "-o", "orders"], options);
  execFileSync(server, ["record", "--counts", "-o", "orders.perf", "--", "./orders"], options);
  await code.run("heatlens: Look for Profiles Again");
  await eventuallyShows(code.status, /orders\.perf/);
  await code.run("heatlens: Focus on What to Do First View");
  const first = code.rows("What to Do First").first();
  await eventuallyShows(first, /a loop in total: memory/);
  await first.click();
  await code.expectCursor("orders.cpp", loopLine);
  await code.lensAbove(loopLine, /cycles an iteration: memory/);
  await screenshot("findings");
});

scenario("data: a struct shows its layout and the cost of its fields", async () => {
  await code.goTo("order.h", structLine);
  const lens = await code.lensAbove(structLine, /208 bytes, 8 padding · 4 cache lines/);
  await eventually(async () => assert.match(await code.lineText(priceLine), /[\d.]+\sms/));
  await code.hoverOver(structLine, /Side by side they would fit in 1/);
  await screenshot("fields");
  await code.dismissHover();
  await lens.click();
  await eventuallyShows(code.page.locator(".editor-instance .view-lines").last(), /offset/);

  await code.goTo("order.h", structLine);
  await code.run("Quick Fix...");
  await code.page
    .locator(".action-widget")
    .getByText(/Put the costly fields first/)
    .waitFor();
  await code.page.keyboard.press("Enter");
  await eventually(async () => assert.match(await code.lineText(structLine + 1), /next|price/));
  await screenshot("fields-reordered");
  await code.run("File: Revert File");
  await code.run("Notifications: Clear All Notifications");

  await code.run("View: Close All Editors");
  for (const made of [...files, "orders", "orders.perf"]) fs.rmSync(path.join(folder, made));
  await code.run("heatlens: Look for Profiles Again");
  await eventuallyShows(code.status, /raytracer\.prof/);
});
