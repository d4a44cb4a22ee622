// Old figures never look current.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { example, expectedCount, lineOf } from "../example";
import {
  code,
  expectCaption,
  folder,
  hotCount,
  hotLine,
  intersectLine,
  scenario,
  screenshot,
  showSidebar,
} from "../session";
import { eventually, eventuallyShows } from "../workbench";

const sumLine = lineOf("image.cpp", "sum += kernel");
const centerLine = lineOf("scene.cpp", "const Vec3 toCenter");

async function typeAtEnd(file: string, line: number, text: string): Promise<void> {
  await code.goTo(file, line);
  await code.page.keyboard.press("End");
  await code.page.keyboard.insertText(text);
}

async function rename(from: string, to: string): Promise<void> {
  await code.goTo(from, 1);
  await code.run("File: Reveal Active File in Explorer View");
  const input = code.page.locator(".explorer-folders-view .monaco-inputbox input");
  await eventually(async () => {
    await code.page.keyboard.press("F2");
    await input.fill(to, { timeout: 2000 });
  });
  await input.press("Enter");
  await eventually(() => assert(fs.existsSync(path.join(folder, to))));
}

scenario("stale: spill hints go while their function is edited, and come back", async () => {
  await code.goTo("image.cpp", sumLine);
  await eventually(async () => assert.match(await code.lineText(sumLine), /reload/));
  await typeAtEnd("image.cpp", lineOf("image.cpp", "float sum = 0"), " sum = 1;");
  await eventually(async () => assert.doesNotMatch(await code.lineText(sumLine), /reload/));
  await code.run("File: Revert File");
  await eventually(async () => assert.match(await code.lineText(sumLine), /reload/));
});

scenario("stale: an open report says so after an edit, and its links follow", async () => {
  await code.goTo("image.cpp", sumLine);
  await (await code.lensAbove(lineOf("image.cpp", "Image convolve("), /hot reload/)).click();
  await code.webview("h1");
  await typeAtEnd("image.cpp", 1, "\n\n\n");
  const report = await code.webview(".stale");
  await report.getByText(`line ${sumLine}`, { exact: true }).first().click();
  await code.run("View: Focus First Editor Group");
  await code.expectCursor("image.cpp", sumLine + 3);
  await screenshot("stale-report");
  await code.run("File: Revert File");
  await code.run("View: Close All Editors");
});

scenario("stale: the sidebar marks an edited line", async () => {
  await showSidebar();
  const row = code.rows("Hottest Lines").filter({ hasText: "const Vec3 toCenter" });
  await eventuallyShows(row, /^[\d.]+k/);
  await typeAtEnd("scene.cpp", centerLine, " // Edited.");
  await eventuallyShows(row, /^stale/);
  await screenshot("stale-sidebar");
  await code.run("File: Revert File");
  await eventuallyShows(row, /^[\d.]+k/);
});

scenario("stale: an edited file keeps its counts when it is renamed", async () => {
  await typeAtEnd("scene.cpp", centerLine - 1, "\n\n");
  await code.save();
  await rename("scene.cpp", "world.cpp");
  await showSidebar();
  const row = code.rows("Hottest Lines").filter({ hasText: "const Vec3 toCenter" });
  await eventuallyShows(row, new RegExp(`world\\.cpp:${centerLine + 2}`));
  await code.run("View: Close All Editors");
  await row.click();
  await code.expectCursor("world.cpp", centerLine + 2);
  await expectCaption(centerLine + 2, expectedCount("scene.cpp", centerLine));
  await expectCaption(hotLine + 2, hotCount);

  await code.run("View: Close All Editors");
  await code.run("heatlens: Show Flame Graph");
  const graph = await code.webview("g.frame");
  await graph.locator('g.frame[name="trace"] rect').first().dispatchEvent("click");
  await code.expectCursor("world.cpp", lineOf("scene.cpp", "Vec3 trace(") + 2);
  await graph.getByRole("button", { name: "Reset zoom" }).click();
  await code.run("View: Toggle Panel Visibility");

  await rename("world.cpp", "scene.cpp");
  await code.run("View: Close All Editors");
  fs.copyFileSync(path.join(example, "scene.cpp"), path.join(folder, "scene.cpp"));
  await code.goTo("scene.cpp", hotLine);
  await expectCaption(hotLine, hotCount);
});

scenario("stale: a pin is still shown while the profile is broken", async () => {
  const profile = path.join(folder, "raytracer.prof");
  await (await code.lensAbove(intersectLine, /contexts/)).click();
  await code.pick("inShadow");
  await code.pick("Pin the whole context");
  await eventuallyShows(code.status, /inShadow/);
  fs.appendFileSync(profile, "this is no profile\n");
  await code.status.locator(".codicon-error").waitFor();
  await eventuallyShows(code.status, /inShadow/);
  await code.status.click();
  await code.pick("Unpin");
  await expectCaption(hotLine, hotCount);
  fs.copyFileSync(path.join(example, "raytracer.prof"), profile);
  await code.status.locator(".codicon-flame").waitFor();
  await code.run("Notifications: Clear All Notifications");
});
