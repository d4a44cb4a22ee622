import * as vscode from "vscode";
import { withoutIcons } from "./text";

export interface MenuItem extends vscode.QuickPickItem {
  run?: () => unknown;
}

/** `icon` is a codicon's name. All other text is shown as it is. */
export function menuItem(
  icon: string,
  text: Pick<MenuItem, "label" | "description" | "detail">,
  run: () => unknown,
): MenuItem {
  return {
    label: `$(${icon}) ${withoutIcons(text.label)}`,
    description: text.description && withoutIcons(text.description),
    detail: text.detail && withoutIcons(text.detail),
    run,
  };
}

export function separator(label: string): MenuItem {
  return { label, kind: vscode.QuickPickItemKind.Separator };
}

/** Shows a quick pick and runs the chosen item. */
export async function showMenu(
  title: string,
  placeHolder: string,
  items: MenuItem[],
): Promise<void> {
  const chosen = await vscode.window.showQuickPick(items, {
    title: withoutIcons(title),
    placeHolder,
    matchOnDescription: true,
    matchOnDetail: true,
  });
  await chosen?.run?.();
}
