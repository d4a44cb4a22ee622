// The .vsix that HEATLENS_VSIX names, alone and with no setting, in real VS Code.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { startCodeServer } from "./codeServer";
import { example, expectedCount, lineOf } from "./example";
import { eventually, launchBrowser, Workbench } from "./workbench";

/** For each running heatlens that was started from under `folder`, the files that it has mapped. */
function serversUnder(folder: string): string[][] {
  return fs.readdirSync("/proc").flatMap((id) => {
    try {
      const program = fs.readlinkSync(`/proc/${id}/exe`);
      if (!program.startsWith(folder) || path.basename(program) !== "heatlens") return [];
      return [[...(fs.readFileSync(`/proc/${id}/maps`, "utf8").match(/\/.*/g) ?? [])]];
    } catch {
      return []; // It is no process, or has ended.
    }
  });
}

test("the extension runs its own server, unless the setting names another", async (context) => {
  const vsix = process.env.HEATLENS_VSIX;
  assert(vsix, "HEATLENS_VSIX is not set");
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "heatlens-vsix-")));
  const folder = path.join(home, "raytracer");
  const extensions = path.join(home, "extensions");
  fs.cpSync(example, folder, { recursive: true });
  const browser = await launchBrowser();
  context.after(() => browser.close());
  const codeServer = await startCodeServer(home, vsix, "");
  context.after(async () => {
    await codeServer.stop();
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  fs.rmSync(path.join(home, "data", "Machine", "settings.json"));

  const code = await Workbench.open(browser, codeServer.address, folder);
  const line = lineOf("scene.cpp", "const float along =");
  const count = new RegExp(expectedCount("scene.cpp", line).toLocaleString("en-US"));
  await code.goTo("scene.cpp", line);
  await code.trustFolder();
  await code.goTo("scene.cpp", line);
  await code.hoverOver(line, count);
  const llvm = serversUnder(extensions)
    .flat()
    .filter((file) => /libLLVM|libclang/.test(file));
  assert.notDeepEqual(llvm, []);
  assert.deepEqual(
    llvm.filter((file) => !file.startsWith(extensions)),
    [],
  );

  const installed = fs.readdirSync(extensions).find((name) => name.startsWith("heatlens."));
  assert(installed);
  const other = path.join(home, "other");
  fs.cpSync(path.join(extensions, installed, "server"), other, { recursive: true });
  codeServer.setServerPath(path.join(other, "bin", "heatlens"));
  await eventually(() => {
    assert.notEqual(serversUnder(other).length, 0);
    assert.equal(serversUnder(extensions).length, 0);
  });
  await code.hoverOver(line, count);
});
