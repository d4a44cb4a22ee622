import * as vscode from "vscode";
import type { Context } from "./context";
import { isSource } from "./languages";
import type { FileHeat, Problem } from "./protocol";
import { messageOf } from "./text";

const typingPauseMs = 150;

/** Keeps the server's latest answer for each visible source file. */
export class HeatStore {
  private readonly answers = new WeakMap<vscode.TextDocument, FileHeat>();
  private readonly latestRequest = new WeakMap<vscode.TextDocument, symbol>();
  private readonly timers = new WeakMap<vscode.TextDocument, NodeJS.Timeout>();
  private readonly changed = new vscode.EventEmitter<vscode.TextDocument>();

  readonly onChanged = this.changed.event;

  constructor(private readonly context: Context) {
    context.own(this.changed);
    context.own(context.onHeatChanged((uri) => this.refresh(uri)));
    context.own(vscode.window.onDidChangeVisibleTextEditors(() => this.refresh()));
    // A change of language closes and opens the document.
    context.own(vscode.workspace.onDidOpenTextDocument((document) => this.refreshSoon(document)));
    context.own(
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (isSource(document)) this.refreshSoon(document);
      }),
    );
  }

  get(document: vscode.TextDocument | undefined): FileHeat | undefined {
    return document && this.answers.get(document);
  }

  /** Calls back for each editor whose heat changed, with no heat while it is hidden. */
  onDraw(draw: (editor: vscode.TextEditor, file: FileHeat | undefined) => void): void {
    this.context.own(
      this.onChanged((document) => {
        const file = this.context.visibility.isShown ? this.get(document) : undefined;
        for (const editor of vscode.window.visibleTextEditors) {
          if (editor.document === document) draw(editor, file);
        }
      }),
    );
  }

  /** What is wrong with the file in the active editor and with its folder, without repeats. */
  problems(): Problem[] {
    const all = [
      ...(this.get(vscode.window.activeTextEditor?.document)?.problems ?? []),
      ...(this.context.folder?.problems ?? []),
    ];
    return [...new Map(all.map((problem) => [problem.message, problem])).values()];
  }

  /** Asks again about one visible file, or about all. */
  refresh(uri?: vscode.Uri): void {
    for (const document of new Set(
      vscode.window.visibleTextEditors.map((editor) => editor.document),
    )) {
      if (!uri || uri.toString() === document.uri.toString()) void this.fetch(document);
    }
  }

  private refreshSoon(document: vscode.TextDocument): void {
    clearTimeout(this.timers.get(document));
    this.timers.set(
      document,
      setTimeout(() => this.refresh(document.uri), typingPauseMs),
    );
  }

  private async fetch(document: vscode.TextDocument): Promise<void> {
    const request = Symbol();
    const version = document.version;
    this.latestRequest.set(document, request);
    const heat =
      this.context.isRunning && isSource(document) ? await this.ask(document) : undefined;
    // After an edit the lines are off, and that edit brings a request of its own.
    if (this.latestRequest.get(document) !== request || document.version !== version) return;
    if (heat) this.answers.set(document, heat);
    else if (!this.answers.delete(document)) return;
    this.changed.fire(document);
  }

  private async ask(document: vscode.TextDocument): Promise<FileHeat> {
    try {
      return await this.context.request("heatlens/fileHeat", {
        textDocument: { uri: document.uri.toString() },
      });
    } catch (error) {
      const problem: Problem = {
        severity: "error",
        message: messageOf(error),
        fix: "Run “heatlens: Show Server Log” for details.",
      };
      return {
        version: null,
        state: "ready",
        lines: [],
        marks: [],
        changes: [],
        staleLines: [],
        functions: [],
        problems: [problem],
      };
    }
  }
}
