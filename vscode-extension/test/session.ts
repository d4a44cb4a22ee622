// The one window that all scenarios share, on a copy of the example.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import type { Browser } from "playwright-core";
import { type CodeServer, startCodeServer, writeJson } from "./codeServer";
import { example, expectedCount, lineOf, repository } from "./example";
import { eventually, launchBrowser, Workbench } from "./workbench";

const build = path.join(repository, "build");
export const server = path.resolve(repository, process.env.HEATLENS_SERVER ?? "build/bin/heatlens");
const screenshots = path.join(build, "screenshots");
export const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "heatlens-vscode-")));
export const folder = path.join(home, "raytracer");
export const launcher = path.join(home, "launch-server");

export const intersectLine = lineOf("scene.cpp", "Hit intersect(");
export const hotLine = lineOf("scene.cpp", "const float along =");
export const hotCount = expectedCount("scene.cpp", hotLine);

export let codeServer: CodeServer | undefined;
let browser: Browser | undefined;
export let code: Workbench;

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
  writeJson(path.join(folder, ".vscode", "settings.json"), {
    "heatlens.serverPath": "/bin/false",
    "heatlens.cpu": "skylake",
  });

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

/** The window loads anew, so no extension has started yet. */
export async function openFolder(other: string): Promise<void> {
  assert(codeServer);
  const { page } = code;
  await page.goto(`${codeServer.address}/?folder=${encodeURIComponent(other)}`);
  await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
}

export function serverStarts(): string[] {
  return fs.readFileSync(`${launcher}.ids`, "utf8").split("\n").filter(Boolean);
}

export async function screenshot(name: string): Promise<void> {
  await code.page.screenshot({
    path: path.join(screenshots, `${name}.png`),
    animations: "disabled",
  });
}

let windowIsSpoilt = false;

/** A test that leaves a picture if it fails. Later ones would each wait in vain, so they skip. */
export function scenario(name: string, body: () => Promise<void>): void {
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

export function exactly(count: number): RegExp {
  return new RegExp(`(?<![\\d,.])${count.toLocaleString("en-US")}(?![,.]?\\d|%)`);
}

/** Captions are rounded, as in "11.2k". */
export async function expectCaption(line: number, count: number): Promise<void> {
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

export async function expectNoCaption(line: number): Promise<void> {
  await eventually(async () => assert.equal(await code.caption(line), ""));
}

export async function showSidebar(): Promise<void> {
  await code.run("heatlens: Focus on Hottest Functions View");
  await code.view("Hottest Functions").waitFor();
}
