// Profile This Program: runs `heatlens record`, and then shows the recording.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import type { Context } from "../context";
import { warn } from "../notify";
import type { Program } from "../program";
import { menuItem, showMenu } from "../quickPick";
import { checkNothingRuns, chooseProgram, folderOfProgram, runHeatlens } from "../runProgram";
import { findTask, runTask } from "../tasks";
import { withoutOverrides } from "./overrides";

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
const allocations: Kind = {
  icon: "database",
  label: "Allocations",
  description: "with the time, to find the lines that allocate",
  flags: ["--allocations"],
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
  const choose = (folder: vscode.WorkspaceFolder, kind: Kind) =>
    chooseProgram(memory, folder, `${title}: ${kind.label}`, (program) =>
      record(context, folder, kind, program),
    );
  context.command("heatlens.record", async () => {
    const folder = await folderOfProgram(context);
    const items = [time, counts, allocations, branches].map((kind) =>
      menuItem(kind.icon, kind, () => choose(folder, kind)),
    );
    return showMenu(title, "What should the profile have?", items);
  });
  context.command("heatlens.recordCounts", async () =>
    choose(await folderOfProgram(context), counts),
  );
}

async function record(
  context: Context,
  folder: vscode.WorkspaceFolder,
  kind: Kind,
  program: Program,
): Promise<void> {
  checkNothingRuns();
  if (program.build && !(await runTask(await findTask(program.build, folder.uri)))) {
    throw new Error(`No recording was made, because the task “${program.build}” failed.`);
  }
  const profile = path.join(folder.uri.fsPath, kind.output);
  const before = fs.statSync(profile, { throwIfNoEntry: false })?.ino;
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "heatlens-"));
  const endingFile = path.join(scratch, "ending.json");
  const flags = ["-o", profile, "--ending-file", endingFile, ...kind.flags];
  try {
    // The exit status may be the program's own.
    await runHeatlens("Profile", folder, ["record", ...flags], program);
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
  if (kind === branches) void offerToTry();
}

async function offerToTry(): Promise<void> {
  const message = "heatlens can build with such a profile in a private copy, and measure the gain.";
  if (await vscode.window.showInformationMessage(message, "Make It Faster")) {
    await vscode.commands.executeCommand("heatlens.try");
  }
}

/** The file is empty or missing if the program never ran. */
function crashIn(endingFile: string): string | undefined {
  const json = fs.existsSync(endingFile) ? fs.readFileSync(endingFile, "utf8") : "";
  const { crashed, ending } = JSON.parse(json || "{}") as { crashed?: boolean; ending?: string };
  return crashed ? ending : undefined;
}
