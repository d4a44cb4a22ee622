// The columns and rows of the instruction table, for one CPU or two.
import { costOf, type Row, type Totals } from "../src/listing";
import type { Table } from "../src/protocol";
import { exact, placeOfSource } from "../src/text";
import { element } from "./dom";
import { type Cpu, figures, type Layout } from "./tableLayout";

export class TableCells {
  private readonly cpus: Cpu[];
  private readonly largestCount: number;

  constructor(
    private readonly table: Table,
    private readonly layout: Layout,
  ) {
    this.cpus = layout.cpus;
    this.largestCount = table.instructions.reduce(
      (most, { weight = 0 }) => Math.max(most, weight),
      0,
    );
  }

  columns(): HTMLElement[] {
    const code = element("col");
    code.style.width = `${this.layout.codePixels}px`;
    const numbers = this.cpus.flatMap(({ ports }) => [
      element("col", { className: "figure", span: figures.length }),
      ...ports.map(() => element("col", { className: "port" })),
    ]);
    return [element("col", { className: "count" }), code, ...numbers];
  }

  head(): HTMLElement[] {
    const turned = (name: string, title: string) =>
      element("th", { className: "turned", title }, element("span", {}, name));
    const cpuNames = this.cpus.map(({ table, ports }) =>
      element("th", { colSpan: figures.length + ports.length, className: "cpu" }, table.cpu.name),
    );
    const names = this.perCpu(({ table, ports }) => [
      ...figures.map(([name, title]) => turned(name, title)),
      ...ports.map((port) => turned(table.resources[port] ?? "", "Cycles that this is busy for")),
    ]);
    return [
      ...(this.cpus.length > 1 ? [this.row("", [countCell(), codeCell(), ...cpuNames])] : []),
      this.row("names", [
        element("th", { className: "count" }, this.table.unit === "ns" ? "Time" : "Count"),
        element("th", { className: "code" }, "Instruction"),
        ...names,
      ]),
      ...(this.cpus[0]?.perIteration ? [this.totals()] : []),
    ];
  }

  body({ kind, index }: Row): HTMLTableRowElement {
    if (kind === "instruction") return this.instruction(index);
    if (kind === "loop") {
      const loop = this.table.loops[index];
      return this.wide("loop", [loop?.verdict ?? loop?.caption ?? ""]);
    }
    const { text = "", inlinedFrom, stale } = this.table.sources[index] ?? {};
    const where = [
      placeOfSource(this.table, index) ?? "no source",
      inlinedFrom && `from ${inlinedFrom}`,
      stale && "(since edited)",
    ];
    const row = this.wide("source", [
      element("span", { className: "place" }, where.filter(Boolean).join(" ")),
      text.trim(),
    ]);
    row.title = inlinedFrom ?? "";
    return row;
  }

  private totals(): HTMLTableRowElement {
    const cells = this.perCpu(
      ({ table, ports, perIteration: total = { uops: 0, pressure: [], pressureLabels: [] } }) => [
        element("td", { className: "figure" }, String(total.uops)),
        element("td"),
        element("td"),
        ...ports.map((port) => portCell(table, port, total, Math.max(...total.pressure))),
      ],
    );
    return this.row("totals", [countCell(), codeCell("One iteration"), ...cells]);
  }

  private instruction(index: number): HTMLTableRowElement {
    const {
      text = "",
      address = 0,
      weight: count = 0,
      label,
      data,
      spill,
      branch,
    } = this.table.instructions[index] ?? {};
    const [mnemonic = "", ...operands] = text.trim().split(/\s+/);
    const measured = this.cpus.flatMap(({ table }) => table.instructions[index]?.measured ?? []);
    const code = codeCell(
      ...measured.map((title) => element("span", { className: "flag", title }, "measured")),
      element("span", { className: "mnemonic" }, `${mnemonic} `),
      operands.join(" "),
      ...(data ? [element("span", { className: "data" }, data)] : []),
      ...(spill ? [element("span", { className: "spill" }, spill)] : []),
      ...(branch ? [element("span", { className: "branch" }, branch)] : []),
    );
    code.title = [`0x${address.toString(16)}  ${text}`, data, spill, branch, ...measured]
      .filter(Boolean)
      .join("\n");

    const counted = countCell(label);
    counted.title = this.table.unit === "ns" ? "" : exact(count);
    counted.style.setProperty("--share", `${(100 * count) / (this.largestCount || 1)}%`);

    const cells = this.perCpu(({ table, ports }) => {
      const cost = costOf(table, index);
      if (!cost) {
        const colSpan = figures.length + ports.length;
        return [element("td", { colSpan, className: "unknown" }, "not in the model")];
      }
      return [
        ...[String(cost.uops), String(cost.latency), cost.rthroughputLabel].map((figure) =>
          element("td", { className: "figure" }, figure),
        ),
        ...ports.map((port) => portCell(table, port, cost, 2)),
      ];
    });
    const cold = count === 0 && this.largestCount > 0;
    return this.row(cold ? "instruction cold" : "instruction", [counted, code, ...cells]);
  }

  private perCpu(cellsOf: (cpu: Cpu) => HTMLElement[]): HTMLElement[] {
    return this.cpus.flatMap((cpu) => {
      const cells = cellsOf(cpu);
      cells[0]?.classList.add("first");
      return cells;
    });
  }

  private wide(className: string, content: (Node | string)[]): HTMLTableRowElement {
    const colSpan = this.cpus.reduce((sum, { ports }) => sum + figures.length + ports.length, 1);
    const cell = element("td", { colSpan, className: "wide" }, element("span", {}, ...content));
    return this.row(className, [countCell(), cell]);
  }

  private row(className: string, cells: HTMLElement[]): HTMLTableRowElement {
    return element("tr", { className }, ...cells);
  }
}

function countCell(text = ""): HTMLElement {
  return element("td", { className: "count" }, text);
}

function codeCell(...content: (Node | string)[]): HTMLElement {
  return element("td", { className: "code" }, ...content);
}

/** `reddest` is the pressure that gets the strongest colour. */
function portCell(table: Table, port: number, load: Totals, reddest: number): HTMLElement {
  const busy = load.pressure[port] ?? 0;
  const cell = element("td", { className: "port" });
  if (busy > 0) {
    cell.textContent = load.pressureLabels[port] ?? "";
    cell.title = `${table.resources[port] ?? ""} of ${table.cpu.name}`;
    cell.classList.add("busy");
    cell.style.setProperty("--heat", `${Math.round(100 * Math.min(busy / reddest, 1))}%`);
  }
  return cell;
}
