// From a slow program to an applied, measured edit, without typing in a terminal.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { repository } from "../example";
import { code, folder, scenario, screenshot } from "../session";
import { eventually, eventuallyShows } from "../workbench";

const files = ["Makefile", "app.cpp", "words.cpp", "words.h"];
const functionLine = 3;

async function giveCommand(): Promise<void> {
  await code.quickPick.getByPlaceholder("./build/app").fill("./app");
  await code.page.keyboard.press("Enter");
}

scenario("trials: a slow program gets a measured edit", async () => {
  for (const file of files) {
    fs.copyFileSync(path.join(repository, "tests/data/trials", file), path.join(folder, file));
  }
  execFileSync("make", ["--silent"], { cwd: folder });
  await code.run("heatlens: Profile This Program");
  await code.pick("Allocations");
  await giveCommand();
  await eventuallyShows(code.status, /perf\.data/);
  await code.goTo("app.cpp", 10);
  await eventually(async () => assert.match(await code.lineText(10), /3\.15?M\sallocations/));
  await screenshot("allocations");

  await code.run("heatlens: Focus on What to Do First View");
  // The tree was left at a function of the example, which this program lacks.
  await eventuallyShows(code.rows("Callers and Callees").first(), /\bmain\b/);
  const finding = code.rows("What to Do First").filter({ hasText: "allocator" });
  await finding.hover();
  await finding.getByRole("button", { name: /Try This/ }).click();
  await giveCommand();
  const offer = code.page.getByRole("button", { name: "Make the Edit" });
  await offer.waitFor({ timeout: 300_000 });
  await eventuallyShows(code.notifications, /faster with .*const reference/);
  await code.webview("pre");
  await screenshot("try");
  await offer.click();
  await code.expectCursor("words.cpp", functionLine);
  await eventually(async () =>
    assert.match(await code.lineText(functionLine), /const\sstd::vector/),
  );
  await screenshot("try-applied");

  await code.save();
  await code.page.locator(".tab.dirty", { hasText: "words.h" }).click();
  await code.save();
  await eventually(() =>
    assert.match(fs.readFileSync(path.join(folder, "words.h"), "utf8"), /const/),
  );
  await code.run("View: Close All Editors");
  await code.run("Notifications: Clear All Notifications");
  for (const made of [...files, "app", "app.o", "words.o", "perf.data"]) {
    fs.rmSync(path.join(folder, made));
  }
  await code.run("heatlens: Restart Server");
  await eventuallyShows(code.status, /raytracer\.prof/);
});
