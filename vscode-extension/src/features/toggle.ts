// Hides or shows all that heatlens adds to editors.
import * as vscode from "vscode";
import { InlayHintRequest } from "vscode-languageclient/node";
import type { Context } from "../context";
import type { HeatStore } from "../heatStore";
import { refreshLenses } from "./lenses";

export function registerToggle(context: Context, heat: HeatStore): void {
  context.command("heatlens.toggle", () => {
    const client = context.connection;
    context.visibility.toggle();
    heat.refresh();
    refreshLenses(context);
    for (const { document } of vscode.window.visibleTextEditors) {
      client
        .getFeature(InlayHintRequest.method)
        .getProvider(document)
        ?.onDidChangeInlayHints.fire();
    }
  });
}
