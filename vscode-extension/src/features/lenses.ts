// VS Code drops a pending refresh of lenses when the editor loses the focus. It then keeps old ones,
// or after a change of tabs those of the other file, so it is asked again.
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
  const { documentsWithLenses } = context.visibility;
  const isWaiting = ({ document }: vscode.TextEditor) =>
    !documentsWithLenses.has(document) &&
    context.connection.getFeature(CodeLensRequest.method).getProvider(document) !== undefined;
  const remind = (left: number) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (!context.folder || left === 0 || !vscode.window.visibleTextEditors.some(isWaiting))
        return;
      refreshLenses(context);
      remind(left - 1);
    }, patienceMs);
  };
  const expectRequests = () => {
    documentsWithLenses.clear();
    remind(mostReminders);
  };
  context.own({ dispose: () => clearTimeout(timer) });
  context.own(context.onHeatChanged(expectRequests));
  context.own(vscode.window.onDidChangeVisibleTextEditors(expectRequests));
}
