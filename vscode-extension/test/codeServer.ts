// Runs VS Code, as code-server, on the loopback interface with the packaged extension installed.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";

export interface CodeServer {
  address: string;
  setServerPath(file: string): void;
  stop(): Promise<void>;
}

const quietSettings = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Dark Modern",
  "workbench.tips.enabled": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "extensions.ignoreRecommendations": true,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "editor.lightbulb.enabled": "off",
  "editor.hover.above": false,
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "terminal.integrated.gpuAcceleration": "off",
  "git.enabled": false,
  "telemetry.telemetryLevel": "off",
};

export function writeJson(file: string, value: object): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(value));
}

/** All state goes under `home`. */
export async function startCodeServer(
  home: string,
  vsix: string,
  server: string,
): Promise<CodeServer> {
  const data = path.join(home, "data");
  writeJson(path.join(data, "User", "settings.json"), quietSettings);
  const setServerPath = (file: string) =>
    writeJson(path.join(data, "Machine", "settings.json"), { "heatlens.serverPath": file });
  setServerPath(server);
  const env = {
    ...process.env,
    EXTENSIONS_GALLERY: "{}", // Else it calls out to the marketplace.
    XDG_CACHE_HOME: path.join(home, "cache"),
    XDG_CONFIG_HOME: path.join(home, "config"),
    XDG_DATA_HOME: path.join(home, "share"),
    VSCODE_IPC_HOOK_CLI: undefined, // Else it hands over to the editor that the tests were started in.
  };
  const folders = ["--user-data-dir", data, "--extensions-dir", path.join(home, "extensions")];
  execFileSync("code-server", [...folders, "--install-extension", vsix], { env });

  const flags = [
    "--bind-addr",
    "127.0.0.1:0",
    "--auth",
    "none",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-proxy",
  ];
  // The launcher is a shell script, so it gets a process group that can be ended as a whole.
  const child = spawn("code-server", [...folders, ...flags], { env, detached: true });
  const endGroup = () => {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
  };
  process.once("exit", endGroup);
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
  const exited = once(child, "exit");

  let output = "";
  const address = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk: Buffer) => {
        output += chunk.toString();
        const found = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(output)?.[1];
        if (found) resolve(found);
      });
    }
    exited.then(() => reject(new Error(`code-server ended early:\n${output}`)), reject);
  });
  return {
    address,
    setServerPath,
    async stop() {
      endGroup();
      process.off("exit", endGroup);
      await exited;
    },
  };
}
