import type { TimelineThread } from "../src/protocol";
import { element } from "./dom";

export const stateNames = ["running", "queued", "waiting", "idle"];

const svgNamespace = "http://www.w3.org/2000/svg";
const levels = 20;

/** The top edge of the first `count` states, which lie on each other. */
function outlineOf(percents: Uint8Array, firstStep: number, count: number): string {
  const steps = percents.length / stateNames.length;
  let outline = `M${firstStep} ${levels}`;
  let last = 0;
  for (let step = 0; step < steps; step++) {
    let sum = 0;
    for (let state = 0; state < count; state++) {
      sum += percents[step * stateNames.length + state] ?? 0;
    }
    const level = Math.round((sum * levels) / 100);
    if (level !== last) outline += `H${firstStep + step}V${levels - level}`;
    last = level;
  }
  return `${outline}H${firstStep + steps}V${levels}z`;
}

export function rowOf(thread: TimelineThread, steps: number): HTMLElement {
  const percents = Uint8Array.from(atob(thread.states), (letter) => letter.charCodeAt(0));
  const strip = document.createElementNS(svgNamespace, "svg");
  strip.setAttribute("viewBox", `0 0 ${steps} ${levels}`);
  strip.setAttribute("preserveAspectRatio", "none");
  for (const [state, name] of [...stateNames.entries()].reverse()) {
    const area = strip.appendChild(document.createElementNS(svgNamespace, "path"));
    area.setAttribute("class", name);
    area.setAttribute("d", outlineOf(percents, thread.firstStep, state + 1));
  }
  const label = element("span", { className: "label" }, thread.label, " ", element("small"));
  return element("div", { className: "thread", role: "option" }, label, strip);
}
