// The walkthrough, and the page that says how to get the server.
import { setTimeout as pause } from "node:timers/promises";
import * as vscode from "vscode";
import type { Context } from "../context";

export function registerHelp(context: Context): void {
  const open = () =>
    vscode.commands.executeCommand("workbench.action.openWalkthrough", "heatlens.heatlens#start");
  let wasOpened = false;
  context.command("heatlens.showWalkthrough", async () => {
    await open();
    if (wasOpened) return;
    wasOpened = true;
    // VS Code may only now start to read the extensions' walkthroughs, and shows its own meanwhile.
    await pause(1000);
    await open();
  });
  context.command("heatlens.showServerHelp", () =>
    vscode.commands.executeCommand(
      "markdown.showPreview",
      vscode.Uri.joinPath(context.extensionUri, "media", "walkthrough", "server.md"),
    ),
  );
}
