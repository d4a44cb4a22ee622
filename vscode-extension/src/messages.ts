// What the extension and its webviews post to each other. A webview says "ready" each time that it
// loads, since VS Code drops what is posted earlier.
import type {
  ColdContexts,
  FlameNode,
  FolderStatus,
  FramePlace,
  Preview,
  Reaggregation,
  Selection,
  Table,
  Timeline,
  Unit,
} from "./protocol";

export type ToFlameGraph =
  { type: "graph"; root: FlameNode } | { type: "notice" | "noSource" | "matched"; text: string };

export type FromFlameGraph =
  { type: "ready" } | { type: "open"; name: string } | { type: "matched"; share: number };

export type ToTimeline =
  { type: "timeline"; timeline: Timeline; selection?: string } | { type: "notice"; text: string };

export type FromTimeline =
  | { type: "ready" }
  | { type: "select"; selection: Selection }
  | { type: "open"; frame: FramePlace };

export type ToReaggregation =
  | { type: "status"; profile: string; unit?: Unit; applied: FolderStatus["reaggregation"] }
  | { type: "preview"; preview: Preview }
  | { type: "noPreview"; reason: string }
  | { type: "done"; text: string; failed: boolean };

export type FromReaggregation =
  | { type: "ready" }
  | { type: "preview"; options: ColdContexts }
  | { type: "apply" | "save"; options: Reaggregation }
  | { type: "undo" };

export type ToTable =
  | {
      type: "table";
      table: Table;
      /** The same code on the CPU to compare with, unless `problem` says why not. */
      other?: Table;
      problem?: string;
      /** Where to scroll to. Without it, the page stays where it is. */
      reveal?: { loop?: number; sources: number[] };
    }
  | { type: "cursor"; sources: number[] }
  | { type: "busy" }
  | { type: "failure"; reason: string };

export type FromTable =
  | { type: "ready" }
  | { type: "text"; loop?: number }
  | { type: "cpu" | "compare"; name: string }
  | { type: "copy"; index: number }
  | { type: "open"; source: number };
