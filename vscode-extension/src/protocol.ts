// What the server adds to LSP, as docs/protocol.md describes it. Types only: the webviews share it.
import type { Location, Position, TextDocumentIdentifier } from "vscode-languageclient";

export interface Problem {
  severity: "error" | "warning" | "info";
  message: string;
  fix: string;
}

export type Unit = "ns" | "count";

export interface Named {
  name: string;
  displayName: string;
  shorterNames?: string[];
}

export interface Frame extends Named {
  offset?: number;
  discriminator?: number;
}

export interface CallingContext {
  frames: Frame[];
  depth: number;
  total: number;
  share: number;
  shareLabel: string;
}

export interface FunctionCost extends Named {
  self: number;
  total: number;
  inclusive: number;
  selfShare: number;
  totalShare: number;
  inclusiveShare: number;
  selfLabel: string;
  totalLabel: string;
  inclusiveLabel: string;
}

export interface LineHeat {
  line: number;
  count: number;
  label: string;
  temperature: "hot" | "warm" | "cold";
  level: number;
  callShare?: number;
}

/** Set if it differs from the base by more than noise. */
export interface Changed {
  trend?: "slower" | "faster";
  change?: string;
}

/** What to draw on a line. */
export interface Mark extends Changed {
  line: number;
  level: number;
  count?: string;
  calls?: string;
  waits?: string;
}

export interface FileHeat {
  version: number | null;
  state: "ready" | "loading";
  lines: LineHeat[];
  marks: Mark[];
  staleLines: number[];
  functions: (FunctionCost & {
    line: number;
    endLine: number;
    state: "ok" | "stale" | "ambiguous";
  })[];
  changes: {
    line: number;
    baseShare: number;
    share: number;
    significant: boolean;
    label: string;
  }[];
  problems: Problem[];
}

export interface Choice {
  path: string | null;
  origin: string;
  candidates: string[];
}

export interface FolderStatus {
  uri: string;
  state: "loading" | "ready" | "noProfile" | "error";
  profile: Choice;
  binary: Choice;
  compileCommandsDir: Choice;
  baseCandidates: string[];
  culprit?: { input: "settings" | "profile" | "binary"; path: string };
  summary?: {
    description: string;
    contextSensitive: boolean;
    probeBased: boolean;
    functions: number;
    contexts: number;
    totalSamples: number;
    hotThreshold: number;
    coldThreshold: number;
    meaning: string;
    unit?: Unit;
    event?: string;
    events?: string[];
  };
  comparison?: { base: string; label?: string; details?: string };
  selection?: string;
  pin?: { frames: Frame[]; label: string };
  reaggregation?: { label: string; before: number; after: number };
  problems: Problem[];
}

export interface Status {
  folders: FolderStatus[];
}

export interface Finding {
  location: Location | null;
  profiledLine?: number;
  shareLabel: string;
  stale: boolean;
  summary: string;
  evidence: string[];
  next: string;
}

export interface Hottest {
  functions: (FunctionCost & Changed & { location: Location | null; costLabel?: string })[];
  lines: (Changed & {
    location: Location;
    profiledLine: number;
    stale: boolean;
    count: number;
    label: string;
    parts?: { own: string; library: string };
    level: number;
    text: string;
    displayName: string;
  })[];
}

export interface Contexts extends Named {
  folder: string;
  count: number;
  minDepth: number;
  maxDepth: number;
  contexts: CallingContext[];
}

export type Direction = "callers" | "callees";

export interface Call extends Named {
  samples: number;
  share: number;
  label: string;
  shareLabel: string;
  calls: number;
  inlined: boolean;
}

export interface FlameNode extends Named {
  value: number;
  label: string;
  inlined: boolean;
  children: FlameNode[];
}

export interface TimelineThread {
  id: number;
  label: string;
  details: string;
  chosen: boolean;
  firstStep: number;
  /** In base 64, four percentages for each step: running, queued, waiting and idle. */
  states: string;
}

export interface FramePlace {
  name: string;
  offset?: number;
}

/** Times are seconds from the start of the recording. */
export interface Timeline {
  seconds: number;
  from: number;
  to: number;
  steps: number;
  ticks: string[];
  threads: TimelineThread[];
  stalls: { thread: number; from: number; to: number; label: string; frame?: FramePlace }[];
}

export interface Size {
  contexts: number;
  bytes: number;
  bytesLabel: string;
  depthHistogram: number[];
}

export interface Preview {
  threshold: number;
  before: Size;
  depths: (Size & { depth: number; movedLabel: string; droppedLabel: string })[];
}

export interface ColdContexts {
  threshold?: number;
  trim?: boolean;
}

export interface Reaggregation extends ColdContexts {
  depth?: number;
  maxContexts?: number;
  maxBytes?: number;
  format?: "text" | "extbinary";
}

export interface Loop {
  instructions: number[];
  source?: number;
  count: number;
  cyclesPerIteration: number;
  verdict?: string;
  explanationSpans: { text: string; code: boolean }[];
  caption: string;
  caveats: string[];
  /** Of one iteration. */
  uops: number;
  pressure: number[];
  pressureLabels: string[];
}

export interface Table extends Named {
  origin: string;
  unit?: Unit;
  stale: boolean;
  copyLabels: string[];
  copy: number;
  cpu: { name: string; origin: string; triple: string; dispatchWidth: number };
  cpus: string[];
  resources: string[];
  costs: {
    uops: number;
    latency: number;
    rthroughputLabel: string;
    pressure: number[];
    pressureLabels: string[];
  }[];
  files: string[];
  sources: { file?: number; line: number; text: string; inlinedFrom?: string; stale?: boolean }[];
  instructions: {
    text: string;
    address: number;
    cost?: number;
    source?: number;
    weight?: number;
    label?: string;
    data?: string;
    spill?: string;
    branch?: string;
    measured?: string;
  }[];
  loops: Loop[];
  notes: string[];
}

export interface Place {
  uri: string;
  line: number;
}

export interface TableQuery extends Place {
  cpu?: string;
  compareWith?: string;
  copy?: number;
  loop?: number;
}

/** `null` takes an override back. */
export type Overrides = Selection & Partial<Record<"profile" | "base" | "event", string | null>>;
export type Selection = Partial<Record<"thread" | "from" | "to", string | null>>;

interface InFolder {
  folder?: string;
}

type Nothing = Record<string, never>;

/** The parameters and the result of each request. */
export interface Requests {
  "heatlens/status": [Nothing, Status];
  "heatlens/fileHeat": [{ textDocument: TextDocumentIdentifier }, FileHeat];
  "heatlens/hottest": [InFolder & { limit?: number; by?: "cost"; libraries?: boolean }, Hottest];
  "heatlens/findings": [InFolder & { limit?: number }, { findings: Finding[] }];
  "heatlens/contexts": [
    { textDocument: TextDocumentIdentifier; position: Position; limit?: number },
    Contexts | null,
  ];
  "heatlens/calls": [InFolder & { path: string[]; direction: Direction }, { entries: Call[] }];
  "heatlens/flameGraph": [InFolder, FlameNode | null];
  "heatlens/timeline": [InFolder, Timeline];
  "heatlens/shareLabel": [{ share: number }, string];
  "heatlens/previewReaggregation": [InFolder & ColdContexts, Preview];
  "heatlens/instructionTable": [
    { textDocument: TextDocumentIdentifier; position: Position; cpu?: string; copy?: number },
    Table,
  ];
}

/** The argument and the result of each of the server's commands. */
export interface Commands {
  "heatlens.pinContext": [InFolder & { frames: Frame[]; whole?: boolean }, unknown];
  "heatlens.unpinContext": [InFolder, unknown];
  "heatlens.openFrame": [InFolder & FramePlace, Location];
  "heatlens.reaggregateColdContexts": [
    InFolder & Reaggregation & { output?: string; overwrite?: boolean; show?: boolean },
    { before: { contexts: number }; after: { contexts: number }; output?: string },
  ];
  "heatlens.undoReaggregation": [InFolder, unknown];
  "heatlens.showInstructionTable": [TableQuery, Location];
  "heatlens.showEvictions": [Place, Location];
  "heatlens.replayAllocation": [Place, { advice: string[] }];
  "heatlens.tuneAllocation": [Place, unknown];
  "heatlens.showTrials": [{ uri: string }, { summary: string; canApply: boolean }];
  "heatlens.applyTrial": [{ uri: string }, Location];
  "heatlens.setOptions": [InFolder & Overrides, unknown];
  "heatlens.reload": [Nothing, unknown];
}
