// Shows the server's Markdown reports beside the source. Unlike in VS Code's own preview, their
// links work, and open in the source's column.
import path from "node:path";
import * as vscode from "vscode";
import type { Context } from "../context";
import { lineAfter } from "../edits";
import { sameUri, showBeside } from "../place";
import type { Place } from "../protocol";
import { linkedFiles, openLinkCommand, withCommandLinks } from "../reportLinks";
import { withoutIcons } from "../text";
import { documentOf } from "../webview";

const staleNotice = `<p class="stale">Stale: the source has been edited since this report was made. Its links follow the lines.</p>`;

/** The report that is shown, and the edits to the files that it links to since it was made. */
interface Report {
  html: string;
  files: string[];
  edits: vscode.TextDocumentChangeEvent[];
}

function followed({ uri, line }: Place, { edits }: Report): Place {
  const changes = edits.flatMap(({ document, contentChanges }) =>
    sameUri(uri, document.uri) ? contentChanges : [],
  );
  return { uri, line: changes.reduce((moved, change) => lineAfter(change, moved), line) };
}

export function registerReports(context: Context): void {
  const media = vscode.Uri.joinPath(context.extensionUri, "media");
  let panel: vscode.WebviewPanel | undefined;

  let report: Report = { html: "", files: [], edits: [] };

  const draw = ({ webview }: vscode.WebviewPanel) => {
    const body = (report.edits.length > 0 ? staleNotice : "") + report.html;
    webview.html = documentOf(webview, vscode.Uri.joinPath(media, "report.css"), body);
  };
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
    report = { html, files: linkedFiles(markdown), edits: [] };
    draw(panel);
    panel.reveal(undefined, true);
  });
  context.command(
    openLinkCommand,
    (place: Place) => panel && showBeside(panel, followed(place, report)),
  );
  context.own(
    vscode.workspace.onDidChangeTextDocument((edit) => {
      const isLinked = report.files.some((file) => sameUri(file, edit.document.uri));
      if (!panel || !isLinked || edit.contentChanges.length === 0) return;
      report.edits.push(edit);
      if (report.edits.length === 1) draw(panel);
    }),
  );
  context.own({ dispose: () => void panel?.dispose() });
}
