// The menu behind the status item: problems first, then what changes the counts, then the inputs.
import * as vscode from "vscode";
import type { Context } from "../context";
import type { HeatStore } from "../heatStore";
import type { Problem } from "../protocol";
import { type MenuItem, menuItem, separator, showMenu } from "../quickPick";
import { describeChoice, inputs, relativeIfInside } from "./inputs";

export function registerMenu(context: Context, heat: HeatStore): void {
  context.command("heatlens.showMenu", () =>
    showMenu(
      "heatlens",
      context.folder?.summary?.description ?? "",
      items(context, heat.problems()),
    ),
  );
}

function items({ failure, folder, visibility }: Context, problems: Problem[]): MenuItem[] {
  const menu: MenuItem[] = [];
  if (failure) {
    menu.push(problemItem({ severity: "error", message: failure, fix: "" }));
    menu.push(commandItem("gear", "Set the server path", "setServerPath"));
  }
  menu.push(...problems.map(problemItem));
  if (folder?.culprit?.input === "settings") {
    menu.push(commandItem("go-to-file", "Open .heatlens.yaml", "openSettingsFile"));
  }
  if (folder?.state === "ready" || folder?.pin) menu.push(separator("view"));
  if (folder?.pin) menu.push(commandItem("pinned", "Unpin", "unpin", folder.pin.label));
  if (folder?.selection) {
    menu.push(
      commandItem("filter", "Show all threads and times", "clearSelection", folder.selection),
    );
  }
  if (folder?.state === "ready") {
    if (folder.reaggregation) {
      menu.push(commandItem("discard", "Undo re-aggregation", "undo", folder.reaggregation.label));
    }
    if (folder.comparison) {
      const base = relativeIfInside(folder, folder.comparison.base);
      menu.push(commandItem("close", "Stop comparing", "stopComparing", `with ${base}`));
    }
    if (folder.summary?.event) {
      menu.push(commandItem("pulse", "Event...", "chooseEvent", folder.summary.event));
    }
    menu.push(
      visibility.isShown
        ? commandItem("eye-closed", "Hide heat", "toggle")
        : commandItem("eye", "Show heat", "toggle"),
      commandItem("flame", "Show flame graph", "showFlameGraph"),
      commandItem("graph-line", "Show timeline", "showTimeline"),
      commandItem("fold", "Re-aggregate cold contexts...", "reaggregate"),
      commandItem("git-compare", "Compare with another profile...", "compare"),
    );
  }
  if (folder) {
    menu.push(
      separator("inputs"),
      commandItem("record", "Profile this program...", "record"),
      commandItem("rocket", "Make it faster...", "try"),
      ...inputs.map((input) =>
        commandItem(input.icon, `${input.title}...`, input.command, describeChoice(folder, input)),
      ),
      commandItem("refresh", "Look for profiles again", "refresh"),
    );
  }
  menu.push(
    separator("server"),
    commandItem("output", "Show log", "showLog"),
    commandItem("debug-restart", "Restart", "restart"),
  );
  return menu;
}

function commandItem(icon: string, label: string, command: string, description?: string): MenuItem {
  return menuItem(icon, { label, description }, () =>
    vscode.commands.executeCommand(`heatlens.${command}`),
  );
}

/** A row cuts long text off, so choosing it shows the whole, in a dialog that parses no links. */
function problemItem({ severity, message, fix }: Problem): MenuItem {
  return menuItem(severity, { label: message, detail: fix }, () =>
    vscode.window.showInformationMessage(message, { modal: true, detail: fix }),
  );
}
