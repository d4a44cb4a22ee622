// The tree of one function's callers and callees. Each level narrows to the chain above it.
import * as vscode from "vscode";
import type { Context } from "../context";
import type { Call, Direction, Named } from "../protocol";
import { plural } from "../text";
import { functionRow, registerTree, type Row } from "../tree";
import { contextsAt } from "./contexts";

export function registerCalls(context: Context): void {
  let chosen: { folder: string | undefined; function: Named } | undefined;

  const tree = registerTree(context, "heatlens.calls", async () => {
    const folder = context.folder?.uri;
    const root =
      chosen && chosen.folder === folder && (await isInProfile(context, chosen.function))
        ? chosen.function
        : (await context.request("heatlens/hottest", { folder, by: "cost", limit: 1 }))
            .functions[0];
    if (!root) return [];
    const heading = {
      ...functionRow(context, root, "", []),
      iconPath: new vscode.ThemeIcon("symbol-function"),
    };
    return [heading, group(context, root, "callers"), group(context, root, "callees")];
  });

  // The editor's context menu passes a URI, and a view's button passes its row.
  context.command("heatlens.showCalls", async (from?: Row | vscode.Uri) => {
    const named = from instanceof vscode.Uri ? undefined : from?.function;
    chosen = { folder: context.folder?.uri, function: named ?? (await contextsAt(context)) };
    tree.refresh();
    await vscode.commands.executeCommand("heatlens.calls.focus");
  });
}

/** A function that was chosen in one profile may be missing from the next. */
function isInProfile(context: Context, named: Named): Promise<boolean> {
  return rows(context, [named.name], "callers").then(
    () => true,
    () => false,
  );
}

function group(context: Context, root: Named, direction: Direction): Row {
  return {
    id: `${direction} ${root.name}`,
    label: direction === "callers" ? "Callers" : "Callees",
    iconPath: new vscode.ThemeIcon(direction === "callers" ? "call-incoming" : "call-outgoing"),
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    children: () => rows(context, [root.name], direction),
  };
}

async function rows(context: Context, path: string[], direction: Direction): Promise<Row[]> {
  const { entries } = await context.request("heatlens/calls", {
    folder: context.folder?.uri,
    path,
    direction,
  });
  if (entries.length === 0) return [{ label: "", description: `no ${direction} in the profile` }];
  return entries.map((call) => ({
    ...callRow(context, call),
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    children: () =>
      rows(
        context,
        direction === "callers" ? [call.name, ...path] : [...path, call.name],
        direction,
      ),
  }));
}

function callRow(context: Context, call: Call): Row {
  const figure = call.samples > 0 ? call.shareLabel : "";
  const details = call.samples > 0 ? [call.label] : [];
  const how = call.inlined ? "inlined" : call.calls > 0 ? plural(call.calls, "call") : "";
  return { ...functionRow(context, call, figure, details), description: how };
}
