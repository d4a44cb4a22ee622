// Make It Faster and Measure My Change: they run `heatlens try`, show its report and offer its edit.
import * as vscode from "vscode";
import type { Context } from "../context";
import { reportError } from "../notify";
import type { Program } from "../program";
import { checkNothingRuns, chooseProgram, folderOfProgram, runHeatlens } from "../runProgram";
import { withoutLinks } from "../text";
import type { Row } from "../tree";

export function registerTrials(context: Context, memory: vscode.Memento): void {
  const start = async (title: string, flags: string[]) => {
    const folder = await folderOfProgram(context);
    await chooseProgram(memory, folder, title, (program) => run(context, folder, flags, program));
  };
  context.command("heatlens.try", () => start("Make It Faster", []));
  context.command("heatlens.measureChange", () => start("Measure My Change", ["--uncommitted"]));
  context.command("heatlens.tryFinding", ({ place }: Row) =>
    start("Try This", place ? ["--at", place] : []),
  );
}

async function run(
  context: Context,
  folder: vscode.WorkspaceFolder,
  flags: string[],
  program: Program,
): Promise<void> {
  checkNothingRuns();
  // The program's output is only compared, and never written.
  const redirections = program.redirections.filter(({ operator }) => operator === "<");
  if (!(await runHeatlens("Try", folder, ["try", ...flags], { ...program, redirections }))) {
    throw new Error("Nothing could be tried. The terminal says why.");
  }
  const uri = folder.uri.toString();
  const { summary, canApply } = await context.execute("heatlens.showTrials", { uri });
  if (canApply) offerEdit(context, uri, summary).catch(reportError);
}

async function offerEdit(context: Context, uri: string, summary: string): Promise<void> {
  if (!(await vscode.window.showInformationMessage(withoutLinks(summary), "Make the Edit"))) return;
  const edited = await context.execute("heatlens.applyTrial", { uri });
  const { line } = edited.range.start;
  await vscode.window.showTextDocument(vscode.Uri.parse(edited.uri), {
    viewColumn: vscode.ViewColumn.One,
    selection: new vscode.Range(line, 0, line, 0),
  });
}
