// The server for coding agents.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { writeJson } from "../codeServer";
import { code, folder, openFolder, scenario, screenshot } from "../session";
import { eventually, textOf } from "../workbench";

/** Throws if the list opened before the extension had registered its server. */
async function chooseForServer(action: string): Promise<void> {
  if (await code.quickPick.isVisible()) await code.page.keyboard.press("Escape");
  await code.run("MCP: List Servers");
  for (const hasText of ["heatlens", action]) {
    await code.quickPick.locator(".monaco-list-row", { hasText }).first().click({ timeout: 5000 });
  }
}

scenario("VS Code starts the server for agents", async () => {
  const project = path.join(folder, "with agents");
  writeJson(path.join(project, ".vscode", "settings.json"), { "chat.disableAIFeatures": false });
  fs.writeFileSync(path.join(project, "main.c"), "int main(void) {}\n");
  await openFolder(project);
  await code.goTo("main.c", 1);
  await code.status.waitFor();
  await eventually(() => chooseForServer("Start Server"));
  // On a start, VS Code sometimes opens its output at another channel.
  await eventually(async () => {
    await chooseForServer("Show Output");
    assert.match(await textOf(code.output), /Discovered \d\d tools/);
  });
  await screenshot("agents");
});
