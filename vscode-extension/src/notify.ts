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

/** Shows an error with buttons. `commands` maps each button's title to its command. */
export async function offerFix(message: string, commands: Record<string, string>): Promise<void> {
  const button = await vscode.window.showErrorMessage(
    withoutLinks(message),
    ...Object.keys(commands),
  );
  const command = button && commands[button];
  if (command) await vscode.commands.executeCommand(command);
}
