// The walkthrough, and the page that says how to get the server.
import { setTimeout as pause } from "node:timers/promises";
import * as vscode from "vscode";
import type { Context } from "../context";
import type { HeatStore } from "../heatStore";

/** VS Code reads the extensions' walkthroughs only once a welcome page opens. This is ample. */
const readingMs = 1000;

/** The steps that a command completes. */
const stepsOfCommands = new Map([
  ["heatlens.showFlameGraph", "flameGraph"],
  ["heatlens.showTable", "ports"],
  ["heatlens.reaggregate", "reaggregate"],
]);

export function registerHelp(context: Context, heat: HeatStore): void {
  const tick = tickSteps(context, heat);
  const open = () =>
    vscode.commands.executeCommand("workbench.action.openWalkthrough", "heatlens.heatlens#start");
  let wasOpened = false;
  context.command("heatlens.showWalkthrough", async () => {
    await open();
    if (!wasOpened) {
      wasOpened = true;
      // Meanwhile it shows a walkthrough of its own.
      await pause(readingMs);
      await open();
    }
    await tick();
  });
  context.command("heatlens.showServerHelp", () =>
    vscode.commands.executeCommand(
      "markdown.showPreview",
      vscode.Uri.joinPath(context.extensionUri, "media", "walkthrough", "server.md"),
    ),
  );
}

/**
 * VS Code never ticks a step whose condition already held when it read the walkthrough. So each
 * holds only for a moment: when the step is done, and whenever a welcome page may have opened.
 * Returns what repeats that.
 */
function tickSteps(context: Context, heat: HeatStore): () => Promise<void> {
  const done = new Set<string>();
  const tick = async (steps: Iterable<string> = done) => {
    for (const step of steps) {
      await vscode.commands.executeCommand("setContext", `heatlens.done.${step}`, true);
      await vscode.commands.executeCommand("setContext", `heatlens.done.${step}`, false);
    }
  };
  const complete = (step: string | undefined) => {
    if (step === undefined || done.has(step)) return;
    done.add(step);
    void tick([step]);
  };

  context.own(context.onCommandRan((id) => complete(stepsOfCommands.get(id))));
  context.own(
    context.onStatusChanged(() => {
      if (context.isRunning) complete("server");
      if (context.state === "ready") complete("profile");
      if (context.folder?.comparison) complete("compare");
    }),
  );
  context.own(
    heat.onChanged((document) => {
      if (heat.get(document)?.marks.length) complete("heat");
    }),
  );
  context.own(
    vscode.window.tabGroups.onDidChangeTabs(async ({ opened, changed }) => {
      // The API has no kind of input for a welcome page.
      if ([...opened, ...changed].every(({ input }) => input)) return;
      await pause(readingMs);
      await tick();
    }),
  );
  return tick;
}
