import * as vscode from "vscode";
import type { Context } from "./context";
import type { Named } from "./protocol";
import { fittingName, messageOf, withoutIcons } from "./text";

export interface Row extends Pick<vscode.TreeItem, keyof vscode.TreeItem> {
  /** Set on rows that stand for a function. */
  function?: Named;
  /** Set on findings: their FILE:LINE. */
  place?: string;
  children?: () => Promise<Row[]>;
}

/** Shows rows in a view of the sidebar, and asks for them again when the profile changes. */
export function registerTree(
  context: Context,
  id: string,
  roots: () => Promise<Row[]>,
): { refresh: () => void } {
  const changed = context.own(new vscode.EventEmitter<undefined>());
  const provider: vscode.TreeDataProvider<Row> = {
    onDidChangeTreeData: changed.event,
    getTreeItem: (row) => Object.assign(new vscode.TreeItem(""), row),
    async getChildren(row) {
      if (context.state !== "ready") return [];
      try {
        return await (row ? row.children?.() : roots());
      } catch (error) {
        if (!context.isRunning) return []; // The view's welcome text says why.
        return [{ label: withoutIcons(messageOf(error)), iconPath: new vscode.ThemeIcon("error") }];
      }
    },
  };
  context.own(vscode.window.registerTreeDataProvider(id, provider));
  const refresh = () => changed.fire(undefined);
  context.onProfileChanged(refresh);
  return { refresh };
}

/** A row that opens a function. `figure` comes first, so that a long name cannot push it out. */
export function functionRow(
  context: Context,
  named: Named,
  figure: string,
  details: string[],
): Row {
  const name = fittingName(named, 30);
  return {
    function: named,
    label: withoutIcons(figure ? `${figure}  ${name}` : name),
    tooltip: withoutIcons([named.displayName, ...details].join("\n")),
    contextValue: "heatlens.function",
    command: {
      title: "Open",
      command: "heatlens.openFrame",
      arguments: [{ folder: context.folder?.uri, name: named.name }],
    },
  };
}
