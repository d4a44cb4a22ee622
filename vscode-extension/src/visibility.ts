import type * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

/** Whether heat is shown. Diagnostics are pushed, so they are kept here to be shown again. */
export class Visibility {
  private readonly publishers = new Map<string, () => void>();
  private shown = true;
  /** Those whose lenses the editor has asked for since the heat or the visible files changed. */
  readonly documentsWithLenses = new Set<vscode.TextDocument>();

  get isShown(): boolean {
    return this.shown;
  }

  toggle(): void {
    this.shown = !this.shown;
    for (const publish of this.publishers.values()) publish();
  }

  handleDiagnostics(
    uri: vscode.Uri,
    diagnostics: vscode.Diagnostic[],
    next: lsp.HandleDiagnosticsSignature,
  ): void {
    const publish = () => next(uri, this.shown ? diagnostics : []);
    if (diagnostics.length > 0) this.publishers.set(uri.toString(), publish);
    else this.publishers.delete(uri.toString());
    publish();
  }

  /** For when the server that sent them has ended. */
  forgetDiagnostics(): void {
    this.publishers.clear();
  }
}
