// What the register allocator did to `convolve`, which has 25 weights for 16 registers.
import assert from "node:assert/strict";
import { lineOf } from "../example";
import { code, scenario, screenshot } from "../session";
import { eventually, eventuallyShows } from "../workbench";

const sumLine = lineOf("image.cpp", "sum += kernel");

scenario("a hot reload has an eviction hint", async () => {
  await code.goTo("image.cpp", sumLine);
  await eventually(async () => assert.match(await code.lineText(sumLine), /reload.*kernel/));
  // Lenses that arrive move the lines, which closes a hover.
  await code.lensAbove(lineOf("image.cpp", "for (std::ptrdiff_t x"), /cycles/);
  await code.hoverOver(sumLine, /reload/);
  await screenshot("evictions");
  await code.dismissHover();
});

scenario("the toggle hides eviction hints and diagnostics", async () => {
  const marks = code.hints.or(code.page.locator(".squiggly-hint"));
  await code.page.locator(".squiggly-hint").first().waitFor({ state: "attached" });
  await code.run("heatlens: Toggle Heat");
  await eventually(async () => assert.equal(await marks.count(), 0));
  await code.run("heatlens: Toggle Heat");
  await code.page.locator(".squiggly-hint").first().waitFor({ state: "attached" });
  await code.hints.first().waitFor();
});

scenario("replaying the evictions opens a report", async () => {
  await code.goTo("image.cpp", sumLine);
  await code.run("heatlens: Replay Register Allocation");
  const report = await code.webview("h1");
  await eventuallyShows(report.locator("body"), /Registers in image.cpp.*score/is);
  await screenshot("replay");
  await code.run("View: Close All Editors");
});

scenario("tuning a function opens a report", async () => {
  await code.goTo("image.cpp", lineOf("image.cpp", "value = std::sqrt"));
  await code.run("heatlens: Tune Register Allocation");
  const report = await code.webview("h1");
  await eventuallyShows(report.locator("body"), /toneMap.* policies/);
  await screenshot("tune");
  await code.run("View: Close All Editors");
});
