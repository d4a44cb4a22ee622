// Shares out the width of the instruction table.
import { busiestOf, portsOf, pressureOf, sameLoopIn, type Totals } from "../src/listing";
import type { Loop, Table } from "../src/protocol";

export const figures = [
  ["µops", "Micro-operations"],
  ["Latency", "Cycles until the result is ready"],
  ["RThroughput", "Cycles for each one, when many independent ones run"],
] as const;

/** In pixels. The style sheet has the first two as well. */
const widths = { count: 66, number: 36, character: 7.25 };

export interface Cpu {
  table: Table;
  /** The resources that get a column. */
  ports: number[];
  perIteration?: Totals;
}

export interface Layout {
  cpus: Cpu[];
  codePixels: number;
  /** How many resources are in use and have no column. */
  hiddenPorts: number;
}

/** Within `pixels`, the code gets narrower, and then each CPU keeps only its busiest ports. */
export function layOut(
  tables: Table[],
  listed: number[],
  loop: Loop | undefined,
  pixels: number,
): Layout {
  const cpus = tables.map((table) => ({
    table,
    ports: portsOf(table, listed),
    perIteration: loop && sameLoopIn(table, loop),
  }));
  const portCount = () => cpus.reduce((sum, { ports }) => sum + ports.length, 0);
  const used = portCount();
  const room = pixels - widths.count - cpus.length * figures.length * widths.number;

  const narrowestCode = 26 * widths.character;
  const portsThatFit = Math.floor((room - narrowestCode) / widths.number);
  for (const cpu of used > portsThatFit ? cpus : []) {
    const pressure = cpu.perIteration?.pressure ?? pressureOf(cpu.table, listed);
    cpu.ports = busiestOf(cpu.ports, pressure, Math.max(Math.floor(portsThatFit / cpus.length), 1));
  }
  const wanted = codeCharacters(tables[0], loop?.instructions ?? listed) * widths.character;
  const left = room - portCount() * widths.number;
  return {
    cpus,
    codePixels: Math.floor(Math.max(Math.min(wanted, left), narrowestCode / 1.5)),
    hiddenPorts: used - portCount(),
  };
}

/** Long lines outside of the loop are cut off rather than push the ports out of view. */
function codeCharacters(table: Table | undefined, instructions: number[]): number {
  const longest = instructions.reduce((most, index) => {
    const { text, spill, branch } = table?.instructions[index] ?? {};
    return Math.max(most, [text, spill, branch].filter(Boolean).join("  ").length);
  }, 0);
  return Math.min(Math.max(longest + 7, 40), 60);
}
