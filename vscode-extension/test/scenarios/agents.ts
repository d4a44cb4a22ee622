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
  await code.run("MCP: List Servers");
  await code.pick("heatlens");
  await code.pick("Start Server");
  await eventually(async () => {
    await code.page.keyboard.press("Escape");
    await code.run("MCP: List Servers");
    await code.quickPick.getByText("Running").waitFor({ timeout: 3000 });
  });
  await eventuallyShows(code.quickPick, /heatlens\s*Running/);
  await screenshot("agents");
});
