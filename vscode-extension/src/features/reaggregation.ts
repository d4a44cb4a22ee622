// The page that previews re-aggregation, and applies, undoes or saves it.
import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import type { Context } from "../context";
import { Latest } from "../latest";
import type { FromReaggregation, ToReaggregation } from "../messages";
import type { ColdContexts, FolderStatus, Reaggregation } from "../protocol";
import { messageOf, plural } from "../text";
import { Page } from "../webview";

export function registerReaggregation(context: Context): void {
  let page: ReaggregationPage | undefined;
  context.command("heatlens.reaggregate", () => {
    const folder = context.readyFolder;
    if (page?.isOpenFor(folder)) {
      page.reveal();
    } else {
      page?.dispose();
      page = new ReaggregationPage(context, folder);
    }
  });
  context.own({ dispose: () => page?.dispose() });
  context.command("heatlens.undo", () =>
    context.execute("heatlens.undoReaggregation", { folder: context.folder?.uri }),
  );
}

/** A page stays with the folder that it was opened for, wherever the user edits meanwhile. */
class ReaggregationPage extends Page<ToReaggregation, FromReaggregation> {
  private readonly previews = new Latest();
  private cold: ColdContexts = {};

  constructor(
    private readonly context: Context,
    private folder: FolderStatus,
  ) {
    super(context.extensionUri, "reaggregation", "Re-aggregate Cold Contexts", {
      viewColumn: vscode.ViewColumn.Active,
    });
    this.whileOpen(context.onStatusChanged(() => this.followStatus()));
  }

  isOpenFor(folder: FolderStatus): boolean {
    return this.isOpen && folder.uri === this.folder.uri;
  }

  reveal(): void {
    this.panel.reveal();
  }

  private get profile(): string {
    return path.resolve(vscode.Uri.parse(this.folder.uri).fsPath, this.folder.profile.path ?? "");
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

  protected async receive(message: FromReaggregation): Promise<void> {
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
    const isLatest = this.previews.start();
    const message = await this.context
      .request("heatlens/previewReaggregation", { folder: this.folder.uri, ...cold })
      .then<ToReaggregation, ToReaggregation>(
        (preview) => ({ type: "preview", preview }),
        (error: unknown) => ({ type: "noPreview", reason: messageOf(error) }),
      );
    if (isLatest()) this.post(message);
  }

  /** Returns what there is to say beyond the status. */
  private async act(
    action: Extract<FromReaggregation, { type: "apply" | "save" | "undo" }>,
  ): Promise<string> {
    const folder = this.folder.uri;
    if (action.type === "undo") {
      await this.context.execute("heatlens.undoReaggregation", { folder });
    } else if (action.type === "apply") {
      await this.context.execute("heatlens.reaggregateColdContexts", { folder, ...action.options });
    } else {
      return this.save(action.options);
    }
    return "";
  }

  private async save(options: Reaggregation): Promise<string> {
    const output = await askWhereToSave(this.profile, options);
    if (!output) return "";
    const { after } = await this.context.execute("heatlens.reaggregateColdContexts", {
      folder: this.folder.uri,
      ...options,
      output,
      // The dialog has asked before it returns a file that exists.
      overwrite: fs.existsSync(output),
      show: false,
    });
    return `Saved ${plural(after.contexts, "context")} to ${output}.`;
  }
}

async function askWhereToSave(
  profile: string,
  { depth, format }: Reaggregation,
): Promise<string | undefined> {
  const { dir, name, ext } = path.parse(profile);
  // What is saved of a recording is a sample profile.
  const usual = [".prof", ".txt"].includes(ext) ? ext : ".afdo";
  const extension = format ? { text: ".prof", extbinary: ".afdo" }[format] : usual;
  const suggestion = path.join(dir, `${name}.${depth ? `depth${depth}` : "budget"}${extension}`);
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
