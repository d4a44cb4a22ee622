// Marks edited lines that took the place of sampled ones, so that they are not taken for cold.
import * as vscode from "vscode";
import type { Context } from "../context";
import type { HeatStore } from "../heatStore";

export function registerStaleMarks(context: Context, heat: HeatStore): void {
  const type = context.own(
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      after: {
        contentText: "stale",
        color: new vscode.ThemeColor("heatlens.level1"),
        margin: "0 0 0 3ch",
        fontStyle: "italic",
      },
    }),
  );
  heat.onDraw((editor, file) => {
    const { document } = editor;
    const lines = file?.staleLines.filter((line) => line < document.lineCount) ?? [];
    editor.setDecorations(
      type,
      lines.map((line) => document.lineAt(line).range),
    );
  });
}
