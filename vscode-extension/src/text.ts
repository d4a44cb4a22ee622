// Makes text safe to show. Figures come labelled from the server, and names shortened. It does not
// use the VS Code API: the webviews share it.
import type { Named, Table } from "./protocol";

type Shown = Omit<Named, "name">;

const zeroWidthSpace = "\u200b";

/** For labels, where VS Code would draw `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", `$${zeroWidthSpace}(`);
}

/** For notifications, where VS Code would turn `[text](command:id)` into a link. */
export function withoutLinks(text: string): string {
  return withoutIcons(text).replaceAll("](", `]${zeroWidthSpace}(`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function exact(count: number): string {
  return count.toLocaleString("en-US");
}

export function fileAndLine(uri: string, line: number): string {
  const name = uri.slice(uri.lastIndexOf("/") + 1);
  try {
    return `${decodeURIComponent(name)}:${line + 1}`;
  } catch {
    return `${name}:${line + 1}`; // The name is not UTF-8.
  }
}

/** Where an entry of a table's `sources` is, if its file is here. */
export function placeOfSource(table: Table, index = -1): string | undefined {
  const { file = -1, line = 0 } = table.sources[index] ?? {};
  const uri = table.files[file];
  return uri && fileAndLine(uri, line);
}

export function plural(count: number, noun: string): string {
  return `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Keeps the end of a text, which for names and call chains tells most. */
export function keepEnd(text: string, limit: number): string {
  return text.length <= limit ? text : `…${text.slice(text.length - limit + 1)}`;
}

/** The longest of the server's forms of a name that has `limit` characters, or else its shortest. */
export function fittingName({ displayName, shorterNames = [] }: Shown, limit: number): string {
  const forms = [displayName, ...shorterNames];
  return forms.find((form) => form.length <= limit) ?? forms.at(-1) ?? displayName;
}

/** A call chain in about `limit` characters. The outermost callers go first. */
export function chain(frames: readonly Shown[], limit: number): string {
  const names = frames.map((frame) => fittingName(frame, 32));
  let first = 0;
  while (first < names.length - 1 && names.slice(first).join(" › ").length > limit) first++;
  return [...(first > 0 ? ["…"] : []), ...names.slice(first)].join(" › ");
}
