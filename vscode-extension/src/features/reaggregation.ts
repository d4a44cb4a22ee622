// The page that previews re-aggregation, and applies, undoes or saves it.
import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import type { Context } from "../context";
import type { FromReaggregation, ToReaggregation } from "../messages";
import type { ColdContexts, FolderStatus, Reaggregation } from "../protocol";
import { messageOf, plural } from "../text";
import { loadPage } from "../webview";

export function registerReaggregation(context: Context): void {
  let page: Page | undefined;
  context.command("heatlens.reaggregate", () => {
    const folder = context.readyFolder;
    if (page?.isOpenFor(folder)) {
      page.reveal();
    } else {
      page?.dispose();
      page = context.own(new Page(context, folder));
    }
  });
  context.command("heatlens.undo", () =>
    context.execute("heatlens.undoReaggregation", { folder: context.folder?.uri }),
  );
}

/** A page stays with the folder that it was opened for, wherever the user edits meanwhile. */
class Page implements vscode.Disposable {
  private readonly panel = vscode.window.createWebviewPanel(
    "heatlens.reaggregation",
    "Re-aggregate Cold Contexts",
    vscode.ViewColumn.Active,
    { retainContextWhenHidden: true },
  );
  private closed = false;
  private latestPreview = 0;
  private cold: ColdContexts = {};

  constructor(
    private readonly context: Context,
    private folder: FolderStatus,
  ) {
    const subscriptions = vscode.Disposable.from(
      this.panel.webview.onDidReceiveMessage((message: FromReaggregation) => this.receive(message)),
      context.onStatusChanged(() => this.followStatus()),
    );
    this.panel.onDidDispose(() => {
      this.closed = true;
      subscriptions.dispose();
    });
    loadPage(this.panel.webview, context.extensionUri, "reaggregation");
  }

  isOpenFor(folder: FolderStatus): boolean {
    return !this.closed && folder.uri === this.folder.uri;
  }

  reveal(): void {
    this.panel.reveal();
  }

  dispose(): void {
    this.panel.dispose();
  }

  private get profile(): string {
    return path.resolve(vscode.Uri.parse(this.folder.uri).fsPath, this.folder.profile.path ?? "");
  }

  private post(message: ToReaggregation): void {
    if (!this.closed) void this.panel.webview.postMessage(message);
  }

  private postStatus(): void {
    this.post({
      type: "status",
      profile: path.basename(this.profile),
      unit: this.folder.summary?.unit,
      applied: this.folder.reaggregation,
    });
  }

  private followStatus(): void {
    const before = this.folder;
    this.folder = this.context.statusOf(before.uri) ?? before;
    this.postStatus();
    const reloaded = before.state !== "ready" || before.profile.path !== this.folder.profile.path;
    if (reloaded && this.folder.state === "ready") void this.preview(this.cold);
  }

  private async receive(message: FromReaggregation): Promise<void> {
    if (message.type === "ready") {
      this.postStatus();
    } else if (message.type === "preview") {
      await this.preview(message.options);
    } else {
      try {
        this.post({ type: "done", text: await this.act(message), failed: false });
      } catch (error) {
        this.post({ type: "done", text: messageOf(error), failed: true });
      }
    }
  }

  private async preview(cold: ColdContexts): Promise<void> {
    this.cold = cold;
    const request = ++this.latestPreview;
    const message = await this.context
      .request("heatlens/previewReaggregation", { folder: this.folder.uri, ...cold })
      .then<ToReaggregation, ToReaggregation>(
        (preview) => ({ type: "preview", preview }),
        (error: unknown) => ({ type: "noPreview", reason: messageOf(error) }),
      );
    if (request === this.latestPreview) this.post(message);
  }

  /** Returns what there is to say beyond the status. */
  private async act(
    action: Extract<FromReaggregation, { type: "apply" | "save" | "undo" }>,
  ): Promise<string> {
    const folder = this.folder.uri;
    if (action.type === "undo") {
      await this.context.execute("heatlens.undoReaggregation", { folder });
      return "";
    }
    const output =
      action.type === "save" ? await askWhereToSave(this.profile, action.options) : undefined;
    if (action.type === "save" && !output) return "";
    const { after } = await this.context.execute("heatlens.reaggregateColdContexts", {
      folder,
      ...action.options,
      // The dialog has asked before it returns a file that exists.
      ...(output && { output, overwrite: fs.existsSync(output) }),
    });
    return output ? `Saved ${plural(after.contexts, "context")} to ${output}.` : "";
  }
}

async function askWhereToSave(
  profile: string,
  { depth }: Reaggregation,
): Promise<string | undefined> {
  const { dir, name, ext } = path.parse(profile);
  const suggestion = path.join(dir, `${name}.${depth ? `depth${depth}` : "budget"}${ext}`);
  const chosen = await vscode.window.showSaveDialog({
    title: "Save the re-aggregated profile",
    defaultUri: vscode.Uri.file(suggestion),
  });
  if (!chosen) return undefined;
  if (fs.existsSync(chosen.fsPath) && fs.realpathSync(chosen.fsPath) === fs.realpathSync(profile)) {
    const detail = "Its cold contexts will be lost, and Undo cannot bring them back.";
    const question = "Replace the profile that is in use?";
    if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Replace")))
      return undefined;
  }
  return chosen.fsPath;
}
