// The packaged extension and the real server, in real VS Code. The tests share one window.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import type { Browser } from "playwright-core";
import { type CodeServer, startCodeServer } from "./codeServer";
import { example, expected, expectedCount, lineOf, readContexts, repository } from "./example";
import { eventually, eventuallyShows, launchBrowser, textOf, Workbench } from "./workbench";

const build = path.join(repository, "build");
const server = path.resolve(repository, process.env.HEATLENS_SERVER ?? "build/bin/heatlens");
const screenshots = path.join(build, "screenshots");
const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "heatlens-vscode-")));
const folder = path.join(home, "raytracer");

const intersectLine = lineOf("scene.cpp", "Hit intersect(");
const hotLine = lineOf("scene.cpp", "const float along =");
const hotCount = expectedCount("scene.cpp", hotLine);

let codeServer: CodeServer | undefined;
let browser: Browser | undefined;
let code: Workbench;

before(async () => {
  fs.cpSync(example, folder, { recursive: true });
  fs.rmSync(screenshots, { recursive: true, force: true });
  
  codeServer = await startCodeServer(home, path.join(build, "heatlens.vsix"), server);
  browser = await launchBrowser();
  code = await Workbench.open(browser, codeServer.address, folder);
});

after(async () => {
  await browser?.close();
  await codeServer?.stop();
  const logs = path.join(home, "data", "logs");
  if (fs.existsSync(logs)) fs.cpSync(logs, path.join(screenshots, "logs"), { recursive: true });
  fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
});

async function screenshot(name: string): Promise<void> {
  await code.page.screenshot({ path: path.join(screenshots, `${name}.png`) });
}

/** A test that leaves a picture of the window if it fails. */
function scenario(name: string, body: () => Promise<void>): void {
  test(name, async () => {
    try {
      await body();
    } catch (error) {
      await screenshot(`failed-${name.replace(/\W+/g, "-")}`);
      await code.dismissHover();
      throw error;
    }
  });
}

function exactly(count: number): RegExp {
  return new RegExp(`(?<![\\d,.])${count.toLocaleString("en-US")}(?![,.]?\\d|%)`);
}

/** Captions are rounded, as in "11.2k". */
async function expectCaption(line: number, count: number): Promise<void> {
  await eventually(async () => {
    const caption = await code.caption(line);
    const [, digits, unit] = /^([\d.]+)([kM]?)/.exec(caption) ?? [];
    const shown = Number(digits) * (unit === "M" ? 1e6 : unit === "k" ? 1e3 : 1);
    assert(
      Math.abs(shown - count) <= 0.006 * count,
      `line ${line} shows "${caption}", not ${count}`,
    );
  });
}

async function expectNoCaption(line: number): Promise<void> {
  await eventually(async () => assert.equal(await code.caption(line), ""));
}

async function showSidebar(): Promise<void> {
  await code.run("heatlens: Focus on Hottest Functions View");
  await code.view("Hottest Functions").waitFor();
}

scenario("a hot line shows its count, with no set-up", async () => {
  await code.goTo("scene.cpp", hotLine);
  await eventuallyShows(code.status, /raytracer\.prof/);
  await expectCaption(hotLine, hotCount);
  await expectNoCaption(lineOf("scene.cpp", "constexpr float epsilon"));
  await code.gutterBars.first().waitFor();
  await eventuallyShows(code.lenses, /%.*contexts/);
  await showSidebar();
  await eventuallyShows(code.rows("Callers and Callees"), /Callers/);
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

scenario("the tree lists callers, and opens them", async () => {
  await code.goTo("material.cpp", lineOf("material.cpp", "return intersect("));
  await code.run("heatlens: Show Callers and Callees");
  const rows = code.rows("Callers and Callees");
  await eventuallyShows(rows, /inShadow[^]*Callers[^]*Matte::shade[^]*Callees/);
  await rows.filter({ hasText: "Matte::shade" }).first().click();
  await code.expectCursor("material.cpp", lineOf("material.cpp", "Matte::shade("));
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
  await code.lenses
    .filter({ hasText: /contexts/ })
    .nth(1)
    .click();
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
  await code.run("View: Toggle Maximized Panel");
  await eventually(async () =>
    assert(((await graph.locator("main").boundingBox())?.height ?? 0) > 400),
  );
  await screenshot("flame-graph");
  await code.run("View: Toggle Maximized Panel");

  const unzoomed = await width();
  await frame.click();
  await code.expectCursor("image.cpp", lineOf("image.cpp", "Image convolve("));
  await eventually(async () => assert((await width()) > 1.5 * unzoomed));
  await graph.getByRole("button", { name: "Reset zoom" }).click();
  await eventually(async () => assert((await width()) < 1.1 * unzoomed));
});

scenario("counts take their colour from the theme", async () => {
  await code.goTo("scene.cpp", hotLine);
  const colors = new Set<string>();
  for (const theme of [
    "Light Modern",
    "Dark High Contrast",
    "Light High Contrast",
    "Dark Modern",
  ]) {
    await code.setTheme(theme);
    await eventually(async () => assert(!colors.has(await code.captionColor(hotLine))));
    colors.add(await code.captionColor(hotLine));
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
  await page.getByLabel("A context is cold below").fill(String(threshold));
  const row = page.locator("tr", { hasText: "1 frame" }).first();
  await eventuallyShows(row.locator("td").nth(1), exactly(remaining));
  assert.doesNotMatch(await textOf(code.status), /→/);
  await row.click();
  await page.getByRole("button", { name: "Apply" }).click();
  await eventuallyShows(code.status, sizes);
  await screenshot("reaggregate");
  await page.getByRole("button", { name: "Undo" }).click();
  await eventuallyShows(page.locator("#applied"), /as it is on disk/);
  assert.doesNotMatch(await textOf(code.status), /→/);

  const output = path.join(home, "smaller.prof");
  await page.getByRole("button", { name: "Save As" }).click();
  await code.chooseFile(output);
  await eventuallyShows(page.locator("#outcome"), /^Saved/);
  assert.equal(readContexts(output).length, remaining);
  assert.deepEqual(readContexts(path.join(folder, "raytracer.prof")), contexts);

  await page.getByLabel("Size budget", { exact: true }).fill("100");
  await page.getByRole("button", { name: "Apply" }).click();
  await eventuallyShows(code.status, /→ (100|\d\d) contexts/);
  await code.run("heatlens: Undo Re-aggregation");
  await eventuallyShows(page.locator("#applied"), /as it is on disk/);
  await code.run("View: Close All Editors");
});

scenario("another profile can be chosen, and its names stay text", async () => {
  const name = "$(bug)<img>[a](b)";
  const profile = path.join(home, "odd.prof");
  fs.writeFileSync(profile, `${name}:100:1\n 1: 100\n`);
  await code.goTo("scene.cpp", hotLine);
  await showSidebar();
  await code.run("heatlens: Choose Profile");
  await code.pick("Browse");
  await code.chooseFile(profile);
  await eventuallyShows(code.status, /odd\.prof/);
  await expectNoCaption(hotLine);

  const row = code.rows("Hottest Functions").first();
  await eventually(async () => assert((await textOf(row)).includes(name)));
  await row.click();
  await eventually(async () => assert((await textOf(code.notifications)).includes(name)));
  assert.equal(await code.notifications.locator("a").count(), 0);
  await code.run("heatlens: Show Flame Graph");
  const graph = await code.webview("g.frame");
  await eventually(async () =>
    assert((await graph.locator("#chart").textContent())?.includes(name)),
  );
  assert.equal(await graph.locator("img").count(), 0);

  await code.status.click();
  await code.quickPick.locator(".codicon-info, .codicon-warning").first().waitFor();
  await screenshot("no-heat");
  await code.pick("Profile...");
  await code.pick("Choose automatically");
  await expectCaption(hotLine, hotCount);
  await code.run("View: Toggle Panel Visibility");
});

scenario("a missing server is explained, and correcting the setting starts it", async () => {
  codeServer?.setServerPath(path.join(home, "missing"));
  await eventuallyShows(code.notifications, /server was not found.*heatlens\.serverPath/);
  await eventuallyShows(code.view("Hottest Functions"), /server is not running/);
  await expectNoCaption(hotLine);
  codeServer?.setServerPath(server);
  await expectCaption(hotLine, hotCount);
});

scenario("a folder without a profile says so", async () => {
  fs.rmSync(path.join(folder, "raytracer.prof"));
  await code.run("heatlens: Look for Profiles Again");
  await eventuallyShows(code.status, /No profile/);
  await eventuallyShows(code.view("Hottest Functions"), /No sample profile was found/);
  await expectNoCaption(hotLine);
  await screenshot("no-profile");
});
