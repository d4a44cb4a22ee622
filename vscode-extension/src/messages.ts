// What the extension and its webviews post to each other. A webview says "ready" each time that it
// loads, since VS Code drops what is posted earlier.
import type { ColdContexts, FlameNode, FolderStatus, Preview, Reaggregation } from "./protocol";

export type ToFlameGraph =
  { type: "graph"; root: FlameNode } | { type: "notice" | "noSource"; text: string };

export type FromFlameGraph = { type: "ready" } | { type: "open"; name: string };

export type ToReaggregation =
  | { type: "status"; profile: string; applied: FolderStatus["reaggregation"] }
  | { type: "preview"; preview: Preview }
  | { type: "noPreview"; reason: string }
  | { type: "done"; text: string; failed: boolean };

export type FromReaggregation =
  | { type: "ready" }
  | { type: "preview"; options: ColdContexts }
  | { type: "apply" | "save"; options: Reaggregation }
  | { type: "undo" };
