// Recording and comparing override settings in the server. A later setting must win over them.
import * as vscode from "vscode";
import type { Context } from "../context";
import type { Overrides, Selection } from "../protocol";
import { messageOf } from "../text";

export const withoutSelection: Selection = { thread: null, from: null, to: null };
/** A base, an event and a selection belong to the profile that they were chosen for. */
export const withoutOverrides: Overrides = {
  profile: null,
  base: null,
  event: null,
  ...withoutSelection,
};

export function registerOverrides(context: Context): void {
  context.own(
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (!context.isRunning) return;
      for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
        const changed = (key: string) => change.affectsConfiguration(`heatlens.${key}`, uri);
        const dropped = Object.entries(withoutOverrides).filter(
          ([key]) => changed(key) || changed("profile"),
        );
        if (dropped.length === 0) continue;
        context
          .execute("heatlens.setOptions", {
            folder: uri.toString(),
            ...Object.fromEntries(dropped),
          })
          .catch((error: unknown) => context.log.warn(messageOf(error)));
      }
    }),
  );
}
