import * as vscode from "vscode";
import { sameUri } from "./place";

const pauseMs = 500;

/**
 * Calls back, after a pause, when lines may have other numbers in one of the files: by an edit, or
 * on disk.
 */
export function onLinesMoved(files: () => string[], listener: () => void): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  const changed = (uri: vscode.Uri) => {
    if (!files().some((file) => sameUri(file, uri))) return;
    clearTimeout(timer);
    timer = setTimeout(listener, pauseMs);
  };
  const watcher = vscode.workspace.createFileSystemWatcher("**/*");
  return vscode.Disposable.from(
    { dispose: () => clearTimeout(timer) },
    watcher,
    watcher.onDidChange(changed),
    watcher.onDidCreate(changed),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.some(({ range, text }) => !range.isSingleLine || text.includes("\n"))) {
        changed(document.uri);
      }
    }),
  );
}
