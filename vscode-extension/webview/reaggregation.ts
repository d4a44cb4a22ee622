import type { FromReaggregation, ToReaggregation } from "../src/messages";
import type { ColdContexts, Reaggregation } from "../src/protocol";
import { exact, plural } from "../src/text";
import { element } from "./dom";
import { previewRows } from "./previewTable";
import "./reaggregation.css";

const vscode = acquireVsCodeApi();
const post = (message: FromReaggregation) => vscode.postMessage(message);

const heading = element("h1");
const threshold = element("input", { type: "number", min: "0", id: "threshold" });
const thresholdUnit = element("span");
const trim = element("input", { type: "checkbox" });
const table = element("table");
const noPreview = element("p", { className: "error", hidden: true });
const useBudget = element("input", { type: "radio", name: "depth" });
const budget = element("input", { type: "number", step: "any", ariaLabel: "Size budget" });
const unit = element(
  "select",
  { ariaLabel: "Unit of the budget" },
  new Option("contexts", ""),
  new Option("kB", "1000"),
  new Option("MB", "1000000"),
);
const format = element(
  "select",
  { id: "format", ariaLabel: "Format" },
  new Option("the usual format", ""),
  new Option("text", "text"),
  new Option("ExtBinary", "extbinary"),
);
const mistake = element("p", { id: "mistake", className: "error", role: "alert" });
const apply = element("button", { className: "primary" }, "Apply");
const undo = element("button", {}, "Undo");
const save = element("button", { className: "apart" }, "Save As...");
const applied = element("p", { id: "applied", role: "status" });
const outcome = element("p", { id: "outcome", role: "status" });

document.body.append(
  heading,
  element(
    "p",
    { className: "quiet" },
    "A cold context is merged into its last few frames. Apply changes only what the editor shows. Save As only writes a file.",
  ),
  element(
    "div",
    { className: "row" },
    element("label", { htmlFor: "threshold" }, "A context is cold below"),
    threshold,
    thresholdUnit,
    element("label", { className: "apart" }, trim, "Drop what is still cold after merging"),
  ),
  table,
  noPreview,
  element(
    "div",
    { className: "row" },
    element("label", {}, useBudget, "Or fit a size budget of"),
    budget,
    unit,
    element(
      "span",
      { className: "quiet" },
      "Hotter contexts keep more frames, and no sample is lost.",
    ),
  ),
  mistake,
  element(
    "div",
    { className: "row" },
    apply,
    undo,
    save,
    element("label", { htmlFor: "format" }, "in"),
    format,
  ),
  applied,
  outcome,
);

const state = { depth: 2, previewed: false, busy: false, applied: false };

function coldContexts(): ColdContexts {
  return {
    threshold: threshold.value === "" ? undefined : threshold.valueAsNumber,
    trim: trim.checked,
  };
}

function chosenFormat(): Reaggregation["format"] {
  return format.value === "text" || format.value === "extbinary" ? format.value : undefined;
}

/** What keeps the form from being used, in words. */
function mistakeInForm(): string | undefined {
  if (!useBudget.checked) {
    return threshold.validity.valid
      ? undefined
      : "The threshold must be a whole number, 0 or more.";
  }
  if (!(budget.valueAsNumber > 0)) return "The budget must be a number above 0.";
  const isWhole = unit.value !== "" || Number.isInteger(budget.valueAsNumber);
  return isWhole ? undefined : "A budget of contexts must be a whole number.";
}

/** What Apply and Save As would do, unless the form is not ready. */
function chosen(): Reaggregation | undefined {
  if (mistakeInForm()) return undefined;
  if (!useBudget.checked) {
    return state.previewed ? { ...coldContexts(), depth: state.depth } : undefined;
  }
  return unit.value
    ? { maxBytes: Math.round(budget.valueAsNumber * Number(unit.value)) }
    : { maxContexts: budget.valueAsNumber };
}

function updateControls(): void {
  mistake.textContent = mistakeInForm() ?? "";
  apply.disabled = save.disabled = state.busy || !chosen();
  undo.disabled = state.busy || !state.applied;
  table.ariaBusy = String(!state.previewed);
}

let typingPause: number | undefined;

function requestPreview(): void {
  state.previewed = false;
  updateControls();
  clearTimeout(typingPause);
  if (!threshold.validity.valid) return;
  typingPause = setTimeout(() => post({ type: "preview", options: coldContexts() }), 200);
}

function act(message: FromReaggregation): void {
  state.busy = true;
  outcome.textContent = "";
  updateControls();
  post(message);
}

function receive(message: ToReaggregation): void {
  switch (message.type) {
    case "status":
      heading.textContent = `Re-aggregate ${message.profile}`;
      thresholdUnit.textContent = message.unit === "ns" ? "nanoseconds" : "samples";
      state.applied = Boolean(message.applied);
      applied.textContent = message.applied
        ? `Showing ${exact(message.applied.after)} of ${plural(message.applied.before, "context")}: ${message.applied.label}`
        : "Showing the profile as it is on disk.";
      break;
    case "preview": {
      const { preview } = message;
      if (threshold.value === "") threshold.placeholder = String(preview.threshold);
      state.previewed = threshold.validity.valid;
      state.depth = Math.min(state.depth, preview.depths.at(-1)?.depth ?? 1);
      noPreview.hidden = true;
      const rows = previewRows(preview, useBudget.checked ? undefined : state.depth, (depth) => {
        state.depth = depth;
        updateControls();
      });
      table.replaceChildren(...rows);
      break;
    }
    case "noPreview":
      state.previewed = false;
      table.replaceChildren();
      noPreview.hidden = false;
      noPreview.textContent = message.reason;
      break;
    case "done":
      state.busy = false;
      outcome.textContent = message.text;
      outcome.classList.toggle("error", message.failed);
      break;
  }
  updateControls();
}

threshold.addEventListener("input", requestPreview);
trim.addEventListener("change", requestPreview);
useBudget.addEventListener("change", updateControls);
unit.addEventListener("change", updateControls);
budget.addEventListener("input", () => {
  useBudget.checked = true;
  updateControls();
});
for (const [button, type] of [
  [apply, "apply"],
  [save, "save"],
] as const) {
  button.addEventListener("click", () => {
    const options = chosen();
    if (options) act({ type, options: { ...options, format: chosenFormat() } });
  });
}
undo.addEventListener("click", () => act({ type: "undo" }));
window.addEventListener("message", (event: MessageEvent<ToReaggregation>) => receive(event.data));
post({ type: "ready" });
requestPreview();
