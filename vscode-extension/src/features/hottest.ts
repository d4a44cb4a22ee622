// The sidebar's lists of the hottest functions and lines.
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import type { Context } from "../context";
import { onFilesChanged } from "../edits";
import type { Hottest } from "../protocol";
import { fileAndLine, withoutIcons } from "../text";
import { functionRow, registerTree, type Row } from "../tree";

export function registerHottest(context: Context): void {
  const settings = () => vscode.workspace.getConfiguration("heatlens", null);
  const showsLibraries = () => settings().get("libraryLines", false);
  context.command("heatlens.toggleLibraryLines", () =>
    settings().update("libraryLines", !showsLibraries(), vscode.ConfigurationTarget.Global),
  );

  // Both lists come from one answer, which can be slow to make.
  let answer: Promise<Hottest> | undefined;
  let files: string[] = [];
  const ask = async () => {
    const found = await context.request("heatlens/hottest", {
      folder: context.folder?.uri,
      by: "cost",
      libraries: showsLibraries(),
    });
    const rows = [...found.functions, ...found.lines];
    files = [...new Set(rows.flatMap(({ location }) => location?.uri ?? []))];
    return found;
  };
  const hottest = () => (answer ??= ask());
  context.onProfileChanged(() => (answer = undefined));

  const lists = [
    registerTree(context, "heatlens.functions", async () => {
      const rows = (await hottest()).functions.map((cost) => hotFunctionRow(context, cost));
      return rows.length > 0 ? rows : [emptyRow("No function has samples")];
    }),
    registerTree(context, "heatlens.lines", async () => {
      const rows = (await hottest()).lines.map((line) => hotLineRow(context, line));
      return rows.length > 0 ? rows : [emptyRow("No source was found for the samples")];
    }),
  ];
  const refresh = () => {
    answer = undefined;
    for (const list of lists) list.refresh();
  };
  context.own(onFilesChanged(() => files, refresh));
  context.onSettingChanged(["libraryLines"], refresh);
}

function emptyRow(label: string): Row {
  return {
    label,
    iconPath: new vscode.ThemeIcon("info"),
    command: { title: "Show Problems", command: "heatlens.showMenu" },
  };
}

function hotFunctionRow(context: Context, cost: Hottest["functions"][number]): Row {
  const row = functionRow(context, cost, cost.change ?? cost.costLabel ?? cost.selfLabel, [
    `${cost.selfLabel} in its own instructions`,
    `${cost.totalLabel} with the code inlined into it`,
    `${cost.inclusiveLabel} with everything under it`,
  ]);
  row.description = cost.location ? place(cost.location) : "no source";
  if (cost.trend) row.iconPath = trendIcon(cost.trend);
  return row;
}

function hotLineRow(context: Context, line: Hottest["lines"][number]): Row {
  const text = line.text.trim();
  const cost = line.parts ? `${line.parts.own} + ${line.parts.library}` : line.label;
  const explained = line.parts ? `${cost} in library code` : cost;
  const figure = line.stale ? "stale" : (line.change ?? cost);
  const doubt = line.stale ? "\nThis line has been edited since it was profiled." : "";
  return {
    label: withoutIcons(`${figure}  ${text}`),
    description: place(line.location),
    tooltip: withoutIcons(
      `${text}\n${explained} at ${place(line.location)}\nin ${line.displayName}${doubt}`,
    ),
    iconPath: iconOf(line),
    // The server finds where the line is at the time of the click.
    command: {
      title: "Open",
      command: "heatlens.openLine",
      arguments: [
        { folder: context.folder?.uri, uri: line.location.uri, profiledLine: line.profiledLine },
      ],
    },
  };
}

function iconOf({ stale, trend, level }: Hottest["lines"][number]): vscode.ThemeIcon {
  if (stale) return new vscode.ThemeIcon("history");
  if (trend) return trendIcon(trend);
  return new vscode.ThemeIcon(
    "flame",
    new vscode.ThemeColor(`heatlens.level${Math.max(level, 1)}`),
  );
}

function trendIcon(trend: "slower" | "faster"): vscode.ThemeIcon {
  const arrow = trend === "slower" ? "triangle-up" : "triangle-down";
  return new vscode.ThemeIcon(arrow, new vscode.ThemeColor(`heatlens.${trend}`));
}

function place(location: Location): string {
  return withoutIcons(fileAndLine(location.uri, location.range.start.line));
}
