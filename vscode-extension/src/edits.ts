import * as vscode from "vscode";
import { sameUri } from "./place";

const pauseMs = 500;

/** Where a line is after an edit. Lines start at 0. */
export function lineAfter(
  { range, text }: vscode.TextDocumentContentChangeEvent,
  line: number,
): number {
  const added = text.split("\n").length - 1 - (range.end.line - range.start.line);
  return range.end.isBeforeOrEqual(new vscode.Position(line, 0)) ? line + added : line;
}

/** Calls back, after a pause, when one of the files has changed: by an edit, or on disk. */
export function onFilesChanged(files: () => string[], listener: () => void): vscode.Disposable {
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
      if (contentChanges.length > 0) changed(document.uri);
    }),
  );
}
