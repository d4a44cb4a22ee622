import * as vscode from "vscode";
import type { Place } from "./protocol";

/** What a command is run on: a lens or a hover passes a place, a menu a URI, the palette nothing. */
export type Target<P extends Place = Place> = P | vscode.Uri | undefined;

export function placeOf<P extends Place>(target: Target<P>): P | Place {
  if (target && !(target instanceof vscode.Uri)) return target;
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error("Put the cursor in a function first.");
  return { uri: editor.document.uri.toString(), line: editor.selection.active.line };
}

/** Shows a line for a page that lies beside the source, and never in the page's own column. */
export async function showBeside(page: vscode.WebviewPanel, { uri, line }: Place): Promise<void> {
  const columns = [
    ...vscode.window.visibleTextEditors.filter(({ document }) => sameUri(uri, document.uri)),
    ...vscode.window.tabGroups.all,
  ].map(({ viewColumn }) => viewColumn);
  await vscode.window.showTextDocument(vscode.Uri.parse(uri), {
    viewColumn: columns.find((column) => column !== page.viewColumn) ?? vscode.ViewColumn.Beside,
    selection: new vscode.Range(line, 0, line, 0),
    preserveFocus: true,
  });
}

/** The server and VS Code may escape one URI differently. */
export function sameUri(uri: string, other: vscode.Uri): boolean {
  return vscode.Uri.parse(uri).toString() === other.toString();
}
