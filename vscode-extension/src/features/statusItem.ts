// Says in the status bar what the counts are of, and gives `when` clauses the same facts.
import path from "node:path";
import * as vscode from "vscode";
import type { Context } from "../context";
import type { HeatStore } from "../heatStore";
import type { FileHeat, Problem } from "../protocol";
import { exact, keepEnd, plural, withoutIcons } from "../text";
import { describeChoice, inputs, relativeIfInside } from "./inputs";

export function registerStatusItem(context: Context, heat: HeatStore): void {
  const item = context.own(
    vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left),
  );
  item.name = "heatlens";
  item.command = "heatlens.showMenu";

  const update = () => {
    const { folder, state } = context;
    const file = heat.get(vscode.window.activeTextEditor?.document);
    const problems = heat.problems();
    item.text = text(context, file, problems);
    item.tooltip = tooltip(context, problems);
    // A pin or a selection changes every count, so it must not be overlooked.
    const isNarrowed = folder?.pin ?? folder?.selection;
    const background =
      state === "error" || state === "noServer" ? "error" : isNarrowed && "warning";
    item.backgroundColor = background
      ? new vscode.ThemeColor(`statusBarItem.${background}Background`)
      : undefined;
    item.show();

    const facts = {
      state,
      culprit: folder?.culprit?.input,
      pinned: Boolean(folder?.pin),
      selected: Boolean(folder?.selection),
      reaggregated: Boolean(folder?.reaggregation),
      timed: folder?.summary?.unit === "ns",
      comparing: Boolean(folder?.comparison),
      fileHasHeat: Boolean(file?.functions.length),
    };
    for (const [key, value] of Object.entries(facts)) {
      void vscode.commands.executeCommand("setContext", `heatlens.${key}`, value);
    }
  };
  context.own(context.onStatusChanged(update));
  context.own(heat.onChanged(update));
}

function text(
  { state, folder, visibility }: Context,
  file: FileHeat | undefined,
  problems: Problem[],
): string {
  if (state === "noServer") return "$(error) heatlens: no server";
  // A pin outlasts a profile that is missing or broken for a while.
  const pin = folder?.pin ? [`$(pinned) ${withoutIcons(keepEnd(folder.pin.label, 44))}`] : [];
  const name = fileName(folder?.profile.path ?? "heatlens");
  if (state !== "ready") {
    const culprit = folder?.culprit ? fileName(folder.culprit.path) : name;
    const labels = {
      noProfile: "$(flame) No profile",
      error: `$(error) ${culprit}`,
      loading: `$(loading~spin) ${name}`,
    };
    return [labels[state], ...pin].join("  ");
  }

  const icon = !visibility.isShown
    ? "eye-closed"
    : file?.state === "loading"
      ? "loading~spin"
      : "flame";
  const parts = [`$(${icon}) ${name}`];
  const { event, events = [] } = folder?.summary ?? {};
  if (event && events.length > 1) parts.push(`$(pulse) ${withoutIcons(event)}`);
  if (folder?.comparison) {
    const { base, label = "" } = folder.comparison;
    parts.push(`$(git-compare) against ${fileName(base)}${label && `: ${label}`}`);
  }
  parts.push(...pin);
  if (folder?.selection) parts.push(`$(filter) ${withoutIcons(folder.selection)}`);
  if (folder?.reaggregation) {
    const { before, after } = folder.reaggregation;
    parts.push(`$(fold) ${exact(before)} → ${plural(after, "context")}`);
  }
  const serious = problems.filter((problem) => problem.severity !== "info").length;
  if (serious > 0) parts.push(`$(warning) ${serious}`);
  else if (file?.state === "ready" && file.lines.length === 0) parts.push("$(info) no heat here");
  return parts.join("  ");
}

function fileName(file: string): string {
  return withoutIcons(keepEnd(path.basename(file), 32));
}

/** Plain text, so that no name needs escaping. */
function tooltip({ failure, folder }: Context, problems: Problem[]): string {
  if (!folder) return failure ?? "heatlens";
  const paragraphs = [
    folder.summary?.description,
    folder.summary?.meaning,
    inputs.map((input) => `${input.title}: ${describeChoice(folder, input)}`).join("\n"),
    folder.comparison &&
      `Compared with ${relativeIfInside(folder, folder.comparison.base)}: ${folder.comparison.details ?? ""}. Red lines have grown, and blue ones have shrunk.`,
    folder.pin && `Only this context is counted: ${folder.pin.label}`,
    folder.selection && `Only this part is counted: ${folder.selection}`,
    folder.reaggregation && `Re-aggregated: ${folder.reaggregation.label}`,
    ...problems.map((problem) => `${problem.message} ${problem.fix}`),
  ];
  return withoutIcons(paragraphs.filter(Boolean).join("\n\n"));
}
