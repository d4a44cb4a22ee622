import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

/**
 * Loads a script and a style sheet of dist/webview/. The page holds no data: that is posted to it,
 * and the script makes text nodes of it.
 */
export function loadPage(
  webview: vscode.Webview,
  extensionUri: vscode.Uri,
  page: "flameGraph" | "reaggregation" | "instructionTable",
): void {
  const root = vscode.Uri.joinPath(extensionUri, "dist", "webview");
  const address = (file: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(root, file)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  webview.options = { enableScripts: true, localResourceRoots: [root] };
  webview.html = `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${address(`${page}.css`)}">
  </head>
  <body><script nonce="${nonce}" src="${address(`${page}.js`)}"></script></body>
</html>`;
}
