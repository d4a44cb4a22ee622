// Shows the server's Markdown reports beside the source. Unlike in VS Code's own preview, their
// links work, and open in the source's column.
import path from "node:path";
import * as vscode from "vscode";
import type { Context } from "../context";
import { showBeside } from "../place";
import type { Place } from "../protocol";
import { openLinkCommand, withCommandLinks } from "../reportLinks";
import { withoutIcons } from "../text";
import { documentOf } from "../webview";

export function registerReports(context: Context): void {
  const media = vscode.Uri.joinPath(context.extensionUri, "media");
  let panel: vscode.WebviewPanel | undefined;

  const openPanel = () => {
    const opened = vscode.window.createWebviewPanel(
      "heatlens.report",
      "Report",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableCommandUris: [openLinkCommand], enableFindWidget: true, localResourceRoots: [media] },
    );
    opened.onDidDispose(() => (panel = undefined));
    return opened;
  };

  context.command("heatlens.showReport", async (file: vscode.Uri) => {
    const markdown = new TextDecoder().decode(await vscode.workspace.fs.readFile(file));
    const html = await vscode.commands.executeCommand<string>(
      "markdown.api.render",
      withCommandLinks(markdown),
    );
    panel ??= openPanel();
    // The name ends in a hash of the content.
    panel.title = withoutIcons(path.basename(file.path, ".md").replace(/-[\da-f]{8}$/, ""));
    panel.webview.html = documentOf(panel.webview, vscode.Uri.joinPath(media, "report.css"), html);
    panel.reveal(undefined, true);
  });
  context.command(openLinkCommand, (place: Place) => panel && showBeside(panel, place));
  context.own({ dispose: () => void panel?.dispose() });
}
