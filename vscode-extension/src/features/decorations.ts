// Draws heat: a bar in the gutter, a mark in the overview ruler and the count at the line's end.
// During a comparison heat is grey, so that red and blue mean slower and faster and nothing else.
import * as vscode from "vscode";
import type { Context } from "../context";
import type { HeatStore } from "../heatStore";
import type { Mark } from "../protocol";

interface Style {
  /** Gutter icons cannot use theme colours. The shape tells as much, for those who see no hue. */
  icon: { path: string; light: string; dark: string };
  color: string;
  inRuler?: boolean;
  strong?: boolean;
}

const grey = { light: "#b4b4b4", dark: "#666666" };
const bars = [
  { level: 1, width: 1.5, ...grey },
  { level: 2, width: 3, light: "#dfb93f", dark: "#ab9248" },
  { level: 3, width: 5, light: "#f09a1f", dark: "#e39b32" },
  { level: 4, width: 7.5, light: "#ec6a1c", dark: "#f7772f" },
  { level: 5, width: 10, light: "#d92626", dark: "#f8504a" },
];
const arrows = {
  slower: { path: "M3 12h11L8.5 3z", light: "#d92626", dark: "#f8504a" },
  faster: { path: "M3 4h11L8.5 13z", light: "#1668dc", dark: "#4da3ff" },
};

export function registerDecorations(context: Context, heat: HeatStore): void {
  const types = new Map<string, vscode.TextEditorDecorationType>();
  const add = (name: string, style: Style) => types.set(name, context.own(decorationType(style)));
  for (const { level, width, light, dark } of bars) {
    const path = `M4 0h${width}v16H4z`;
    const color = `level${level}`;
    add(color, { icon: { path, light, dark }, color, inRuler: level >= 2, strong: level >= 4 });
    add(`grey${level}`, { icon: { path, ...grey }, color: "level1" });
  }
  for (const [color, icon] of Object.entries(arrows)) {
    add(color, { icon, color, inRuler: true, strong: true });
  }

  const waiting = context.own(
    vscode.window.createTextEditorDecorationType({
      overviewRulerColor: new vscode.ThemeColor("heatlens.waiting"),
      overviewRulerLane: vscode.OverviewRulerLane.Center,
      after: {
        color: new vscode.ThemeColor("heatlens.waiting"),
        margin: "0 0 0 2ch",
        fontStyle: "italic",
      },
    }),
  );

  heat.onDraw((editor, file) => {
    const { document } = editor;
    const hinted = vscode.workspace.getConfiguration("heatlens", document).get("inlayHints");
    const marks = (file?.marks ?? []).filter((mark) => mark.line < document.lineCount);
    const palette = file?.changes.length ? "grey" : "level";
    const typeOf = (mark: Mark) => mark.trend ?? `${palette}${mark.level}`;
    const after = (line: number, caption?: string): vscode.DecorationOptions => {
      const { end } = document.lineAt(line).range;
      const renderOptions = caption ? { after: { contentText: caption } } : undefined;
      return { range: new vscode.Range(end, end), renderOptions };
    };
    // With inlay hints on, those show the count and the waiting. A change holds the count.
    for (const [name, type] of types) {
      const decorations = marks
        .filter((mark) => typeOf(mark) === name)
        .map(({ line, change, count, calls }) =>
          after(line, [change ?? (hinted ? "" : count), calls].filter(Boolean).join(" · ")),
        );
      editor.setDecorations(type, decorations);
    }
    const waits = marks.filter((mark) => mark.waits);
    editor.setDecorations(
      waiting,
      waits.map((mark) => after(mark.line, hinted ? "" : mark.waits)),
    );
  });
  context.onSettingChanged(["inlayHints"], () => heat.refresh());
}

function decorationType({ icon, color, inRuler, strong }: Style): vscode.TextEditorDecorationType {
  const themed = new vscode.ThemeColor(`heatlens.${color}`);
  return vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: strong ? new vscode.ThemeColor(`heatlens.${color}Background`) : undefined,
    overviewRulerColor: inRuler ? themed : undefined,
    overviewRulerLane: vscode.OverviewRulerLane.Center,
    gutterIconSize: "cover",
    light: { gutterIconPath: iconUri(icon.path, icon.light) },
    dark: { gutterIconPath: iconUri(icon.path, icon.dark) },
    after: {
      color: themed,
      margin: "0 0 0 3ch",
      fontStyle: "italic",
      fontWeight: strong ? "bold" : undefined,
    },
  });
}

function iconUri(path: string, color: string): vscode.Uri {
  const svg =
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" preserveAspectRatio="none">' +
    `<path d="${path}" fill="${color}"/></svg>`;
  return vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}`);
}
