import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const defaultSetting = "heatlens";
/** Where scripts/package-vscode puts it, as seen from dist/. */
const bundledServer = path.join(__dirname, "..", "server", "bin", "heatlens");

/** Resolves the setting `heatlens.serverPath`. Throws an error that tells the user the fix. */
export function findServer(
  setting: string,
  searchPath = process.env.PATH ?? "",
  bundled = bundledServer,
): string {
  const wanted = setting.trim().replace(/^~(?=\/)/, () => os.homedir()) || defaultSetting;
  if (wanted === defaultSetting && isExecutable(bundled)) return bundled;
  if (path.isAbsolute(wanted)) {
    if (isExecutable(wanted)) return wanted;
    throw new Error(
      `The heatlens server was not found: ${wanted} is not an executable file. ` +
        "Correct the setting heatlens.serverPath.",
    );
  }
  if (wanted !== path.basename(wanted)) {
    throw new Error(`The setting heatlens.serverPath must be an absolute path, not ${wanted}.`);
  }
  // A relative entry would run whatever the opened folder holds.
  const folders = searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const found = folders.map((folder) => path.join(folder, wanted)).find(isExecutable);
  if (found) return found;
  throw new Error(
    `The heatlens server was not found: there is no ${wanted} on PATH. ` +
      "Install heatlens, or set heatlens.serverPath to its full path.",
  );
}

/** The language client reports a server that dies at once, as for a missing library, with no cause. */
export function checkThatItRuns(server: string): Promise<void> {
  return new Promise((resolve, reject) => {
    execFile(server, ["--version"], { timeout: 60_000 }, (error, _output, errors) => {
      if (error) {
        const cause = errors.trim() || `it ended with ${error.signal ?? String(error.code)}`;
        reject(new Error(`The heatlens server ${server} does not run: ${cause}`));
      } else {
        resolve();
      }
    });
  });
}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
