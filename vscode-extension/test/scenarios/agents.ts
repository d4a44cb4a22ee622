// The server for coding agents.
import fs from "node:fs";
import path from "node:path";
import { writeJson } from "../codeServer";
import { code, folder, openFolder, scenario, screenshot } from "../session";
import { eventually, eventuallyShows } from "../workbench";

scenario("VS Code starts the server for agents", async () => {
  const project = path.join(folder, "with agents");
  writeJson(path.join(project, ".vscode", "settings.json"), { "chat.disableAIFeatures": false });
  fs.writeFileSync(path.join(project, "main.c"), "int main(void) {}\n");
  await openFolder(project);
  await code.goTo("main.c", 1);
  await code.status.waitFor();
  // The list may open before the extension has registered its server.
  const row = (text: string) => code.quickPick.locator(".monaco-list-row", { hasText: text });
  await eventually(async () => {
    if (await code.quickPick.isVisible()) await code.page.keyboard.press("Escape");
    await code.run("MCP: List Servers");
    await row("heatlens").first().click({ timeout: 5000 });
    await row("Start Server").first().waitFor({ timeout: 5000 });
  });
  await code.pick("Start Server");
  await eventuallyShows(code.output, /Discovered \d\d tools/);
  await screenshot("agents");
});
