// Counts on lines, and the ways to get to them.
import assert from "node:assert/strict";
import { expected, expectedCount, lineOf } from "../example";
import {
  code,
  exactly,
  expectCaption,
  expectNoCaption,
  hotCount,
  hotLine,
  intersectLine,
  scenario,
  screenshot,
  serverStarts,
  showSidebar,
} from "../session";
import { eventually, eventuallyShows } from "../workbench";

scenario("nothing runs until the folder is trusted", async () => {
  await code.goTo("scene.cpp", hotLine);
  await eventuallyShows(code.trust, /Restricted Mode/);
  assert.equal(await code.status.count(), 0);
  assert.deepEqual(serverStarts(), []);
  await code.trustFolder();
  await code.status.waitFor();
});

scenario("a hot line shows its count, with no set-up", async () => {
  await code.goTo("scene.cpp", hotLine);
  await eventuallyShows(code.status, /raytracer\.prof/);
  await expectCaption(hotLine, hotCount);
  await expectNoCaption(lineOf("scene.cpp", "constexpr float epsilon"));
  await code.gutterBars.first().waitFor();
  await eventuallyShows(code.lenses, /%.*contexts/);
  await showSidebar();
  await eventuallyShows(code.rows("Callers and Callees"), /Callers/);
  await eventuallyShows(code.rows("Hottest Lines"), /kernel/);
  await eventuallyShows(code.rows("Hottest Lines"), /87\.4k \+ 101k\s+for \(const/);
  // Lenses that arrive move the lines, which closes a hover.
  await code.lensAbove(lineOf("scene.cpp", "for (const Sphere"), /cycles/);
  await code.progress.waitFor({ state: "hidden" });
  await code.hoverOver(hotLine, exactly(hotCount));
  await screenshot("hover");
  await code.dismissHover();
});

scenario("the sidebar jumps to the hottest line and to a function", async () => {
  await showSidebar();
  const hottest = expected.reduce((a, b) => (b.count > a.count ? b : a));
  await code.rows("Hottest Lines").first().click();
  await code.expectCursor(hottest.file, hottest.line);
  await code.rows("Hottest Functions").filter({ hasText: "intersect" }).click();
  await code.expectCursor("scene.cpp", intersectLine);
});

scenario("next and previous hot line skip the lines between", async () => {
  const sum = lineOf("image.cpp", "sum += kernel");
  const store = lineOf("image.cpp", "target[x] = sum");
  await code.goTo("image.cpp", sum);
  await expectCaption(sum, expectedCount("image.cpp", sum));
  await code.run("heatlens: Go to Next Hot Line");
  await code.expectCursor("image.cpp", store);
  await code.run("heatlens: Go to Previous Hot Line");
  await code.expectCursor("image.cpp", sum);
});

scenario("the toggle hides and shows counts, bars and lenses", async () => {
  await code.goTo("scene.cpp", hotLine);
  await expectCaption(hotLine, hotCount);
  await code.run("heatlens: Toggle Heat");
  await expectNoCaption(hotLine);
  await eventually(async () => assert.equal(await code.gutterBars.or(code.lenses).count(), 0));
  await code.run("heatlens: Toggle Heat");
  await expectCaption(hotLine, hotCount);
  await code.lenses.first().waitFor();
});

scenario("heat follows a line that an edit moves", async () => {
  await code.goTo("scene.cpp", hotLine - 1);
  await code.page.keyboard.press("End");
  await code.page.keyboard.press("Enter");
  await code.page.keyboard.type("int added;");
  await code.hoverOver(hotLine + 1, exactly(hotCount));
  await expectCaption(hotLine + 1, hotCount);
  await expectNoCaption(hotLine);
  await code.run("File: Revert File");
  await expectCaption(hotLine, hotCount);
});

scenario("an edited line is marked stale", async () => {
  await code.goTo("scene.cpp", hotLine);
  await code.page.keyboard.press("End");
  await code.page.keyboard.type(" along *= 2;");
  await eventually(async () => assert.equal(await code.caption(hotLine), "stale"));
  await screenshot("stale");
  await code.run("File: Revert File");
  await expectCaption(hotLine, hotCount);
});
