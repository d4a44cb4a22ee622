// Offers `heatlens mcp` to VS Code's coding agents, once for each workspace folder.
import * as vscode from "vscode";
import { serverCommand } from "../client";
import type { Context } from "../context";

interface ServerDefinition {
  cwd?: vscode.Uri;
}

/** The part of VS Code 1.101's interface that is used. The extension also runs on older ones. */
interface AgentApi {
  McpStdioServerDefinition?: new (
    label: string,
    command: string,
    args: string[],
  ) => ServerDefinition;
  lm: {
    registerMcpServerDefinitionProvider(
      id: string,
      provider: {
        onDidChangeMcpServerDefinitions: vscode.Event<void>;
        provideMcpServerDefinitions(): ServerDefinition[];
      },
    ): vscode.Disposable;
  };
}

export function registerAgentServer(context: Context): void {
  const { McpStdioServerDefinition: Definition, lm } = vscode as unknown as AgentApi;
  if (!Definition) return;
  const changed = context.own(new vscode.EventEmitter<void>());
  context.own(vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()));
  context.onSettingChanged(["serverPath"], () => changed.fire());
  context.own(
    lm.registerMcpServerDefinitionProvider("heatlens", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: () =>
        (vscode.workspace.workspaceFolders ?? []).map(({ name, uri }, _, folders) => {
          const label = folders.length > 1 ? `heatlens (${name})` : "heatlens";
          return Object.assign(new Definition(label, serverCommand(), ["mcp"]), { cwd: uri });
        }),
    }),
  );
}
