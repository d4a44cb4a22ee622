// Lets the user choose the profile, the binary and the compile database. A choice is a setting.
import path from "node:path";
import * as vscode from "vscode";
import type { Context } from "../context";
import type { FolderStatus } from "../protocol";
import { menuItem, separator, showMenu } from "../quickPick";
import { saveSetting } from "../settings";
import { withoutOverrides } from "./overrides";

export const inputs = [
  { setting: "profile", title: "Profile", icon: "graph", command: "chooseProfile" },
  { setting: "binary", title: "Binary", icon: "file-binary", command: "chooseBinary" },
  {
    setting: "compileCommandsDir",
    title: "Compile database",
    icon: "database",
    command: "chooseCompileCommands",
  },
] as const;

type Input = (typeof inputs)[number];

export function registerInputs(context: Context): void {
  for (const input of inputs) {
    context.command(`heatlens.${input.command}`, () => {
      if (!context.folder) throw new Error(context.failure ?? "Open a folder first.");
      return choose(context, context.folder, input);
    });
  }
  context.command("heatlens.openSettingsFile", () => {
    const file = context.folder?.culprit?.path;
    return file && vscode.window.showTextDocument(vscode.Uri.file(file));
  });
}

export function describeChoice(folder: FolderStatus, input: Input): string {
  const { path: file, origin } = folder[input.setting];
  return file ? `${relativeIfInside(folder, file)} (${origin})` : "none";
}

async function choose(context: Context, folder: FolderStatus, input: Input): Promise<void> {
  const root = vscode.Uri.parse(folder.uri);
  const choice = folder[input.setting];
  const set = async (value: string | undefined) => {
    await saveSetting(root, input.setting, value);
    // The setting may be as it was, with a recording shown in its place.
    if (input.setting === "profile") {
      await context.execute("heatlens.setOptions", { folder: folder.uri, ...withoutOverrides });
    }
  };

  const browse = async () => {
    const isDirectory = input.setting === "compileCommandsDir";
    const picked = await vscode.window.showOpenDialog({
      title: input.title,
      defaultUri: root,
      canSelectFiles: !isDirectory,
      canSelectFolders: isDirectory,
    });
    if (picked?.[0]) await set(relativeIfInside(folder, picked[0].fsPath));
  };

  const files = new Set([...(choice.path ? [choice.path] : []), ...choice.candidates]);
  const items = [...files].map((file) => {
    const label = relativeIfInside(folder, file);
    return file === choice.path
      ? menuItem("check", { label, description: `in use (${choice.origin})` }, () => set(label))
      : menuItem("blank", { label }, () => set(label));
  });
  items.push(
    separator(""),
    menuItem("folder-opened", { label: "Browse..." }, browse),
    menuItem("search", { label: "Choose automatically" }, () => set(undefined)),
  );
  if (input.setting === "binary") {
    const text = { label: "Use no binary", description: "parse the source instead" };
    items.push(menuItem("circle-slash", text, () => set("none")));
  }
  await showMenu(input.title, "The choice is kept in the folder's settings", items);
}

/** Relative paths keep the folder's settings fit to share. */
export function relativeIfInside(folder: FolderStatus, file: string): string {
  const root = vscode.Uri.parse(folder.uri).fsPath;
  const relative = path.relative(root, path.resolve(root, file));
  return relative.split(path.sep)[0] === ".." ? file : relative || ".";
}
