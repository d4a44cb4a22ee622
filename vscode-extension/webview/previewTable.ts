// The rows of the re-aggregation preview: the profile as it is, then one row for each depth.
import type { Preview, Size } from "../src/protocol";
import { exact, plural } from "../src/text";
import { element } from "./dom";

const mostBars = 40;

export function previewRows(
  preview: Preview,
  chosen: number | undefined,
  choose: (depth: number) => void,
): HTMLTableRowElement[] {
  const { before, depths } = preview;
  const deepest = Math.max(before.depthHistogram.length, 1);
  const perBar = Math.ceil(deepest / mostBars);
  const barsOf = (size: Size) => bars(size.depthHistogram, deepest, perBar);
  // One scale for all rows, so that they can be compared.
  const tallest = Math.max(1, ...[before, ...depths].flatMap(barsOf));

  const row = (title: Node | string, size: Size, moved: string, dropped: string) => {
    const cells = [
      [title],
      [exact(size.contexts), meter(size.contexts / Math.max(before.contexts, 1))],
      [size.bytesLabel],
      [moved],
      [dropped],
      [histogram(barsOf(size), perBar, tallest)],
    ];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, ...cell)));
  };

  const headings = [
    "Cold contexts keep",
    "Contexts",
    "Size",
    "Samples moved",
    "Dropped",
    `Contexts by depth, 1 to ${deepest}`,
  ];
  return [
    element("tr", {}, ...headings.map((heading) => element("th", { scope: "col" }, heading))),
    row("all frames (on disk)", before, "", ""),
    ...depths.map((size) => {
      const radio = element("input", {
        type: "radio",
        name: "depth",
        checked: size.depth === chosen,
      });
      const title = element("label", {}, radio, plural(size.depth, "frame"));
      const made = row(title, size, size.movedLabel, size.droppedLabel);
      made.addEventListener("click", () => {
        radio.checked = true;
        choose(size.depth);
      });
      return made;
    }),
  ];
}

function bars(counts: number[], deepest: number, perBar: number): number[] {
  return Array.from({ length: Math.ceil(deepest / perBar) }, (_, bar) =>
    counts.slice(bar * perBar, (bar + 1) * perBar).reduce((sum, count) => sum + count, 0),
  );
}

function meter(share: number): HTMLElement {
  const filled = element("span");
  filled.style.width = `${100 * share}%`;
  return element("span", { className: "meter" }, filled);
}

function histogram(counts: number[], perBar: number, tallest: number): HTMLElement {
  const columns = counts.map((count, bar) => {
    const depth = perBar === 1 ? `${bar + 1}` : `${bar * perBar + 1} to ${(bar + 1) * perBar}`;
    const column = element("span", { title: `Depth ${depth}: ${plural(count, "context")}` });
    column.style.height = count > 0 ? `max(1px, ${(100 * count) / tallest}%)` : "0";
    return column;
  });
  const ariaLabel = columns.map((column) => column.title).join(", ");
  return element("div", { className: "histogram", role: "img", ariaLabel }, ...columns);
}
