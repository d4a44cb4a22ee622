// Arranges an instruction table for showing. It uses neither the DOM nor the VS Code API.
import type { Loop, Table } from "./protocol";

/** Each row is about one entry of the table's `loops`, `sources` or `instructions`. */
export interface Row {
  kind: "loop" | "source" | "instruction";
  index: number;
  source?: number;
  /** Whether the row is on the hot path of the chosen loop. */
  inLoop: boolean;
}

/** Instructions under the source lines that they came from, and a caption where a loop starts. */
export function rowsOf(table: Table, chosenLoop: number | undefined, onlyLoop: boolean): Row[] {
  const path = chosenLoop === undefined ? undefined : table.loops[chosenLoop]?.instructions;
  const onPath = new Set(path);
  const loopsAt = new Map<number, number[]>();
  if (!onlyLoop) {
    table.loops.forEach(({ instructions }, loop) => {
      // The path of a rotated loop starts in its middle.
      const first = instructions.reduce((a, b) => Math.min(a, b), Infinity);
      loopsAt.set(first, [...(loopsAt.get(first) ?? []), loop]);
    });
  }

  const rows: Row[] = [];
  let lastSource: number | undefined;
  for (const index of onlyLoop && path ? path : table.instructions.keys()) {
    const inLoop = onPath.has(index);
    for (const loop of loopsAt.get(index) ?? []) {
      rows.push({ kind: "loop", index: loop, inLoop: loop === chosenLoop });
      lastSource = undefined;
    }
    const { source, text } = table.instructions[index] ?? {};
    if (source !== undefined && source !== lastSource) {
      // In an assembly file the line is the instruction.
      if (withoutSpaces(table.sources[source]?.text) !== withoutSpaces(text)) {
        rows.push({ kind: "source", index: source, source, inLoop });
      }
      lastSource = source;
    }
    rows.push({ kind: "instruction", index, source, inLoop });
  }
  return rows;
}

function withoutSpaces(text = ""): string {
  return text.replace(/\s/g, "");
}

export function costOf(table: Table, instruction: number): Table["costs"][number] | undefined {
  const cost = table.instructions[instruction]?.cost;
  return cost === undefined ? undefined : table.costs[cost];
}

/** What an instruction, or one iteration of a loop, asks of the CPU. */
export type Totals = Pick<Loop, "uops" | "pressure" | "pressureLabels">;

/** The resources that any of the instructions uses. */
export function portsOf(table: Table, instructions: number[]): number[] {
  const costs = [...new Set(instructions.map((instruction) => costOf(table, instruction)))];
  return [...table.resources.keys()].filter((port) => costs.some((cost) => cost?.pressure[port]));
}

/** The `count` resources that carry most of a load, in the order of the table. */
export function busiestOf(ports: number[], pressure: number[], count: number): number[] {
  const ranked = ports.toSorted((a, b) => (pressure[b] ?? 0) - (pressure[a] ?? 0));
  return ranked.slice(0, count).sort((a, b) => a - b);
}

/** What the instructions ask of each resource, if each runs once. */
export function pressureOf(table: Table, instructions: number[]): number[] {
  return table.resources.map((_, port) =>
    instructions.reduce((sum, index) => sum + (costOf(table, index)?.pressure[port] ?? 0), 0),
  );
}

/** Two CPUs' figures can share rows only if they are about the same instructions. */
export function haveSameCode(table: Table, other: Table): boolean {
  return (
    table.instructions.length === other.instructions.length &&
    table.instructions.every(({ text }, index) => text === other.instructions[index]?.text)
  );
}

/** A loop is known by its path, since its index may change with the counts. */
export function sameLoopIn(table: Table, loop: Loop): Loop | undefined {
  const path = loop.instructions.join();
  return table.loops.find(({ instructions }) => instructions.join() === path);
}
