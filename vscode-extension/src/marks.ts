// Decides how each line is drawn. It does not use the VS Code API.
import type { FileHeat, LineHeat } from "./protocol";
import { percent } from "./text";

export interface Mark {
  line: number;
  level: number;
  /** Set if the line differs from the base by more than noise. */
  change?: "slower" | "faster";
  caption: string;
}

const smallestCallShare = 0.005;
const smallestChange = 0.001;

/** With `withCounts` off, inlay hints show the counts. */
export function marksOf(file: Pick<FileHeat, "lines" | "changes">, withCounts: boolean): Mark[] {
  const marks = new Map<number, Mark>();
  for (const heat of file.lines) {
    const { line } = heat;
    marks.set(line, { line, level: drawnLevel(heat), caption: withCounts ? caption(heat) : "" });
  }
  for (const { line, share, baseShare, significant, label } of file.changes ?? []) {
    if (!significant && Math.abs(share - baseShare) < smallestChange) continue;
    const mark = marks.get(line) ?? { line, level: 0, caption: "" };
    if (significant) mark.change = share > baseShare ? "slower" : "faster";
    // The change leads, since it is what the user looks for and long lines are cut off.
    const parts = significant ? [label, mark.caption] : [mark.caption, `${label} (noise)`];
    mark.caption = parts.filter(Boolean).join(" · ");
    marks.set(line, mark);
  }
  return [...marks.values()].filter((mark) => mark.level > 0 || mark.change);
}

/** A line that was never sampled is drawn only if much runs under its calls. */
function drawnLevel(line: LineHeat): number {
  return line.level === 0 && (line.callShare ?? 0) >= smallestCallShare ? 1 : line.level;
}

function caption({ count, label, callShare = 0 }: LineHeat): string {
  const parts = count > 0 ? [label] : [];
  if (callShare >= smallestCallShare) parts.push(`${percent(callShare)} in calls`);
  return parts.join(" · ");
}
