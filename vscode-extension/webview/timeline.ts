import type { FromTimeline, ToTimeline } from "../src/messages";
import type { Timeline } from "../src/protocol";
import { element } from "./dom";
import { rowOf, stateNames } from "./timelineRow";
import "./timeline.css";

const hint =
  "Drag to select a range, and click a name to select its thread. Or: arrows, Shift+arrows, Enter.";
/** As a share of the recording. */
const keyStep = 0.02;

const vscode = acquireVsCodeApi();
const post = (message: FromTimeline) => vscode.postMessage(message);

const clear = element("button", { disabled: true }, "Show all");
const status = element("span", { id: "status", className: "quiet", role: "status" }, hint);
const notice = element("p", { id: "notice", className: "quiet" }, "Reading the profile...");
const ticks = element("div", { id: "ticks", className: "quiet" });
const rows = element("div", { id: "rows", role: "listbox", tabIndex: 0, ariaLabel: "Threads" });
const band = element("div", { id: "band" });
const track = element("div", { id: "track" }, band);
const stalls = element("aside", { ariaLabel: "Longest stalls" });
const chart = element("div", { id: "chart" }, rows, track);
const main = element("main", { hidden: true }, element("section", {}, ticks, chart), stalls);
const legend = stateNames.map((name) => element("span", { className: `key ${name}` }, name));
document.body.append(element("header", {}, clear, ...legend, status), notice, main);

let shown: Timeline | undefined;
let activeRow = 0;
/** The ends of the range, as shares of the recording. The second is the one that moves. */
let anchor = 0;
let cursor = 0;
let isExtending = false;

const clamp = (value: number, most: number) => Math.min(Math.max(value, 0), most);

function moveBand(from: number, to: number): void {
  anchor = clamp(from, 1);
  cursor = clamp(to, 1);
  band.style.left = `${100 * Math.min(anchor, cursor)}%`;
  band.style.width = `${100 * Math.abs(cursor - anchor)}%`;
}

function selectRange(): void {
  if (!shown) return;
  const { seconds, steps } = shown;
  // As fine as a step of the timeline.
  const digits = clamp(3 - Math.floor(Math.log10(seconds)), 6);
  const secondsAt = (share: number) => (share * seconds).toFixed(digits);
  const isRange = Math.abs(cursor - anchor) >= 2 / steps;
  const from = isRange ? secondsAt(Math.min(anchor, cursor)) : null;
  const to = isRange ? secondsAt(Math.max(anchor, cursor)) : null;
  post({ type: "select", selection: { from, to } });
}

function toggleThread(row: number): void {
  const threads = shown?.threads ?? [];
  const thread = threads[row];
  if (!thread) return;
  const isAlone = threads.every((other) => other.chosen === (other.id === thread.id));
  post({ type: "select", selection: { thread: isAlone ? null : String(thread.id) } });
}

function showAll(): void {
  post({ type: "select", selection: { from: null, to: null, thread: null } });
}

function activate(row: number): void {
  rows.children[activeRow]?.classList.remove("active");
  activeRow = clamp(row, rows.children.length - 1);
  rows.children[activeRow]?.classList.add("active");
  rows.setAttribute("aria-activedescendant", `row${activeRow}`);
}

function drawStalls(timeline: Timeline): void {
  const buttons = timeline.stalls.map(({ thread, label, frame }) => {
    const button = element("button", { title: `Thread ${thread}: ${label}` }, label);
    button.addEventListener("click", () => {
      activate(timeline.threads.findIndex(({ id }) => id === thread));
      rows.children[activeRow]?.scrollIntoView({ block: "nearest" });
      if (frame) post({ type: "open", frame });
    });
    return button;
  });
  const heading = buttons.length > 0 ? "Longest stalls" : "No stalls";
  stalls.replaceChildren(element("div", { className: "quiet" }, heading), ...buttons);
}

function draw(timeline: Timeline): void {
  const { threads, seconds } = timeline;
  const hasSameRows =
    shown?.threads.length === threads.length &&
    shown.threads.every(({ id, states }, row) => {
      return id === threads[row]?.id && states === threads[row].states;
    });
  shown = timeline;
  if (!hasSameRows) rows.replaceChildren(...threads.map((thread) => rowOf(thread, timeline.steps)));
  const isFiltered = threads.some(({ chosen }) => !chosen);
  threads.forEach(({ label, details, chosen }, position) => {
    const row = rows.children[position] as HTMLElement;
    Object.assign(row, { id: `row${position}`, title: `${label}: ${details}` });
    row.ariaSelected = String(isFiltered && chosen);
    row.classList.toggle("left-out", !chosen);
    row.querySelector("small")?.replaceChildren(details);
  });
  activate(activeRow);
  ticks.replaceChildren(...timeline.ticks.map((tick) => element("span", {}, tick)));
  const [from, to] = [timeline.from / seconds, timeline.to / seconds];
  if (from === 0 && to === 1) moveBand(cursor, cursor);
  else if (anchor > cursor) moveBand(to, from);
  else moveBand(from, to);
  drawStalls(timeline);
}

function shareAt({ clientX }: PointerEvent): number {
  const { left, width } = track.getBoundingClientRect();
  return (clientX - left) / width;
}

track.addEventListener("pointerdown", (event) => {
  track.setPointerCapture(event.pointerId);
  moveBand(shareAt(event), shareAt(event));
});
track.addEventListener("pointermove", (event) => {
  if (track.hasPointerCapture(event.pointerId)) moveBand(anchor, shareAt(event));
});
track.addEventListener("pointerup", () => {
  rows.focus({ preventScroll: true });
  selectRange();
});
rows.addEventListener("click", ({ target }) => {
  activate([...rows.children].findIndex((row) => row.contains(target as Node)));
  toggleThread(activeRow);
});
rows.addEventListener("keydown", (event) => {
  const { key, shiftKey } = event;
  const rowMoves = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10 };
  const timeMoves = { ArrowLeft: -keyStep, ArrowRight: keyStep, Home: -1, End: 1 };
  if (key in rowMoves) {
    activate(activeRow + rowMoves[key as keyof typeof rowMoves]);
    rows.children[activeRow]?.scrollIntoView({ block: "nearest" });
  } else if (key in timeMoves) {
    const moved = cursor + timeMoves[key as keyof typeof timeMoves];
    moveBand(shiftKey ? anchor : moved, moved);
    isExtending ||= shiftKey;
  } else if (key === "Enter" || key === " ") {
    toggleThread(activeRow);
  } else if (key === "Escape") {
    showAll();
  } else {
    return;
  }
  event.preventDefault();
});
// Each selection reads the recording again, so it waits until Shift is let go.
rows.addEventListener("keyup", ({ key }) => {
  if (key !== "Shift" || !isExtending) return;
  isExtending = false;
  selectRange();
});
clear.addEventListener("click", showAll);

window.addEventListener("message", ({ data: message }: MessageEvent<ToTimeline>) => {
  notice.hidden = message.type === "timeline";
  main.hidden = message.type !== "timeline";
  if (message.type === "notice") {
    notice.textContent = message.text;
    return;
  }
  clear.disabled = !message.selection;
  status.textContent = message.selection ? `All heat is of ${message.selection}.` : hint;
  draw(message.timeline);
});
post({ type: "ready" });
