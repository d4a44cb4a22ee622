// What stands above the instruction table: its function, the CPUs, and the chosen loop's verdict.
import { sameLoopIn } from "../src/listing";
import type { FromTable } from "../src/messages";
import type { Loop, Table } from "../src/protocol";
import { fittingName, placeOfSource, plural } from "../src/text";
import { element } from "./dom";

export class TableControls {
  readonly loop = element("select", { id: "loop" });
  readonly onlyLoop = element("input", { type: "checkbox" });
  readonly allPorts = element("input", { type: "checkbox" });
  private readonly hiddenPorts = element("span");
  private readonly allPortsField = element("label", {}, this.allPorts, this.hiddenPorts);
  private readonly name = element("h1");
  private readonly origin = element("span", { id: "origin", className: "quiet" });
  private readonly asText = element("button", {}, "Open as Text");
  private readonly cpu = element("select", { id: "cpu" });
  private readonly cpuOrigin = element("span", { className: "quiet" });
  private readonly compare = element("select", { id: "compare" });
  private readonly copy = element("select", { id: "copy" });
  private readonly copyField = field("Copy in", this.copy);
  private readonly loopFields = [
    field("Loop", this.loop),
    element("label", {}, this.onlyLoop, "Only its hot path"),
  ];
  private readonly verdict = element("div", { id: "verdict", role: "status" });

  private cpus: string[] = [];

  readonly header = element(
    "header",
    { hidden: true },
    element("div", { className: "title" }, this.name, this.origin, this.asText),
    element(
      "div",
      { className: "fields" },
      Object.assign(field("CPU", this.cpu, this.cpuOrigin), { id: "cpu-field" }),
      field("Compare with", this.compare),
      this.copyField,
    ),
    element("div", { className: "fields" }, ...this.loopFields, this.allPortsField),
    this.verdict,
  );

  constructor(post: (message: FromTable) => void) {
    this.cpu.onchange = () => post({ type: "cpu", name: this.cpu.value });
    this.compare.onchange = () => post({ type: "compare", name: this.compare.value });
    this.copy.onchange = () => post({ type: "copy", index: this.copy.selectedIndex });
    this.asText.onclick = () =>
      post({
        type: "text",
        loop: this.loop.selectedIndex < 0 ? undefined : this.loop.selectedIndex,
      });
  }

  showTable(table: Table, other: Table | undefined): void {
    this.name.textContent = fittingName(table, 60);
    this.name.title = table.displayName;
    this.origin.textContent =
      this.origin.title = `${plural(table.instructions.length, "instruction")}, ${table.origin}`;
    this.header.classList.remove("failed");
    this.cpus = [...new Set([...table.cpus, table.cpu.name])];
    this.cpu.replaceChildren(new Option("automatic", ""), ...this.cpuOptions());
    this.cpu.value = table.cpu.name;
    this.cpu.title = `${table.cpu.triple}, dispatch width ${table.cpu.dispatchWidth}`;
    this.cpuOrigin.textContent = `(${table.cpu.origin})`;
    this.compare.replaceChildren(new Option("none", ""), ...this.cpuOptions());
    this.compare.value = other?.cpu.name ?? "";
    this.copy.replaceChildren(...table.copyLabels.map((label) => new Option(label)));
    this.copy.selectedIndex = table.copy;
    this.copyField.hidden = table.copyLabels.length < 2;
    this.loop.replaceChildren(...table.loops.map((loop) => new Option(loopName(table, loop))));
    for (const field of this.loopFields) field.hidden = table.loops.length === 0;
  }

  /** Leaves only the choice of CPU, since the one that is set may be the cause. */
  showFailure(): void {
    this.header.classList.add("failed");
    this.cpuOrigin.textContent = "";
    this.cpu.replaceChildren(
      element("option", { disabled: true, selected: true }, "choose another"),
      new Option("automatic", ""),
      new Option("this machine's", "native"),
      ...this.cpuOptions(),
    );
  }

  showHiddenPorts(count: number): void {
    this.allPortsField.hidden = !this.compare.value || (count === 0 && !this.allPorts.checked);
    this.hiddenPorts.textContent = count > 0 ? `All ports (${count} more)` : "All ports";
  }

  showLoop(tables: Table[], loop: Loop | undefined): void {
    const loops = tables.map((table) => loop && sameLoopIn(table, loop));
    const captions = loops.flatMap((same, index) => {
      const cpu = tables.length > 1 ? [element("b", {}, `${tables[index]?.cpu.name ?? ""}: `)] : [];
      return same ? [element("p", { className: "caption" }, ...cpu, same.caption)] : [];
    });
    const caveats = [...new Set(loops.flatMap((same) => same?.caveats ?? []))];
    const explanation = (loop?.explanationSpans ?? []).map(({ text, code }) =>
      code ? element("code", {}, text) : text,
    );
    this.verdict.replaceChildren(
      ...(loop?.verdict ? [element("p", { className: "verdict" }, loop.verdict)] : []),
      ...(explanation.length > 0 ? [element("p", {}, ...explanation)] : []),
      ...captions,
      ...caveats.map((caveat) => element("p", { className: "quiet caveat" }, caveat)),
    );
  }

  private cpuOptions(): HTMLOptionElement[] {
    return this.cpus.map((cpu) => new Option(cpu));
  }
}

function field(label: string, control: HTMLElement, ...after: HTMLElement[]): HTMLElement {
  const name = element("label", { htmlFor: control.id }, label);
  return element("span", { className: "field" }, name, control, ...after);
}

function loopName(table: Table, { source, instructions }: Loop): string {
  const size = plural(instructions.length, "instruction");
  const place = placeOfSource(table, source);
  return place ? `${place}, ${size}` : size;
}
