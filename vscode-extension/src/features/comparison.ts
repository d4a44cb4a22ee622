// Chooses the profile to compare with. The choice lasts until the server ends.
import * as vscode from "vscode";
import type { Context } from "../context";
import { menuItem, separator, showMenu } from "../quickPick";
import { relativeIfInside } from "./inputs";

export function registerComparison(context: Context): void {
  context.command("heatlens.compare", () => chooseBase(context));
  context.command("heatlens.stopComparing", () =>
    context.execute("heatlens.setOptions", { folder: context.folder?.uri, base: "none" }),
  );
}

function chooseBase(context: Context): Promise<void> {
  const folder = context.readyFolder;
  const compareWith = (base: string) =>
    context.execute("heatlens.setOptions", { folder: folder.uri, base });
  const browse = async () => {
    const picked = await vscode.window.showOpenDialog({
      title: "The earlier profile",
      defaultUri: vscode.Uri.parse(folder.uri),
    });
    if (picked?.[0]) await compareWith(picked[0].fsPath);
  };

  const items = folder.baseCandidates.map((file) =>
    menuItem("git-compare", { label: relativeIfInside(folder, file) }, () => compareWith(file)),
  );
  items.push(separator(""), menuItem("folder-opened", { label: "Browse..." }, browse));
  return showMenu("Compare with", "Choose the earlier profile", items);
}
