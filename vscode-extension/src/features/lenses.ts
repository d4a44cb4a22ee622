// VS Code drops a pending refresh of lenses when the editor loses the focus, so it is asked again.
import * as vscode from "vscode";
import { CodeLensRequest } from "vscode-languageclient/node";
import type { Context } from "../context";

const patienceMs = 1000;
const mostReminders = 5;

export function refreshLenses(context: Context): void {
  const lenses = context.connection.getFeature(CodeLensRequest.method);
  for (const { document } of vscode.window.visibleTextEditors) {
    lenses.getProvider(document)?.onDidChangeCodeLensEmitter.fire();
  }
}

export function registerLenses(context: Context): void {
  let timer: NodeJS.Timeout | undefined;
  const remind = (left: number) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (context.visibility.lensesAreCurrent || !context.folder || left === 0) return;
      refreshLenses(context);
      remind(left - 1);
    }, patienceMs);
  };
  context.own({ dispose: () => clearTimeout(timer) });
  context.own(
    context.onHeatChanged(() => {
      context.visibility.lensesAreCurrent = false;
      remind(mostReminders);
    }),
  );
}
