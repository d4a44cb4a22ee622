// Whatever leads to a line follows it through edits.
import fs from "node:fs";
import path from "node:path";
import { example, expectedCount, lineOf } from "../example";
import { code, expectCaption, folder, hotCount, hotLine, scenario, showSidebar } from "../session";
import { eventuallyShows } from "../workbench";

const loopLine = lineOf("scene.cpp", "for (const Sphere");
const centerLine = lineOf("scene.cpp", "const Vec3 toCenter");
const traceLine = lineOf("scene.cpp", "Vec3 trace(");

scenario("edits: the sidebar and the flame graph follow a saved edit", async () => {
  await showSidebar();
  await code.goTo("scene.cpp", loopLine - 1);
  const row = code.rows("Hottest Lines").filter({ hasText: "const Vec3 toCenter" });
  await eventuallyShows(row, new RegExp(`scene\\.cpp:${centerLine}`));
  await code.page.keyboard.press("End");
  await code.page.keyboard.type("\n\n\n");
  await code.save();
  await row.click();
  await code.expectCursor("scene.cpp", centerLine + 3);
  await eventuallyShows(row, new RegExp(`scene\\.cpp:${centerLine + 3}`));

  await code.run("View: Close All Editors");
  await code.run("heatlens: Show Flame Graph");
  const graph = await code.webview("g.frame");
  await graph.locator('g.frame[name="trace"] rect').first().dispatchEvent("click");
  await code.expectCursor("scene.cpp", traceLine + 3);
  await graph.getByRole("button", { name: "Reset zoom" }).click();
  await code.run("View: Toggle Panel Visibility");

  await code.run("View: Close All Editors");
  fs.copyFileSync(path.join(example, "scene.cpp"), path.join(folder, "scene.cpp"));
  await eventuallyShows(row, new RegExp(`scene\\.cpp:${centerLine}`));
});

scenario("edits: a line that Alt+Up moves keeps its count, and so does its neighbour", async () => {
  await code.goTo("scene.cpp", hotLine);
  await expectCaption(hotLine, hotCount);
  await code.page.keyboard.press("Alt+ArrowUp");
  await code.hoverOver(centerLine, /count/);
  await expectCaption(centerLine, hotCount);
  await expectCaption(hotLine, expectedCount("scene.cpp", centerLine));
  await code.run("File: Revert File");
  await expectCaption(hotLine, hotCount);
});

scenario("edits: Save As keeps the counts", async () => {
  const copy = path.join(folder, "copy.cpp");
  await code.goTo("scene.cpp", hotLine);
  await expectCaption(hotLine, hotCount);
  await code.run("File: Save As...");
  await code.chooseFile(copy);
  await eventuallyShows(code.page.locator(".tab.active"), /copy\.cpp/);
  await expectCaption(hotLine, hotCount);
  await code.run("View: Close All Editors");
  fs.rmSync(copy);
});
