import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { createClient } from "./client";
import { restartAFewTimes } from "./crashes";
import { offerFix, reportError } from "./notify";
import { sameUri } from "./place";
import type { Commands, FolderStatus, Requests, Status } from "./protocol";
import { messageOf } from "./text";
import { Visibility } from "./visibility";

/**
 * What the features share: the connection, the server's status and all subscriptions. It outlives
 * each server process, so features are registered once.
 */
export class Context implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable[] = [];
  private readonly statusChanged = this.own(new vscode.EventEmitter<void>());
  private readonly heatChanged = this.own(new vscode.EventEmitter<vscode.Uri | undefined>());
  private readonly commandRan = this.own(new vscode.EventEmitter<string>());
  private client?: lsp.LanguageClient;
  private lifecycle = Promise.resolve();
  private folders: FolderStatus[] = [];
  private folderUri?: string;
  private failureNotice?: vscode.Disposable;

  readonly log = this.own(vscode.window.createOutputChannel("heatlens", { log: true }));
  readonly onStatusChanged = this.statusChanged.event;
  /** Carries the file whose heat changed, or nothing if everything did. */
  readonly onHeatChanged = this.heatChanged.event;
  /** Carries the id of each of the extension's commands that has succeeded. */
  readonly onCommandRan = this.commandRan.event;
  readonly visibility = new Visibility();
  /** Why there is no server, if there is none. */
  failure?: string;

  constructor(readonly extensionUri: vscode.Uri) {
    this.own(vscode.window.onDidChangeActiveTextEditor(() => this.setFolders(this.folders)));
  }

  /** The folder that views and commands are about: the one last edited in. */
  get folder(): FolderStatus | undefined {
    return this.statusOf(this.folderUri);
  }

  /** The folder if its profile is loaded, or an error for the user. */
  get readyFolder(): FolderStatus {
    if (this.folder?.state === "ready") return this.folder;
    throw new Error(this.failure ?? "No profile is loaded.");
  }

  statusOf(folderUri: string | undefined): FolderStatus | undefined {
    return this.folders.find((folder) => folder.uri === folderUri);
  }

  get state(): FolderStatus["state"] | "noServer" {
    if (this.failure) return "noServer";
    return this.folder?.state ?? (this.isRunning ? "noProfile" : "loading");
  }

  /** Resolves once the server runs, or has failed to start. */
  get started(): Promise<void> {
    return this.lifecycle;
  }

  get isRunning(): boolean {
    return this.client?.state === lsp.State.Running;
  }

  /** The client, or an error for the user. */
  get connection(): lsp.LanguageClient {
    if (this.client && this.isRunning) return this.client;
    throw new Error(this.failure ?? "The heatlens server is still starting.");
  }

  own<T extends vscode.Disposable>(disposable: T): T {
    this.subscriptions.push(disposable);
    return disposable;
  }

  /** Registers a command whose failures are shown to the user. */
  command(id: string, run: (...args: never[]) => unknown): void {
    this.own(
      vscode.commands.registerCommand(id, async (...args: never[]) => {
        try {
          await run(...args);
          this.commandRan.fire(id);
        } catch (error) {
          reportError(error);
        }
      }),
    );
  }

  /** Calls back when answers about the whole profile are out of date. */
  onProfileChanged(listener: () => void): void {
    this.own(
      this.onHeatChanged((uri) => {
        if (!uri) listener();
      }),
    );
  }

  /** `keys` are without their "heatlens.". */
  onSettingChanged(keys: string[], listener: () => void): void {
    this.own(
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (keys.some((key) => change.affectsConfiguration(`heatlens.${key}`))) listener();
      }),
    );
  }

  async request<M extends keyof Requests>(
    method: M,
    params: Requests[M][0],
  ): Promise<Requests[M][1]> {
    return this.connection.sendRequest(method, params);
  }

  async execute<C extends keyof Commands>(
    command: C,
    argument: Commands[C][0],
  ): Promise<Commands[C][1]> {
    return this.connection.sendRequest(lsp.ExecuteCommandRequest.method, {
      command,
      arguments: [argument],
    });
  }

  /** Starts and stops wait for each other, since two clients would register the same commands. */
  restart(): Promise<void> {
    return (this.lifecycle = this.stop().then(() => this.start()));
  }

  stop(): Promise<void> {
    return (this.lifecycle = this.lifecycle.then(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
    }));
  }

  dispose(): void {
    for (const subscription of this.subscriptions.splice(0).reverse()) subscription.dispose();
  }

  private async start(): Promise<void> {
    this.failureNotice?.dispose();
    this.reset(undefined);
    try {
      const crashes = restartAFewTimes((reason) => {
        this.failureNotice = offerFix(reason, {
          "Show Log": "heatlens.showLog",
          Restart: "heatlens.restart",
        });
      });
      const client = (this.client = await createClient(this.log, this.visibility, crashes));
      client.onNotification("heatlens/status", (status: Status) => this.setFolders(status.folders));
      client.onNotification("heatlens/heatChanged", (change?: { uri?: string }) =>
        this.heatChanged.fire(change?.uri ? vscode.Uri.parse(change.uri) : undefined),
      );
      client.onDidChangeState(({ newState }) => {
        if (client !== this.client) return;
        if (newState === lsp.State.Running) void this.greet(client);
        else if (newState === lsp.State.Starting) this.reset(undefined);
        else this.reset("The heatlens server has stopped. Its log says why.");
      });
      await client.start();
    } catch (error) {
      this.log.error(messageOf(error));
      this.reset(messageOf(error));
      this.failureNotice = offerFix(messageOf(error), {
        "How to Get It": "heatlens.showServerHelp",
        "Set the Path": "heatlens.setServerPath",
      });
    }
  }

  /** Also runs when the client has restarted a crashed server by itself. */
  private async greet(client: lsp.LanguageClient): Promise<void> {
    try {
      await client.start(); // Resolves once the open documents have been sent.
      this.setFolders((await this.request("heatlens/status", {})).folders);
      this.heatChanged.fire(undefined);
    } catch (error) {
      this.log.error(messageOf(error));
    }
  }

  private reset(failure: string | undefined): void {
    this.failure = failure;
    this.visibility.forgetDiagnostics();
    this.setFolders([]);
  }

  private setFolders(folders: FolderStatus[]): void {
    const before = this.folder;
    const document = vscode.window.activeTextEditor?.document;
    const edited = document && vscode.workspace.getWorkspaceFolder(document.uri)?.uri;
    const now =
      folders.find((folder) => edited && sameUri(folder.uri, edited)) ??
      folders.find((folder) => folder.uri === this.folderUri && folder.profile.path) ??
      folders.find((folder) => folder.profile.path) ??
      folders[0];
    this.folders = folders;
    this.folderUri = now?.uri;
    this.statusChanged.fire();
    if (before?.uri !== now?.uri || before?.state !== now?.state) this.heatChanged.fire(undefined);
  }
}
