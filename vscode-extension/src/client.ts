// Configures the language client. What the server sends is made safe to show here.
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { checkThatItRuns, findServer } from "./executable";
import { documentSelector } from "./languages";
import { inform, reportError, warn } from "./notify";
import { withoutIcons, withoutLinks } from "./text";

const hoverCommands = ["heatlens.openFrame", "heatlens.pinContext", "heatlens.showContexts"];

/** Throws if there is no server to run. */
export async function createClient(
  log: vscode.LogOutputChannel,
  heatIsShown: () => boolean,
  errorHandler: lsp.ErrorHandler,
): Promise<lsp.LanguageClient> {
  const settings = vscode.workspace.getConfiguration("heatlens", null);
  const command = findServer(settings.get("serverPath", ""));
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
      middleware: middleware(heatIsShown),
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

function middleware(heatIsShown: () => boolean): lsp.Middleware {
  return {
    provideHover: (document, position, token, next) =>
      heatIsShown() ? next(document, position, token) : null,
    provideInlayHints: (document, range, token, next) =>
      heatIsShown() ? next(document, range, token) : [],
    async provideCodeLenses(document, token, next) {
      const lenses = heatIsShown() ? await next(document, token) : [];
      for (const { command } of lenses ?? []) {
        if (command) command.title = withoutIcons(command.title);
      }
      return lenses;
    },
    handleWorkDoneProgress(token, progress, next) {
      if (progress.kind === "begin") progress.title = withoutLinks(progress.title);
      progress.message &&= withoutLinks(progress.message);
      next(token, progress);
    },
    async executeCommand(command, args, next) {
      try {
        // A quick pick holds far more contexts than the buttons of the server's own message.
        return command === "heatlens.showContexts"
          ? await vscode.commands.executeCommand("heatlens.chooseContext", args[0])
          : ((await next(command, args)) as unknown);
      } catch (error) {
        reportError(error);
        return undefined;
      }
    },
  };
}
