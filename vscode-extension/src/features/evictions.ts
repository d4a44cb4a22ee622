// Palette commands for the register allocator's reports. Its hints and lenses are plain LSP.
import * as vscode from "vscode";
import type { Context } from "../context";
import { placeOf, type Target } from "../place";

export function registerEvictions(context: Context): void {
  context.command("heatlens.showSpills", (target: Target) =>
    context.execute("heatlens.showEvictions", placeOf(target)),
  );
  for (const [id, command, title] of [
    ["heatlens.replay", "heatlens.replayAllocation", "Replaying register allocation"],
    ["heatlens.tune", "heatlens.tuneAllocation", "Tuning register allocation"],
  ] as const) {
    context.command(id, (target: Target) => {
      const place = placeOf(target);
      return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () =>
        context.execute(command, place),
      );
    });
  }
}
