import * as vscode from "vscode";

/** Keeps a choice in the settings of the folder that holds `scope`, or else in the user's. */
export async function saveSetting(
  scope: vscode.Uri,
  key: string,
  value: string | undefined,
): Promise<void> {
  const target = vscode.workspace.getWorkspaceFolder(scope)
    ? vscode.ConfigurationTarget.WorkspaceFolder
    : vscode.ConfigurationTarget.Global;
  const settings = () => vscode.workspace.getConfiguration("heatlens", scope);
  await settings().update(key, value, target);
  // A value from the user's or the workspace's settings may show through.
  if (value === undefined && settings().get(key)) await settings().update(key, "", target);
}
