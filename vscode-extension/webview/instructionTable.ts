import { haveSameCode, type Row, rowsOf, sameLoopIn } from "../src/listing";
import type { FromTable, ToTable } from "../src/messages";
import type { Table } from "../src/protocol";
import { element } from "./dom";
import { TableCells } from "./tableCells";
import { TableControls } from "./tableControls";
import { layOut } from "./tableLayout";
import { VirtualRows } from "./virtualRows";
import "./instructionTable.css";

const vscode = acquireVsCodeApi();
const post = (message: FromTable) => vscode.postMessage(message);

const controls = new TableControls(post);
const notice = element("p", { id: "notice", role: "status" });
const columns = element("colgroup");
const head = element("thead");
const scroller = element("main", {
  tabIndex: 0,
  role: "grid",
  ariaLabel: "Instructions. The arrow keys choose a row, and Enter opens it.",
});
const list = new VirtualRows(scroller, head);
const notes = element("footer", { className: "quiet" });
scroller.append(element("table", { role: "rowgroup" }, columns, head, list.body));
document.body.append(controls.header, notice, scroller, notes);

let shown: { table: Table; other?: Table } | undefined;
let rows: Row[] = [];
/** The sources on the cursor's line. */
let marked = new Set<number | undefined>();
/** The row that the keyboard is on. */
let active = -1;

function draw(): void {
  if (!shown) return;
  const { table, other } = shown;
  const loop = table.loops[controls.loop.selectedIndex];
  rows = rowsOf(table, loop && controls.loop.selectedIndex, controls.onlyLoop.checked);
  const tables = other ? [table, other] : [table];
  const listed = rows.filter((row) => row.kind === "instruction").map((row) => row.index);
  // One CPU's ports may scroll, but the second CPU must not start out of view.
  const mustFit = other !== undefined && !controls.allPorts.checked;
  const layout = layOut(tables, listed, loop, { pixels: scroller.clientWidth, mustFit });
  const cells = new TableCells(table, layout);
  controls.showHiddenPorts(layout.hiddenPorts);
  controls.showLoop(tables, loop);
  columns.replaceChildren(...cells.columns());
  head.replaceChildren(...cells.head());
  list.set(rows.length, (index) => {
    const row = rows[index];
    if (!row) return element("tr");
    const made = cells.body(row);
    made.classList.toggle("in-loop", row.inLoop);
    made.classList.toggle("marked", marked.has(row.source));
    made.classList.toggle("active", index === active);
    Object.assign(made, { id: `row-${index}`, role: "row" });
    made.onclick = () => {
      moveTo(index);
      // Else the user is selecting text to copy.
      if (getSelection()?.isCollapsed !== false) activate(row);
    };
    return made;
  });
}

function activate({ kind, index, source }: Row): void {
  if (kind === "loop") {
    controls.loop.selectedIndex = index;
    draw();
  } else if (source !== undefined) {
    post({ type: "open", source });
  }
}

function moveTo(index: number): void {
  active = Math.min(Math.max(index, 0), rows.length - 1);
  list.reveal(active);
  list.forEachDrawn((made, at) => made.classList.toggle("active", at === active));
  scroller.setAttribute("aria-activedescendant", `row-${active}`);
}

function press(event: KeyboardEvent): void {
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  const row = list.isInView(active) ? rows[active] : undefined;
  const step = (count: number) => (row ? active + count : list.firstInView);
  const target = new Map([
    ["ArrowDown", step(1)],
    ["ArrowUp", step(-1)],
    ["PageDown", step(list.pageSize)],
    ["PageUp", step(-list.pageSize)],
    ["Home", 0],
    ["End", rows.length - 1],
  ]).get(event.key);
  if (target !== undefined) moveTo(target);
  else if (event.key === "Enter" && row) activate(row);
  else return;
  event.preventDefault();
}

function showLoop(): void {
  draw();
  list.scrollTo(rows.findIndex((row) => row.inLoop));
}

/** Scrolls to the line's hottest instruction, unless some of the line is in view. */
function mark(sources: number[], force = false): void {
  marked = new Set(sources);
  list.forEachDrawn((made, index) =>
    made.classList.toggle("marked", marked.has(rows[index]?.source)),
  );
  const found = rows.flatMap((row, at) =>
    row.kind === "instruction" && marked.has(row.source)
      ? [{ at, count: shown?.table.instructions[row.index]?.weight ?? 0 }]
      : [],
  );
  if (found.length === 0 || (!force && found.some(({ at }) => list.isInView(at)))) return;
  list.scrollTo(found.reduce((best, next) => (next.count > best.count ? next : best)).at - 3);
}

function showTable({ table, other, problem, reveal }: Extract<ToTable, { type: "table" }>): void {
  const before = shown?.table.loops[controls.loop.selectedIndex];
  const differs = other && !haveSameCode(table, other);
  shown = { table, other: differs ? undefined : other };
  // The first note of a stale table says so.
  const doubt = problem ?? (table.stale ? table.notes[0] : undefined);
  say(differs ? `The code for ${other.cpu.name} differs, so it has no columns here.` : doubt);
  controls.showTable(table, other);
  notes.replaceChildren(...table.notes.map((note) => element("p", {}, note)));
  if (!reveal) {
    const same = before && sameLoopIn(table, before);
    if (same) controls.loop.selectedIndex = table.loops.indexOf(same);
    draw();
  } else if (reveal.loop !== undefined && table.loops[reveal.loop]) {
    marked = new Set();
    controls.loop.selectedIndex = reveal.loop;
    showLoop();
  } else {
    const around = table.loops.findIndex(({ instructions }) =>
      instructions.some((index) =>
        reveal.sources.includes(table.instructions[index]?.source ?? -1),
      ),
    );
    if (around >= 0) controls.loop.selectedIndex = around;
    else controls.onlyLoop.checked = false;
    // A line whose code was all inlined from elsewhere has no rows. Then the hottest loop shows.
    showLoop();
    mark(reveal.sources, true);
  }
}

function focusRows(): void {
  if (document.hasFocus() && document.activeElement === document.body) scroller.focus();
}

function say(text = "", className = "error"): void {
  Object.assign(notice, { textContent: text, className, hidden: !text });
  scroller.hidden = notes.hidden = !shown;
  controls.header.hidden = !shown && className === "quiet";
  scroller.ariaBusy = String(className === "quiet");
}

controls.loop.addEventListener("change", showLoop);
controls.onlyLoop.addEventListener("change", showLoop);
controls.allPorts.addEventListener("change", draw);
scroller.addEventListener("keydown", press);
window.addEventListener("focus", focusRows);
window.addEventListener("resize", draw);
window.addEventListener("message", ({ data: message }: MessageEvent<ToTable>) => {
  if (message.type === "table") {
    showTable(message);
    focusRows();
  } else if (message.type === "cursor") {
    mark(message.sources);
  } else if (message.type === "busy") {
    say(shown ? "" : "Reading the machine code...", "quiet");
  } else {
    shown = undefined;
    controls.showFailure();
    say(message.reason);
  }
});
post({ type: "ready" });
