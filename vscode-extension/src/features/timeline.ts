// The timeline of threads. It lies in the panel, and what is selected in it filters all heat.
import * as vscode from "vscode";
import type { Context } from "../context";
import { Latest } from "../latest";
import type { FromTimeline, ToTimeline } from "../messages";
import { reportError } from "../notify";
import { messageOf } from "../text";
import { loadPage } from "../webview";
import { withoutSelection } from "./overrides";

export function registerTimeline(context: Context): void {
  let view: vscode.WebviewView | undefined;
  let outdated = true;
  const requests = new Latest();

  const update = async () => {
    // The old rows stay while a selection is loading.
    if (!view?.visible || !outdated || context.state === "loading") return;
    outdated = false;
    const isLatest = requests.start();
    const message = await timeline(context);
    if (isLatest()) await view.webview.postMessage(message);
  };
  const invalidate = () => {
    outdated = true;
    void update();
  };
  const receive = async (message: FromTimeline) => {
    const folder = context.folder?.uri;
    if (message.type === "ready") invalidate();
    else if (message.type === "select")
      await context.execute("heatlens.setOptions", { folder, ...message.selection });
    else await context.execute("heatlens.openFrame", { folder, ...message.frame });
  };

  const provider: vscode.WebviewViewProvider = {
    resolveWebviewView(resolved) {
      view = resolved;
      context.own(
        view.webview.onDidReceiveMessage((message: FromTimeline) =>
          receive(message).catch(reportError),
        ),
      );
      context.own(view.onDidChangeVisibility(update));
      context.own(view.onDidDispose(() => (view = undefined)));
      loadPage(view.webview, context.extensionUri, "timeline");
    },
  };
  context.own(
    vscode.window.registerWebviewViewProvider("heatlens.timeline", provider, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
  );
  context.onProfileChanged(invalidate);
  context.own(context.onStatusChanged(() => void update()));
  context.command("heatlens.showTimeline", async () => {
    await vscode.commands.executeCommand("setContext", "heatlens.timelineWanted", true);
    await vscode.commands.executeCommand("heatlens.timeline.focus");
  });
  context.command("heatlens.clearSelection", () =>
    context.execute("heatlens.setOptions", { folder: context.folder?.uri, ...withoutSelection }),
  );
}

async function timeline(context: Context): Promise<ToTimeline> {
  const { uri: folder, selection } = context.folder ?? {};
  try {
    const answer = await context.request("heatlens/timeline", { folder });
    return { type: "timeline", timeline: answer, selection };
  } catch (error) {
    return { type: "notice", text: messageOf(error) };
  }
}
