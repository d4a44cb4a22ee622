// Every notification goes through here, since messages quote names from profiles.
import { once } from "node:events";
import * as vscode from "vscode";
import { messageOf, withoutLinks } from "./text";

export function inform(message: string): void {
  void vscode.window.showInformationMessage(withoutLinks(message));
}

export function warn(message: string): void {
  void vscode.window.showWarningMessage(withoutLinks(message));
}

export function reportError(error: unknown): void {
  void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
}

/**
 * Shows an error with links to its fixes, until the result is disposed. `commands` maps each link's
 * title to its command. Only a notification of progress can be taken back, so it is one of those.
 */
export function offerFix(message: string, commands: Record<string, string>): vscode.Disposable {
  const links = Object.entries(commands).map(([title, id]) => `[${title}](command:${id})`);
  const title = `${withoutLinks(message)} ${links.join(" · ")}`;
  const mended = new AbortController();
  void vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    (progress, dismissal) => {
      progress.report({ increment: 100 });
      dismissal.onCancellationRequested(() => mended.abort());
      return mended.signal.aborted ? Promise.resolve([]) : once(mended.signal, "abort");
    },
  );
  return new vscode.Disposable(() => mended.abort());
}
