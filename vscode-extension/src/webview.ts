import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { reportError } from "./notify";

type PageName = "flameGraph" | "reaggregation" | "instructionTable" | "timeline";

/** A whole document that may load only its style sheet, and what `allowed` adds. */
export function documentOf(
  webview: vscode.Webview,
  styleSheet: vscode.Uri,
  body: string,
  allowed = "",
): string {
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; ${allowed}`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${webview.asWebviewUri(styleSheet).toString()}">
  </head>
  <body>${body}</body>
</html>`;
}

/**
 * Loads a script and a style sheet of dist/webview/. The page holds no data: that is posted to it,
 * and the script makes text nodes of it.
 */
export function loadPage(webview: vscode.Webview, extensionUri: vscode.Uri, page: PageName): void {
  const root = vscode.Uri.joinPath(extensionUri, "dist", "webview");
  const script = webview.asWebviewUri(vscode.Uri.joinPath(root, `${page}.js`)).toString();
  const nonce = randomUUID();
  webview.options = { enableScripts: true, localResourceRoots: [root] };
  webview.html = documentOf(
    webview,
    vscode.Uri.joinPath(root, `${page}.css`),
    `<script nonce="${nonce}" src="${script}"></script>`,
    `script-src 'nonce-${nonce}'`,
  );
}

/** One of the pages, in an editor's tab. It posts `To` and receives `From`. */
export abstract class Page<To, From> implements vscode.Disposable {
  protected readonly panel: vscode.WebviewPanel;
  private readonly subscriptions: vscode.Disposable[] = [];
  private closed = false;

  constructor(
    extensionUri: vscode.Uri,
    name: PageName,
    title: string,
    where: { viewColumn: vscode.ViewColumn; preserveFocus?: boolean },
  ) {
    this.panel = vscode.window.createWebviewPanel(`heatlens.${name}`, title, where, {
      retainContextWhenHidden: true,
    });
    this.whileOpen(
      this.panel.webview.onDidReceiveMessage((message: From) =>
        this.receive(message).catch(reportError),
      ),
    );
    this.panel.onDidDispose(() => {
      this.closed = true;
      vscode.Disposable.from(...this.subscriptions).dispose();
    });
    loadPage(this.panel.webview, extensionUri, name);
  }

  get isOpen(): boolean {
    return !this.closed;
  }

  dispose(): void {
    this.panel.dispose();
  }

  protected abstract receive(message: From): Promise<void>;

  protected whileOpen(...subscriptions: vscode.Disposable[]): void {
    this.subscriptions.push(...subscriptions);
  }

  protected post(message: To): void {
    if (this.isOpen) void this.panel.webview.postMessage(message);
  }
}
