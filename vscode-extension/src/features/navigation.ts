// Moves the cursor from one hot line to the next, around the file.
import * as vscode from "vscode";
import type { Context } from "../context";
import type { HeatStore } from "../heatStore";
import { inform } from "../notify";

export function registerNavigation(context: Context, heat: HeatStore): void {
  context.command("heatlens.nextHotLine", () => move(heat, "next"));
  context.command("heatlens.previousHotLine", () => move(heat, "previous"));
}

function move(heat: HeatStore, way: "next" | "previous"): void {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  const hot = (heat.get(editor.document)?.lines ?? [])
    .filter(({ temperature, line }) => temperature === "hot" && line < editor.document.lineCount)
    .map(({ line }) => line)
    .sort((a, b) => a - b);
  const here = editor.selection.active.line;
  const line =
    way === "next"
      ? (hot.find((line) => line > here) ?? hot[0])
      : (hot.findLast((line) => line < here) ?? hot.at(-1));
  if (line === undefined) {
    const [problem] = heat.problems();
    inform(`No line of this file is hot. ${problem ? `${problem.message} ${problem.fix}` : ""}`);
    return;
  }
  const start = new vscode.Position(
    line,
    editor.document.lineAt(line).firstNonWhitespaceCharacterIndex,
  );
  editor.selection = new vscode.Selection(start, start);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
