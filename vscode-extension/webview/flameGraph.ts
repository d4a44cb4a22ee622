import flamegraph, { type Chart, type Frame } from "d3-flame-graph";
import { select } from "d3-selection";
import type { FromFlameGraph, ToFlameGraph } from "../src/messages";
import type { FlameNode } from "../src/protocol";
import { fittingName, plural } from "../src/text";
import { element } from "./dom";
import "./flameGraph.css";

const hint = "Click a frame to zoom and open its source. Redder means more self cost.";
const pixelsPerCharacter = 6.5;

const vscode = acquireVsCodeApi();
const post = (message: FromFlameGraph) => vscode.postMessage(message);

const search = element("input", {
  type: "search",
  placeholder: "Find functions",
  ariaLabel: "Find functions",
});
const reset = element("button", { disabled: true }, "Reset zoom");
const matches = element("span", { id: "matches", role: "status" });
const details = element("span", { id: "details", className: "quiet" }, hint);
const notice = element("p", { id: "notice", className: "quiet" });
const canvas = element("div", { id: "chart" });
document.body.append(
  element("header", {}, search, reset, matches, details),
  notice,
  element("main", {}, canvas),
);

let chart: Chart<FlameNode> | undefined;
let matchCount = 0;

function draw(root: FlameNode): void {
  const hottest = largestSelf(root);
  const describe = ({ data }: Frame<FlameNode>, name: string) =>
    `${data.label}${data.inlined ? " · inlined" : ""} · ${name}`;
  chart = flamegraph<FlameNode>()
    .width(canvas.clientWidth)
    .cellHeight(20)
    .minFrameSize(1)
    .inverted(true)
    .transitionDuration(0)
    .resetHeightOnZoom(true)
    .getName(label)
    .setLabelHandler((frame) => describe(frame, frame.data.displayName))
    .setColorMapper((frame) => color(frame, hottest))
    // The library's own search takes the text as a regular expression, which "operator[]" is not.
    .setSearchMatch(
      (frame, term) =>
        term !== "" && frame.depth > 0 && frame.data.displayName.toLowerCase().includes(term),
    )
    .setSearchHandler((found) => showMatches(found, root.value))
    .onHover((frame) => (details.textContent = describe(frame, fittingName(frame.data, 80))))
    .onClick((frame) => {
      reset.disabled = frame.depth === 0;
      if (frame.depth > 0) post({ type: "open", name: frame.data.name });
    });
  select(canvas).datum(root).call(chart);
  find();
}

function label(frame: Frame<FlameNode>): string {
  const fits = Math.floor(((frame.x1 - frame.x0) * canvas.clientWidth - 8) / pixelsPerCharacter);
  return fittingName(frame.data, Math.max(fits, 8));
}

function selfValue(node: FlameNode): number {
  return node.children.reduce((rest, child) => rest - child.value, node.value);
}

function largestSelf(node: FlameNode): number {
  return node.children.reduce((most, child) => Math.max(most, largestSelf(child)), selfValue(node));
}

/** The colours are the style sheet's, so they follow the theme with no redrawing. */
function color(frame: Frame<FlameNode>, hottest: number): string {
  if (frame.highlight) return "var(--match)";
  const heat = frame.depth === 0 ? 0 : Math.sqrt(Math.max(selfValue(frame.data), 0) / hottest);
  return `color-mix(in oklab, var(--hot) ${Math.round(100 * heat)}%, var(--cool))`;
}

function showMatches(found: Frame<FlameNode>[], total: number): void {
  // A match under another is part of its samples already.
  const outermost = found.filter(
    (frame) => !frame.parent?.ancestors().some((above) => above.highlight),
  );
  const samples = outermost.reduce((sum, frame) => sum + frame.data.value, 0);
  matchCount = found.length;
  post({ type: "matched", share: samples / total });
}

function find(): void {
  chart?.search(search.value.trim().toLowerCase());
}

search.addEventListener("input", find);
reset.addEventListener("click", () => chart?.resetZoom());
canvas.addEventListener("mouseleave", () => (details.textContent = hint));
new ResizeObserver(() => chart?.width(canvas.clientWidth).update()).observe(document.body);

window.addEventListener("message", ({ data: message }: MessageEvent<ToFlameGraph>) => {
  if (message.type === "noSource") {
    details.textContent = message.text;
    return;
  }
  if (message.type === "matched") {
    matches.textContent =
      search.value.trim() && `${plural(matchCount, "frame")}, ${message.text} of the samples`;
    return;
  }
  chart?.destroy();
  chart = undefined;
  reset.disabled = true;
  matches.textContent = "";
  notice.hidden = message.type === "graph";
  if (message.type === "graph") draw(message.root);
  else notice.textContent = message.text;
});
post({ type: "ready" });
