// Every notification goes through here, since messages quote names from profiles.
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

/** Shows an error with one button, which runs a command. */
export async function offerFix(
  message: string,
  button: string,
  command: string,
  ...args: unknown[]
): Promise<void> {
  if (await vscode.window.showErrorMessage(withoutLinks(message), button)) {
    await vscode.commands.executeCommand(command, ...args);
  }
}
