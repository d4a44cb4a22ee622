// The flame graph. It lies in the panel, where it has the window's width and hides no source.
import * as vscode from "vscode";
import type { Context } from "../context";
import { Latest } from "../latest";
import type { FromFlameGraph, ToFlameGraph } from "../messages";
import { messageOf } from "../text";
import { loadPage } from "../webview";

export function registerFlameGraph(context: Context): void {
  let view: vscode.WebviewView | undefined;
  let outdated = true;
  const requests = new Latest();

  const update = async () => {
    if (!view?.visible || !outdated) return;
    outdated = false;
    const isLatest = requests.start();
    const message = await graph(context);
    if (isLatest()) await post(message);
  };
  const post = (message: ToFlameGraph) => view?.webview.postMessage(message);
  const invalidate = () => {
    outdated = true;
    void update();
  };
  const receive = async (message: FromFlameGraph) => {
    if (message.type === "ready") {
      invalidate();
      return;
    }
    if (message.type === "matched") {
      const text = await context.request("heatlens/shareLabel", { share: message.share });
      await post({ type: "matched", text });
      return;
    }
    try {
      await context.execute("heatlens.openFrame", {
        folder: context.folder?.uri,
        name: message.name,
      });
    } catch (error) {
      // A click also zooms, so a frame without source is no reason for a notification.
      await post({ type: "noSource", text: messageOf(error) });
    }
  };

  const provider: vscode.WebviewViewProvider = {
    resolveWebviewView(resolved) {
      view = resolved;
      context.own(view.webview.onDidReceiveMessage(receive));
      context.own(view.onDidChangeVisibility(update));
      context.own(view.onDidDispose(() => (view = undefined)));
      loadPage(view.webview, context.extensionUri, "flameGraph");
    },
  };
  context.own(
    vscode.window.registerWebviewViewProvider("heatlens.flameGraph", provider, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
  );
  context.onProfileChanged(invalidate);
  context.command("heatlens.showFlameGraph", async () => {
    await vscode.commands.executeCommand("setContext", "heatlens.flameGraphWanted", true);
    await vscode.commands.executeCommand("heatlens.flameGraph.focus");
  });
}

async function graph(context: Context): Promise<ToFlameGraph> {
  if (context.state === "loading") return { type: "notice", text: "Reading the profile..." };
  try {
    const root = await context.request("heatlens/flameGraph", { folder: context.folder?.uri });
    return root?.value
      ? { type: "graph", root }
      : { type: "notice", text: "There are no samples to draw." };
  } catch (error) {
    return { type: "notice", text: messageOf(error) };
  }
}
