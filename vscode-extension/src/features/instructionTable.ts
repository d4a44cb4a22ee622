// The instruction table, in a page beside the source. Each follows the other's selection.
import * as vscode from "vscode";
import type { Context } from "../context";
import { lineAfter, onFilesChanged } from "../edits";
import { Latest } from "../latest";
import type { FromTable, ToTable } from "../messages";
import { placeOf, sameUri, showBeside, type Target } from "../place";
import type { Table, TableQuery } from "../protocol";
import { saveSetting } from "../settings";
import { fittingName, messageOf, withoutIcons } from "../text";
import { Page } from "../webview";

export function registerInstructionTable(context: Context): void {
  let page: TablePage | undefined;
  context.command("heatlens.showTable", (target: Target<TableQuery>) => {
    const query = placeOf(target);
    // Who asks from the palette is at the keyboard, and goes on in the table.
    const preserveFocus = target !== undefined;
    if (page?.isOpen) page.show(query, preserveFocus);
    else page = new TablePage(context, query, preserveFocus);
  });
  context.own({ dispose: () => page?.dispose() });
}

class TablePage extends Page<ToTable, FromTable> {
  private table?: Table;
  private readonly requests = new Latest();
  /** Whether the page has yet to scroll to the place that was asked for. */
  private mustReveal = true;
  private outdated = false;

  constructor(
    private readonly context: Context,
    private query: TableQuery,
    preserveFocus: boolean,
  ) {
    super(context.extensionUri, "instructionTable", "Instructions", {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus,
    });
    this.whileOpen(
      this.panel.onDidChangeViewState(() => {
        if (this.outdated) this.refresh();
      }),
      context.onHeatChanged((uri) => {
        if (!uri || sameUri(this.query.uri, uri)) this.refresh();
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.mark(textEditor)),
      vscode.workspace.onDidChangeTextDocument((change) => this.followEdit(change)),
      onFilesChanged(
        () => this.table?.files ?? [],
        () => this.refresh(),
      ),
    );
  }

  show(query: TableQuery, preserveFocus: boolean): void {
    this.panel.reveal(undefined, preserveFocus);
    void this.ask({ compareWith: this.query.compareWith, ...query }, true);
  }

  private refresh(): void {
    this.outdated = !this.panel.visible;
    if (!this.outdated && this.context.isRunning) void this.ask(this.query, false);
  }

  private async ask(query: TableQuery, reveal: boolean): Promise<void> {
    this.query = query;
    this.mustReveal ||= reveal;
    const isLatest = this.requests.start();
    const { uri, line, copy, cpu, compareWith, loop } = query;
    const tableFor = (cpu: string | undefined) =>
      this.context.request("heatlens/instructionTable", {
        textDocument: { uri },
        position: { line, character: 0 },
        copy,
        cpu,
      });
    if (reveal) this.post({ type: "busy" });
    const [table, other] = await Promise.allSettled([
      tableFor(cpu),
      compareWith ? tableFor(compareWith) : undefined,
    ]);
    if (!isLatest() || !this.isOpen) return;

    if (table.status === "rejected") {
      this.table = undefined;
      this.panel.title = "Instructions";
      this.post({ type: "failure", reason: messageOf(table.reason) });
      return;
    }
    this.table = table.value;
    this.panel.title = withoutIcons(`Instructions of ${fittingName(this.table, 28)}`);
    this.post({
      type: "table",
      table: this.table,
      other: other.status === "fulfilled" ? other.value : undefined,
      problem: other.status === "rejected" ? messageOf(other.reason) : undefined,
      reveal: this.mustReveal
        ? { loop, sources: this.sourcesAt(vscode.Uri.parse(uri), line) }
        : undefined,
    });
    this.mustReveal = false;
  }

  protected async receive(message: FromTable): Promise<void> {
    switch (message.type) {
      case "ready":
        return this.ask(this.query, true);
      case "cpu":
        // It is a setting, so that lenses and hovers agree. The server then reports a change.
        this.query = { ...this.query, cpu: undefined };
        await saveSetting(vscode.Uri.parse(this.query.uri), "cpu", message.name || undefined);
        return this.ask(this.query, false);
      case "compare":
        return this.ask({ ...this.query, compareWith: message.name || undefined }, false);
      case "copy":
        return this.ask({ ...this.query, copy: message.index, loop: undefined }, true);
      case "open":
        return this.open(message.source);
      case "text":
        await this.context.execute("heatlens.showInstructionTable", {
          ...this.query,
          loop: message.loop,
        });
    }
  }

  private async open(source: number): Promise<void> {
    const { file = -1, line = 0 } = this.table?.sources[source] ?? {};
    const uri = this.table?.files[file];
    if (uri) await showBeside(this.panel, { uri, line });
  }

  private mark({ document, selection }: vscode.TextEditor): void {
    if (document.uri.scheme !== "file") return;
    this.post({ type: "cursor", sources: this.sourcesAt(document.uri, selection.active.line) });
  }

  private sourcesAt(uri: vscode.Uri, line: number): number[] {
    const file = this.fileIndexOf(uri);
    return (this.table?.sources ?? []).flatMap((source, index) =>
      source.file === file && source.line === line ? [index] : [],
    );
  }

  private fileIndexOf(uri: vscode.Uri): number {
    return this.table?.files.findIndex((file) => sameUri(file, uri)) ?? -1;
  }

  /** Keeps the table's function, and its links until it is asked for again. */
  private followEdit({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    for (const change of contentChanges) {
      if (sameUri(this.query.uri, document.uri)) {
        this.query = { ...this.query, line: lineAfter(change, this.query.line) };
      }
      const file = this.fileIndexOf(document.uri);
      for (const source of this.table?.sources ?? []) {
        if (source.file === file) source.line = lineAfter(change, source.line);
      }
    }
  }
}
