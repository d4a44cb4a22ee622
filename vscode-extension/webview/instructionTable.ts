import { haveSameCode, type Row, rowsOf, sameLoopIn } from "../src/listing";
import type { FromTable, ToTable } from "../src/messages";
import type { Table } from "../src/protocol";
import { element } from "./dom";
import { TableCells } from "./tableCells";
import { TableControls } from "./tableControls";
import { VirtualRows } from "./virtualRows";
import "./instructionTable.css";

const vscode = acquireVsCodeApi();
const post = (message: FromTable) => vscode.postMessage(message);

const controls = new TableControls(post);
const notice = element("p", { id: "notice", role: "status" });
const columns = element("colgroup");
const head = element("thead");
const scroller = element("main", { tabIndex: 0, ariaLabel: "Instructions" });
const list = new VirtualRows(scroller, head);
const notes = element("footer", { className: "quiet" });
scroller.append(element("table", {}, columns, head, list.body));
document.body.append(controls.header, notice, scroller, notes);

let shown: { table: Table; other?: Table } | undefined;
let rows: Row[] = [];
/** The sources on the cursor's line. */
let marked = new Set<number | undefined>();

function draw(): void {
  if (!shown) return;
  const { table, other } = shown;
  const loop = table.loops[controls.loop.selectedIndex];
  rows = rowsOf(table, loop && controls.loop.selectedIndex, controls.onlyLoop.checked);
  const cells = new TableCells(table, other, rows, loop);
  controls.showLoop(other ? [table, other] : [table], loop);
  columns.replaceChildren(...cells.columns());
  head.replaceChildren(...cells.head());
  list.set(rows.length, (index) => {
    const row = rows[index];
    if (!row) return element("tr");
    const made = cells.body(row);
    made.classList.toggle("in-loop", row.inLoop);
    made.classList.toggle("marked", marked.has(row.source));
    made.onclick = () => activate(row);
    return made;
  });
}

function activate({ kind, index, source }: Row): void {
  if (getSelection()?.isCollapsed === false) return; // The user is selecting text to copy.
  if (kind === "loop") {
    controls.loop.selectedIndex = index;
    draw();
  } else if (source !== undefined) {
    post({ type: "open", source });
  }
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
      ? [{ at, count: shown?.table.instructions[row.index]?.count ?? 0 }]
      : [],
  );
  if (found.length === 0 || (!force && found.some(({ at }) => list.isInView(at)))) return;
  list.scrollTo(found.reduce((best, next) => (next.count > best.count ? next : best)).at - 3);
}

function showTable({ table, other, problem, reveal }: Extract<ToTable, { type: "table" }>): void {
  const before = shown?.table.loops[controls.loop.selectedIndex];
  const differs = other && !haveSameCode(table, other);
  shown = { table, other: differs ? undefined : other };
  say(differs ? `The code for ${other.cpu.name} differs, so it has no columns here.` : problem);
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

function say(text = "", className = "error"): void {
  Object.assign(notice, { textContent: text, className, hidden: !text });
  controls.header.hidden = scroller.hidden = notes.hidden = !shown;
  scroller.ariaBusy = String(className === "quiet");
}

controls.loop.addEventListener("change", showLoop);
controls.onlyLoop.addEventListener("change", showLoop);
window.addEventListener("message", ({ data: message }: MessageEvent<ToTable>) => {
  if (message.type === "table") {
    showTable(message);
  } else if (message.type === "cursor") {
    mark(message.sources);
  } else if (message.type === "busy") {
    say(shown ? "" : "Reading the machine code...", "quiet");
  } else {
    shown = undefined;
    say(message.reason);
  }
});
post({ type: "ready" });
