// The server for coding agents.
import { code, scenario, screenshot } from "../session";
import { eventually, eventuallyShows } from "../workbench";

scenario("VS Code starts the server for agents", async () => {
  await code.goTo("scene.cpp", 1);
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
  await code.pick("heatlens");
  await code.pick("Stop Server");
});
