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

/**
 * The code gets narrower to show more ports within `pixels`. With `mustFit`, each CPU then keeps
 * only its busiest ports. Without, the rest scroll.
 */
export function layOut(
  tables: Table[],
  listed: number[],
  loop: Loop | undefined,
  { pixels, mustFit }: { pixels: number; mustFit: boolean },
): Layout {
  const cpus = tables.map((table) => ({
    table,
    ports: portsOf(table, listed),
    perIteration: loop && sameLoopIn(table, loop),
  }));
  const portCount = () => cpus.reduce((sum, { ports }) => sum + ports.length, 0);
  const used = portCount();
  const room = pixels - widths.count - cpus.length * figures.length * widths.number;

  const narrowCode = (mustFit ? 26 : 44) * widths.character;
  const portsThatFit = Math.floor((room - narrowCode) / widths.number);
  if (mustFit && used > portsThatFit) {
    const each = Math.max(Math.floor(portsThatFit / cpus.length), 1);
    for (const cpu of cpus) {
      const pressure = cpu.perIteration?.pressure ?? pressureOf(cpu.table, listed);
      cpu.ports = busiestOf(cpu.ports, pressure, each);
    }
  }
  const wanted = codeCharacters(tables[0], loop?.instructions ?? listed) * widths.character;
  const left = Math.max(room - portCount() * widths.number, narrowCode);
  return { cpus, codePixels: Math.floor(Math.min(wanted, left)), hiddenPorts: used - portCount() };
}

/** Long lines outside of the loop are cut off rather than push the ports out of view. */
function codeCharacters(table: Table | undefined, instructions: number[]): number {
  const longest = instructions.reduce((most, index) => {
    const { text, data, spill, branch } = table?.instructions[index] ?? {};
    return Math.max(most, [text, data, spill, branch].filter(Boolean).join("  ").length);
  }, 0);
  return Math.min(Math.max(longest + 7, 40), 60);
}
