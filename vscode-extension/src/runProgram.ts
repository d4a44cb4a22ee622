// Asks which program to run, and runs heatlens on it as a task. That gives the program a terminal,
// and resolves a launch configuration's variables.
import fs from "node:fs";
import path from "node:path";
import { parseEnv } from "node:util";
import * as vscode from "vscode";
import { serverCommand } from "./client";
import type { Context } from "./context";
import {
  isNativeLaunch,
  type LaunchConfiguration,
  parseCommand,
  type Program,
  programOf,
  withRedirections,
} from "./program";
import { menuItem, showMenu } from "./quickPick";
import { runTask } from "./tasks";
import { messageOf } from "./text";

const source = "heatlens";

export async function folderOfProgram(context: Context): Promise<vscode.WorkspaceFolder> {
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

export async function chooseProgram(
  memory: vscode.Memento,
  folder: vscode.WorkspaceFolder,
  title: string,
  run: (program: Program) => Promise<void>,
): Promise<void> {
  const typed = async () => {
    const key = `command ${folder.uri.toString()}`;
    const command = await askForCommand(title, memory.get(key, ""));
    if (!command?.trim()) return;
    await memory.update(key, command);
    await run(parseCommand(command));
  };
  const launches = vscode.workspace
    .getConfiguration("launch", folder)
    .get<LaunchConfiguration[]>("configurations", [])
    .filter(isNativeLaunch)
    .map((launch) =>
      menuItem("debug-alt", { label: launch.name ?? "", description: launch.program }, () =>
        run(programOf(launch)),
      ),
    );
  if (launches.length === 0) return typed();
  return showMenu(title, "Choose a launch configuration", [
    ...launches,
    menuItem("terminal", { label: "Type a command..." }, typed),
  ]);
}

function askForCommand(title: string, value: string): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title,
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

export function checkNothingRuns(): void {
  if (vscode.tasks.taskExecutions.some(({ task }) => task.source === source)) {
    throw new Error("A program is being profiled. Press Ctrl+C in its terminal to end it.");
  }
}

/** `start` is the subcommand with its flags. Resolves to whether heatlens succeeded. */
export function runHeatlens(
  name: string,
  folder: vscode.WorkspaceFolder,
  start: string[],
  { words, redirections, cwd = folder.uri.fsPath, env, envFile }: Program,
): Promise<boolean> {
  const variables = { ...(envFile && readEnvFile(envFile, folder.uri.fsPath)), ...env };
  // heatlens itself gets the files, so that each run reads the input from its start.
  const [executable = "", ...args] = withRedirections({
    words: [serverCommand(), ...start, "--", ...words],
    redirections,
  });
  const execution = new vscode.ProcessExecution(executable, args, { cwd, env: variables });
  const task = new vscode.Task({ type: "process" }, folder, name, source, execution);
  task.presentationOptions = { clear: true, showReuseMessage: false };
  return runTask(task);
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
