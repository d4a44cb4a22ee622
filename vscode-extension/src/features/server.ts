// Commands and settings that concern the server process.
import * as vscode from "vscode";
import type { Context } from "../context";

const settingsReadAtStart = ["heatlens.serverPath", "heatlens.callHierarchy"];

export function registerServerCommands(context: Context): void {
  context.command("heatlens.restart", () => context.restart());
  context.command("heatlens.refresh", () => context.execute("heatlens.reload", {}));
  context.command("heatlens.showLog", () => context.log.show());
  context.command("heatlens.setServerPath", () =>
    vscode.commands.executeCommand("workbench.action.openSettings", "heatlens.serverPath"),
  );
  context.own(
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (settingsReadAtStart.some((setting) => change.affectsConfiguration(setting)))
        void context.restart();
    }),
  );
}
