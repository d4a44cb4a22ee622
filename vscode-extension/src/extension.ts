import * as vscode from "vscode";
import { Context } from "./context";
import { registerAgentServer } from "./features/agents";
import { registerCalls } from "./features/calls";
import { registerComparison } from "./features/comparison";
import { registerContexts } from "./features/contexts";
import { registerDecorations } from "./features/decorations";
import { registerEvents } from "./features/events";
import { registerEvictions } from "./features/evictions";
import { registerFindings } from "./features/findings";
import { registerFlameGraph } from "./features/flameGraph";
import { registerHelp } from "./features/help";
import { registerHottest } from "./features/hottest";
import { registerInputs } from "./features/inputs";
import { registerInstructionTable } from "./features/instructionTable";
import { registerLenses } from "./features/lenses";
import { registerMenu } from "./features/menu";
import { registerNavigation } from "./features/navigation";
import { registerOverrides } from "./features/overrides";
import { registerReaggregation } from "./features/reaggregation";
import { registerRecord } from "./features/record";
import { registerReports } from "./features/reports";
import { registerServerCommands } from "./features/server";
import { registerStaleMarks } from "./features/staleMarks";
import { registerStatusItem } from "./features/statusItem";
import { registerTimeline } from "./features/timeline";
import { registerToggle } from "./features/toggle";
import { registerTrials } from "./features/trials";
import { HeatStore } from "./heatStore";

let context: Context | undefined;

export function activate(extension: vscode.ExtensionContext): void {
  context = new Context(extension.extensionUri);
  const heat = new HeatStore(context);
  registerDecorations(context, heat);
  registerStaleMarks(context, heat);
  registerNavigation(context, heat);
  registerLenses(context);
  registerToggle(context, heat);
  registerStatusItem(context, heat);
  registerMenu(context, heat);
  registerInputs(context);
  registerFindings(context);
  registerHottest(context);
  registerCalls(context);
  registerContexts(context);
  registerFlameGraph(context);
  registerTimeline(context);
  registerReaggregation(context);
  registerInstructionTable(context);
  registerEvictions(context);
  registerReports(context);
  registerRecord(context, extension.workspaceState);
  registerTrials(context, extension.workspaceState);
  registerComparison(context);
  registerEvents(context);
  registerOverrides(context);
  registerServerCommands(context);
  registerAgentServer(context);
  registerHelp(context, heat);
  void context.restart();
}

export async function deactivate(): Promise<void> {
  await context?.stop();
  context?.dispose();
}
