// Commands and settings that concern the server process.
import * as vscode from "vscode";
import type { Context } from "../context";

const settingsReadAtStart = ["serverPath", "callHierarchy"];

export function registerServerCommands(context: Context): void {
  context.command("heatlens.restart", () => context.restart());
  context.command("heatlens.refresh", () => context.execute("heatlens.reload", {}));
  context.command("heatlens.showLog", () => context.log.show());
  context.command("heatlens.setServerPath", () =>
    vscode.commands.executeCommand("workbench.action.openSettings", "heatlens.serverPath"),
  );
  context.onSettingChanged(settingsReadAtStart, () => void context.restart());
}
