// Profile This Program: runs `heatlens record` as a task, which gives the program a terminal and
// resolves a launch configuration's variables. Then it shows the recording.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseEnv } from "node:util";
import * as vscode from "vscode";
import { serverCommand } from "../client";
import type { Context } from "../context";
import {
  isNativeLaunch,
  type LaunchConfiguration,
  parseCommand,
  type Program,
  programOf,
  withRedirections,
} from "../program";
import { warn } from "../notify";
import { menuItem, showMenu } from "../quickPick";
import { findTask, runTask } from "../tasks";
import { messageOf } from "../text";
import { withoutOverrides } from "./overrides";

const source = "heatlens";
const title = "Profile This Program";

interface Kind {
  icon: string;
  label: string;
  description: string;
  flags: string[];
  output: string;
}

const time: Kind = {
  icon: "watch",
  label: "Time",
  description: "to find the slow lines",
  flags: [],
  output: "perf.data",
};
const counts: Kind = {
  icon: "dashboard",
  label: "Time and counts",
  description: "to learn why loops are slow",
  flags: ["--counts"],
  output: time.output,
};
const branches: Kind = {
  icon: "git-branch",
  label: "Branches",
  description: "for the compiler to optimise with",
  flags: ["--branches"],
  output: "profile.afdo",
};

export function registerRecord(context: Context, memory: vscode.Memento): void {
  context.command("heatlens.record", async () => {
    const folder = await folderOfProgram(context);
    const items = [time, counts, branches].map((kind) =>
      menuItem(kind.icon, kind, () => chooseProgram(context, memory, folder, kind)),
    );
    return showMenu(title, "What should the profile have?", items);
  });
  context.command("heatlens.recordCounts", async () =>
    chooseProgram(context, memory, await folderOfProgram(context), counts),
  );
}

async function folderOfProgram(context: Context): Promise<vscode.WorkspaceFolder> {
  // With no source file open, this very command has started the extension.
  await context.started;
  const { folder, failure } = context;
  if (failure) throw new Error(failure);
  const found =
    (folder && vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(folder.uri))) ??
    vscode.workspace.workspaceFolders?.[0];
  if (!found) throw new Error("Open the program's folder first.");
  return found;
}

async function chooseProgram(
  context: Context,
  memory: vscode.Memento,
  folder: vscode.WorkspaceFolder,
  kind: Kind,
): Promise<void> {
  const typed = async () => {
    const key = `command ${folder.uri.toString()}`;
    const command = await askForCommand(kind, memory.get(key, ""));
    if (!command?.trim()) return;
    await memory.update(key, command);
    await record(context, folder, kind, parseCommand(command));
  };
  const launches = vscode.workspace
    .getConfiguration("launch", folder)
    .get<LaunchConfiguration[]>("configurations", [])
    .filter(isNativeLaunch)
    .map((launch) =>
      menuItem("debug-alt", { label: launch.name ?? "", description: launch.program }, () =>
        record(context, folder, kind, programOf(launch)),
      ),
    );
  if (launches.length === 0) return typed();
  return showMenu(`${title}: ${kind.label}`, "Choose a launch configuration", [
    ...launches,
    menuItem("terminal", { label: "Type a command..." }, typed),
  ]);
}

function askForCommand(kind: Kind, value: string): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: `${title}: ${kind.label}`,
    prompt: "The program and its arguments. It runs in the folder. < and > work as in a shell.",
    placeHolder: "./build/app input.txt",
    value,
    validateInput(command) {
      try {
        parseCommand(command);
        return undefined;
      } catch (error) {
        return messageOf(error);
      }
    },
  });
}

async function record(
  context: Context,
  folder: vscode.WorkspaceFolder,
  kind: Kind,
  { words, redirections, cwd = folder.uri.fsPath, env, envFile, build }: Program,
): Promise<void> {
  if (vscode.tasks.taskExecutions.some(({ task }) => task.source === source)) {
    throw new Error("A program is being profiled. Press Ctrl+C in its terminal to end it.");
  }
  if (build && !(await runTask(await findTask(build, folder.uri)))) {
    throw new Error(`No recording was made, because the task “${build}” failed.`);
  }
  const profile = path.join(folder.uri.fsPath, kind.output);
  const before = fs.statSync(profile, { throwIfNoEntry: false })?.ino;
  const variables = { ...(envFile && readEnvFile(envFile, folder.uri.fsPath)), ...env };
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "heatlens-"));
  const endingFile = path.join(scratch, "ending.json");
  const flags = ["-o", profile, "--ending-file", endingFile, ...kind.flags];
  // heatlens itself gets the files, so that each run reads the input from its start.
  const [executable = "", ...args] = withRedirections({
    words: [serverCommand(), "record", ...flags, "--", ...words],
    redirections,
  });
  const task = new vscode.Task(
    { type: "process" },
    folder,
    "Profile",
    source,
    new vscode.ProcessExecution(executable, args, { cwd, env: variables }),
  );
  task.presentationOptions = { clear: true, showReuseMessage: false };
  try {
    // The exit status may be the program's own.
    await runTask(task);
    const isRecorded = fs.statSync(profile, { throwIfNoEntry: false })?.ino !== before;
    const crash = crashIn(endingFile);
    if (!isRecorded) {
      throw new Error(`No recording was made${crash ? `: ${crash}.` : ". The terminal says why."}`);
    }
    if (crash) warn(`The recording ends early: ${crash}.`);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }

  await context.execute("heatlens.setOptions", {
    folder: folder.uri.toString(),
    ...withoutOverrides,
    profile,
    base: "previous",
  });
  if (!context.visibility.isShown) await vscode.commands.executeCommand("heatlens.toggle");
}

function readEnvFile(name: string, folder: string): Record<string, string> {
  const file = path.resolve(
    folder,
    name.replace(/\$\{workspace(Folder|Root)\}/g, () => folder),
  );
  try {
    return parseEnv(new TextDecoder().decode(fs.readFileSync(file))) as Record<string, string>;
  } catch (error) {
    throw new Error(`The envFile cannot be read: ${messageOf(error)}`, { cause: error });
  }
}

/** The file is empty or missing if the program never ran. */
function crashIn(endingFile: string): string | undefined {
  const json = fs.existsSync(endingFile) ? fs.readFileSync(endingFile, "utf8") : "";
  const { crashed, ending } = JSON.parse(json || "{}") as { crashed?: boolean; ending?: string };
  return crashed ? ending : undefined;
}
