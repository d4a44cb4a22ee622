// The sidebar's list of what to do first.
import * as vscode from "vscode";
import type { Context } from "../context";
import { onFilesChanged } from "../edits";
import type { Finding } from "../protocol";
import { fileAndLine, withoutIcons } from "../text";
import { registerTree, type Row } from "../tree";

export function registerFindings(context: Context): void {
  let files: string[] = [];
  const list = registerTree(context, "heatlens.findings", async () => {
    const { findings } = await context.request("heatlens/findings", {
      folder: context.folder?.uri,
    });
    files = [...new Set(findings.flatMap(({ location }) => location?.uri ?? []))];
    return findings.map((finding) => findingRow(context, finding));
  });
  context.own(onFilesChanged(() => files, list.refresh));
}

function findingRow(context: Context, finding: Finding): Row {
  const { location, profiledLine, stale } = finding;
  const place = location ? fileAndLine(location.uri, location.range.start.line) : "no line";
  // A label cannot show code as code.
  const summary = finding.summary.replaceAll("`", "");
  const details = [...finding.evidence, finding.next];
  return {
    label: withoutIcons(`${stale ? "stale" : finding.shareLabel}  ${summary}`),
    description: withoutIcons(place),
    tooltip: withoutIcons([`${place}: ${finding.summary}`, ...details].join("\n")),
    contextValue: "heatlens.finding",
    place: location
      ? `${vscode.Uri.parse(location.uri).fsPath}:${location.range.start.line + 1}`
      : undefined,
    iconPath: new vscode.ThemeIcon(stale ? "history" : "lightbulb"),
    command: location
      ? {
          title: "Open",
          command: "heatlens.openLine",
          arguments: [{ folder: context.folder?.uri, uri: location.uri, profiledLine }],
        }
      : undefined,
  };
}
