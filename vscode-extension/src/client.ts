// Configures the language client. What the server sends is made safe to show here.
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { checkThatItRuns, findServer } from "./executable";
import { documentSelector } from "./languages";
import { inform, reportError, warn } from "./notify";
import { withoutIcons, withoutLinks } from "./text";
import type { Visibility } from "./visibility";

const hoverCommands = [
  "heatlens.openFrame",
  "heatlens.pinContext",
  "heatlens.showContexts",
  "heatlens.showInstructionTable",
];

/** The server's commands that VS Code does better itself. */
const replacements = new Map([
  ["heatlens.showContexts", "heatlens.chooseContext"],
  ["heatlens.showInstructionTable", "heatlens.showTable"],
  ["heatlens.measureLoops", "heatlens.recordCounts"],
]);

/** Throws if there is no such file. */
export function serverCommand(): string {
  return findServer(vscode.workspace.getConfiguration("heatlens", null).get("serverPath", ""));
}

/** Throws if there is no server to run. */
export async function createClient(
  log: vscode.LogOutputChannel,
  visibility: Visibility,
  errorHandler: lsp.ErrorHandler,
): Promise<lsp.LanguageClient> {
  const settings = vscode.workspace.getConfiguration("heatlens", null);
  const command = serverCommand();
  await checkThatItRuns(command);
  const client = new lsp.LanguageClient(
    "heatlens",
    "heatlens",
    { command, args: ["--stdio"] },
    {
      documentSelector,
      errorHandler,
      outputChannel: log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      // The paths differ by folder, so the server asks for them with workspace/configuration.
      initializationOptions: () => ({
        callHierarchy: wantsCallHierarchy(),
        inlayHints: settings.get("inlayHints"),
      }),
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- It makes the server ask again.
      synchronize: { configurationSection: "heatlens" },
      markdown: { isTrusted: { enabledCommands: hoverCommands }, supportHtml: false },
      middleware: middleware(visibility),
    },
  );
  client.registerFeature(commandLinks);
  client.onNotification(lsp.ShowMessageNotification.type, ({ type, message }) => {
    if (type === lsp.MessageType.Error) reportError(message);
    else if (type === lsp.MessageType.Warning) warn(message);
    else inform(message);
  });
  return client;
}

function wantsCallHierarchy(): boolean {
  return (vscode.workspace.workspaceFolders ?? [null]).some((folder) =>
    vscode.workspace.getConfiguration("heatlens", folder).get<boolean>("callHierarchy"),
  );
}

const commandLinks: lsp.StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { heatlens: { commandLinks: true } };
  },
  initialize: () => undefined,
  clear: () => undefined,
  getState: () => ({ kind: "static" }),
};

function middleware(visibility: Visibility): lsp.Middleware {
  return {
    provideHover: (document, position, token, next) =>
      visibility.isShown ? next(document, position, token) : null,
    provideInlayHints: (document, range, token, next) =>
      visibility.isShown ? next(document, range, token) : [],
    async provideCodeLenses(document, token, next) {
      visibility.documentsWithLenses.add(document);
      const lenses = visibility.isShown ? await next(document, token) : [];
      for (const { command } of lenses ?? []) {
        if (command) command.title = withoutIcons(command.title);
      }
      return lenses;
    },
    window: {
      async showDocument(params, token, next) {
        if (!params.uri.endsWith(".md")) return next(params, token);
        await vscode.commands.executeCommand("heatlens.showReport", vscode.Uri.parse(params.uri));
        return { success: true };
      },
    },
    handleDiagnostics: (uri, diagnostics, next) =>
      visibility.handleDiagnostics(uri, diagnostics, next),
    handleWorkDoneProgress(token, progress, next) {
      if (progress.kind === "begin") progress.title = withoutLinks(progress.title);
      progress.message &&= withoutLinks(progress.message);
      next(token, progress);
    },
    async executeCommand(command, args, next) {
      try {
        const replacement = replacements.get(command);
        return replacement
          ? await vscode.commands.executeCommand(replacement, args[0])
          : ((await next(command, args)) as unknown);
      } catch (error) {
        reportError(error);
        return undefined;
      }
    },
  };
}
