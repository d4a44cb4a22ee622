// Draws heat: a bar in the gutter, a mark in the overview ruler and the count at the line's end.
import * as vscode from "vscode";
import type { Context } from "../context";
import type { HeatStore } from "../heatStore";
import type { LineHeat } from "../protocol";
import { percent } from "../text";

// Gutter icons cannot use theme colours. The width tells the level too, for those who see no hue.
const bars = [
  { level: 1, width: 1.5, light: "#b4b4b4", dark: "#666666" },
  { level: 2, width: 3, light: "#dfb93f", dark: "#ab9248" },
  { level: 3, width: 5, light: "#f09a1f", dark: "#e39b32" },
  { level: 4, width: 7.5, light: "#ec6a1c", dark: "#f7772f" },
  { level: 5, width: 10, light: "#d92626", dark: "#f8504a" },
];

const smallestCallShare = 0.005;

export function registerDecorations(context: Context, heat: HeatStore): void {
  const types = new Map(bars.map((bar) => [bar.level, context.own(decorationType(bar))]));

  heat.onDraw((editor, file) => {
    const { document } = editor;
    const lines = file?.lines ?? [];
    const hinted = vscode.workspace
      .getConfiguration("heatlens", document)
      .get<boolean>("inlayHints");
    for (const [level, type] of types) {
      const decorations = lines
        .filter((line) => drawnLevel(line) === level && line.line < document.lineCount)
        .map((line): vscode.DecorationOptions => {
          const { end } = document.lineAt(line.line).range;
          const renderOptions = hinted ? undefined : { after: { contentText: caption(line) } };
          return { range: new vscode.Range(end, end), renderOptions };
        });
      editor.setDecorations(type, decorations);
    }
  });
  context.own(
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("heatlens.inlayHints")) heat.refresh();
    }),
  );
}

/** A line that was never sampled is drawn only if much runs under its calls. */
function drawnLevel(line: LineHeat): number {
  return line.level === 0 && (line.callShare ?? 0) >= smallestCallShare ? 1 : line.level;
}

function caption({ count, label, callShare = 0 }: LineHeat): string {
  const parts = count > 0 ? [label] : [];
  if (callShare >= smallestCallShare) parts.push(`${percent(callShare)} in calls`);
  return parts.join(" · ");
}

function decorationType({
  level,
  width,
  light,
  dark,
}: (typeof bars)[number]): vscode.TextEditorDecorationType {
  const color = new vscode.ThemeColor(`heatlens.level${level}`);
  return vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor:
      level >= 4 ? new vscode.ThemeColor(`heatlens.level${level}Background`) : undefined,
    overviewRulerColor: level >= 2 ? color : undefined,
    overviewRulerLane: vscode.OverviewRulerLane.Center,
    gutterIconSize: "cover",
    light: { gutterIconPath: barIcon(width, light) },
    dark: { gutterIconPath: barIcon(width, dark) },
    after: {
      color,
      margin: "0 0 0 3ch",
      fontStyle: "italic",
      fontWeight: level >= 4 ? "bold" : undefined,
    },
  });
}

function barIcon(width: number, color: string): vscode.Uri {
  const svg =
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" preserveAspectRatio="none">' +
    `<rect x="4" width="${width}" height="16" fill="${color}"/></svg>`;
  return vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}`);
}
