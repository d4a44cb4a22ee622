// The packaged extension and the real server, in real VS Code. The tests share one window.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import type { Browser } from "playwright-core";
import { type CodeServer, startCodeServer, writeJson } from "./codeServer";
import { example, expected, expectedCount, lineOf, readContexts, repository } from "./example";
import { eventually, eventuallyShows, launchBrowser, textOf, Workbench } from "./workbench";

const build = path.join(repository, "build");
const server = path.resolve(repository, process.env.HEATLENS_SERVER ?? "build/bin/heatlens");
const screenshots = path.join(build, "screenshots");
const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "heatlens-vscode-")));
const folder = path.join(home, "raytracer");
const launcher = path.join(home, "launch-server");

const intersectLine = lineOf("scene.cpp", "Hit intersect(");
const hotLine = lineOf("scene.cpp", "const float along =");
const hotCount = expectedCount("scene.cpp", hotLine);

let codeServer: CodeServer | undefined;
let browser: Browser | undefined;
let code: Workbench;

before(async () => {
  fs.cpSync(example, folder, { recursive: true });
  fs.rmSync(screenshots, { recursive: true, force: true });
  // The launcher notes each server's process id, so that a test can count and crash them.
  fs.symlinkSync(server, `${launcher}.target`);
  fs.writeFileSync(`${launcher}.ids`, "");
  fs.writeFileSync(
    launcher,
    '#!/bin/sh\n[ "$1" = --stdio ] && echo $$ >>"$0.ids"\nexec "$0.target" "$@"\n',
    { mode: 0o755 },
  );
  // A folder must not choose what runs. If it could, no test would find a server.
  writeJson(path.join(folder, ".vscode", "settings.json"), { "heatlens.serverPath": "/bin/false" });

  codeServer = await startCodeServer(home, path.join(build, "heatlens.vsix"), launcher);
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

function serverStarts(): string[] {
  return fs.readFileSync(`${launcher}.ids`, "utf8").split("\n").filter(Boolean);
}

async function screenshot(name: string): Promise<void> {
  await code.page.screenshot({ path: path.join(screenshots, `${name}.png`) });
}

let windowIsSpoilt = false;

/** A test that leaves a picture if it fails. Later ones would each wait in vain, so they skip. */
function scenario(name: string, body: () => Promise<void>): void {
  test(name, async (context) => {
    if (windowIsSpoilt) {
      context.skip("an earlier test failed");
      return;
    }
    try {
      await body();
    } catch (error) {
      windowIsSpoilt = true;
      await screenshot("failed");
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
    const [, digits, decimals = "", unit] = /^(\d+(?:\.(\d+))?)([kM]?)/.exec(caption) ?? [];
    const scale = unit === "M" ? 1e6 : unit === "k" ? 1e3 : 1;
    assert(
      Math.abs(Number(digits) - count / scale) <= 0.51 / 10 ** decimals.length,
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

scenario("an edited line is marked stale", async () => {
  await code.goTo("scene.cpp", hotLine);
  await code.page.keyboard.press("End");
  await code.page.keyboard.type(" along *= 2;");
  await eventually(async () => assert.equal(await code.caption(hotLine), "stale"));
  await screenshot("stale");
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

scenario("a crashed server is restarted, three times at most", async () => {
  for (let crash = 1; crash <= 4; crash++) {
    await eventually(() => assert.equal(serverStarts().length, crash));
    await code.hoverOver(hotLine, exactly(hotCount));
    process.kill(Number(serverStarts().at(-1)), "SIGKILL");
  }
  await eventuallyShows(code.notifications, /stopped 4 times/);
  await eventuallyShows(code.status, /no server/);
  await expectNoCaption(hotLine);
  await screenshot("crashed");
  assert.equal(serverStarts().length, 4);
  await code.run("heatlens: Restart Server");
  await expectCaption(hotLine, hotCount);
});

scenario("a missing server is explained, and correcting the setting starts it", async () => {
  codeServer?.setServerPath(path.join(home, "missing"));
  await eventuallyShows(code.notifications, /server was not found.*heatlens\.serverPath/);
  await eventuallyShows(code.view("Hottest Functions"), /server is not running/);
  await expectNoCaption(hotLine);
  await screenshot("no-server");
  await code.page.getByRole("button", { name: "How to Get It", exact: true }).click();
  await eventuallyShows(
    await code.webview("pre").then((page) => page.locator("body")),
    /scripts\/build/,
  );
  await screenshot("walkthrough");
  await code.goTo("scene.cpp", hotLine);
  codeServer?.setServerPath(launcher);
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
