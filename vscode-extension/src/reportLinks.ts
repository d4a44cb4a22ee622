// It does not use the VS Code API, so that it can be tested alone.
import type { Place } from "./protocol";

export const openLinkCommand = "heatlens.openReportLink";

const link = /\]\(<?(file:[^\s#>)]+)(?:#L(\d+))?>?\)/g;

export function linkedFiles(markdown: string): string[] {
  return [...new Set([...markdown.matchAll(link)].flatMap(([, uri]) => uri ?? []))];
}

/** VS Code's Markdown has no links to `file:` URIs, so they become links to a command. */
export function withCommandLinks(markdown: string): string {
  return markdown.replace(link, (_link, uri: string, line: string | undefined) => {
    const place: Place = { uri, line: Math.max(Number(line ?? 1) - 1, 0) };
    // VS Code decodes the argument twice.
    const json = JSON.stringify([place]).replaceAll("%", "\\u0025");
    return `](command:${openLinkCommand}?${encodeURIComponent(json)})`;
  });
}
