// Callers, pins, the flame graph and re-aggregation.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { expectedCount, lineOf, readContexts } from "../example";
import {
  code,
  exactly,
  expectCaption,
  expectNoCaption,
  folder,
  home,
  hotCount,
  hotLine,
  intersectLine,
  scenario,
  screenshot,
} from "../session";
import { eventually, eventuallyShows, textOf } from "../workbench";

scenario("the tree lists callers, and opens them", async () => {
  await code.goTo("material.cpp", lineOf("material.cpp", "return intersect("));
  await code.run("heatlens: Show Callers and Callees");
  const rows = code.rows("Callers and Callees");
  await eventuallyShows(rows, /inShadow[^]*Callers[^]*Matte::shade[^]*Callees/);
  await rows.filter({ hasText: "Matte::shade" }).first().click();
  await code.expectCursor("material.cpp", lineOf("material.cpp", "Matte::shade("));
});

scenario("a pinned context shows only its own counts", async () => {
  const [shadow] = readContexts()
    .filter(
      ({ frames }) => frames.at(-1)?.includes("intersect") && frames.at(-2)?.includes("inShadow"),
    )
    .sort((a, b) => b.total - a.total);
  const pinnedCount = shadow?.counts.get(hotLine - intersectLine);
  assert(pinnedCount && pinnedCount < hotCount);
  const nearestOnly = lineOf("scene.cpp", "const Vec3 normal =");

  await code.goTo("scene.cpp", hotLine);
  await expectCaption(nearestOnly, expectedCount("scene.cpp", nearestOnly));
  await (await code.lensAbove(intersectLine, /contexts/)).click();
  await eventuallyShows(code.quickPick, /intersect: \d+ contexts/);
  await screenshot("contexts");
  await code.pick("inShadow");
  await code.pick("Pin the whole context");
  await eventuallyShows(code.status, /inShadow/);
  await expectCaption(hotLine, pinnedCount);
  await expectNoCaption(nearestOnly);
  await code.hoverOver(hotLine, exactly(pinnedCount));
  await screenshot("pinned");

  await code.status.click();
  await eventuallyShows(code.quickPick, /Unpin/);
  await screenshot("menu");
  await code.pick("Unpin");
  await expectCaption(hotLine, hotCount);
});

scenario("a frame in a hover opens the call", async () => {
  await code.goTo("scene.cpp", hotLine);
  await code.hoverOver(hotLine, /inShadow/);
  await code.hover.locator("a", { hasText: "inShadow" }).first().click();
  await code.expectCursor("material.cpp", lineOf("material.cpp", "return intersect("));
});

scenario("a file gets its own lenses though the focus leaves it at once", async () => {
  const openAndLeave = async (file: string) => {
    await code.page.locator(".tab", { hasText: file }).click();
    await code.page.keyboard.press("Control+0"); // Focuses the sidebar.
  };
  await code.goTo("scene.cpp", hotLine);
  await code.lensAbove(intersectLine, /^34\.8% self/);
  await code.goTo("material.cpp", lineOf("material.cpp", "return intersect("));
  await eventuallyShows(code.lenses, /32\.0% with calls/);
  // The first visit leaves the other file's lenses in VS Code's cache, and the next draws them.
  for (const file of ["scene.cpp", "material.cpp", "scene.cpp"]) {
    await openAndLeave(file);
    await code.page.waitForTimeout(500);
  }
  await code.lensAbove(intersectLine, /^34\.8% self/);
});

scenario("the flame graph searches, zooms and opens source", async () => {
  await code.goTo("scene.cpp", hotLine);
  await code.run("heatlens: Show Flame Graph");
  const graph = await code.webview("g.frame");
  const frame = graph.locator('g.frame[name*="convolve"] rect').first();
  const width = async () => (await frame.boundingBox())?.width ?? 0;
  await graph.getByLabel("Find functions").fill("operator[(");
  await eventuallyShows(graph.locator("#matches"), /^0 frames/);
  await graph.getByLabel("Find functions").fill("CONVOLVE");
  await eventuallyShows(graph.locator("#matches"), /^1 frame, \d/);
  await graph.getByLabel("Find functions").fill("");
  await code.growPanel(80);
  await screenshot("flame-graph");

  const unzoomed = await width();
  await frame.click();
  await code.expectCursor("image.cpp", lineOf("image.cpp", "Image convolve("));
  await eventually(async () => assert((await width()) > 1.5 * unzoomed));
  await graph.getByRole("button", { name: "Reset zoom" }).click();
  await eventually(async () => assert((await width()) < 1.1 * unzoomed));
});

scenario("counts take their colour from the theme", async () => {
  await code.goTo("scene.cpp", hotLine);
  await expectCaption(hotLine, hotCount);
  let previous = await code.captionColor(hotLine);
  for (const theme of [
    "Light Modern",
    "Dark High Contrast",
    "Light High Contrast",
    "Dark Modern",
  ]) {
    await code.setTheme(theme);
    await code.lensAbove(intersectLine, /^34\.8% self/);
    previous = await eventually(async () => {
      const color = await code.captionColor(hotLine);
      assert(color && color !== previous);
      return color;
    });
    await screenshot(theme.toLowerCase().replaceAll(" ", "-"));
  }
  await code.run("View: Toggle Panel Visibility");
});

scenario("re-aggregation is previewed, applied, undone and saved", async () => {
  const contexts = readContexts();
  const threshold = 5000;
  const leaves = contexts.map(({ frames, total }) =>
    total < threshold ? frames.slice(-1) : frames,
  );
  const remaining = new Set(leaves.map((frames) => frames.join())).size;
  const sizes = new RegExp(`${contexts.length} → ${remaining} contexts`);

  await code.run("heatlens: Re-aggregate Cold Contexts");
  const page = await code.webview("table td");
  await page.getByLabel("A context is cold below").fill("2.5");
  await eventuallyShows(page.locator("#mistake"), /must be a whole number/);
  await page.getByLabel("A context is cold below").fill(String(threshold));
  const row = page.locator("tr", { hasText: "1 frame" }).first();
  await eventuallyShows(row.locator("td").nth(1), exactly(remaining));
  assert.doesNotMatch(await textOf(code.status), /→/);
  await row.click();
  await page.getByRole("button", { name: "Apply" }).click();
  await eventuallyShows(code.status, sizes);
  await screenshot("reaggregate");
  const settings = path.join(folder, ".heatlens.yaml");
  fs.writeFileSync(settings, "unknown: key\n");
  await eventuallyShows(code.status, new RegExp(`${sizes.source}\\s+1`));
  fs.rmSync(settings);
  await page.getByRole("button", { name: "Undo" }).click();
  await eventuallyShows(page.locator("#applied"), /as it is on disk/);
  assert.doesNotMatch(await textOf(code.status), /→/);

  const output = path.join(home, "smaller.prof");
  await page.getByRole("button", { name: "Save As" }).click();
  await code.chooseFile(output);
  await eventuallyShows(page.locator("#outcome"), /^Saved/);
  assert.equal(readContexts(output).length, remaining);
  assert.deepEqual(readContexts(path.join(folder, "raytracer.prof")), contexts);
  assert.doesNotMatch(await textOf(code.status), /→/);
  const binary = path.join(home, "binary.prof");
  await page.getByLabel("Format").selectOption("ExtBinary");
  await page.getByRole("button", { name: "Save As" }).click();
  await code.chooseFile(binary);
  await eventuallyShows(page.locator("#outcome"), /^Saved.*binary/);
  assert(fs.readFileSync(binary).includes(0));

  await page.getByLabel("Size budget", { exact: true }).fill("100");
  await page.getByRole("button", { name: "Apply" }).click();
  await eventuallyShows(code.status, /→ (100|\d\d) contexts/);
  await code.run("heatlens: Undo Re-aggregation");
  await eventuallyShows(page.locator("#applied"), /as it is on disk/);
  await code.run("View: Close All Editors");
});
