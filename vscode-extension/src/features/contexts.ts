// Lists a function's calling contexts, to pin one or to open one of its frames.
import type { Context } from "../context";
import { placeOf, type Target } from "../place";
import type { CallingContext, Contexts } from "../protocol";
import { menuItem, separator, showMenu } from "../quickPick";
import { chain, fittingName, plural } from "../text";

export function registerContexts(context: Context): void {
  context.command("heatlens.chooseContext", async (target: Target) =>
    chooseContext(context, await contextsAt(context, target)),
  );
  context.command("heatlens.unpin", () =>
    context.execute("heatlens.unpinContext", { folder: context.folder?.uri }),
  );
}

/** The contexts of the function at a place, by default at the cursor, or an error for the user. */
export async function contextsAt(context: Context, target?: Target): Promise<Contexts> {
  const { uri, line } = placeOf(target);
  const found = await context.request("heatlens/contexts", {
    textDocument: { uri },
    position: { line, character: 0 },
    limit: 200,
  });
  if (!found) throw new Error("Put the cursor in a function that has samples.");
  return found;
}

function chooseContext(context: Context, found: Contexts): Promise<void> {
  const items = found.contexts.map((calling) =>
    menuItem("call-incoming", describe(calling), () => chooseAction(context, found, calling)),
  );
  if (context.folder?.pin) {
    const text = { label: "Unpin", description: context.folder.pin.label };
    items.unshift(
      menuItem("pinned", text, () =>
        context.execute("heatlens.unpinContext", { folder: found.folder }),
      ),
    );
  }
  const shown = found.contexts.length < found.count ? `, the hottest ${found.contexts.length}` : "";
  const title = `${fittingName(found, 48)}: ${plural(found.count, "context")}${shown}`;
  return showMenu(title, "Choose a calling context, or type a caller's name", items);
}

/** Contexts of one function differ mostly in their nearest callers, so those come first. */
function describe({ frames, shareLabel, depth }: CallingContext) {
  const callers = frames
    .slice(0, -1)
    .map((frame) => `‹ ${fittingName(frame, 28)}`)
    .reverse();
  let inLabel = 1;
  while (inLabel < callers.length && callers.slice(0, inLabel + 1).join(" ").length <= 60)
    inLabel++;
  return {
    label: `${shareLabel}  ${callers.slice(0, inLabel).join(" ") || "no caller recorded"}`,
    description: `depth ${depth}`,
    detail: callers.slice(inLabel).join(" "),
  };
}

function chooseAction(
  context: Context,
  { folder }: Contexts,
  { frames }: CallingContext,
): Promise<void> {
  const pin = (count: number, whole: boolean) => () =>
    context.execute("heatlens.pinContext", { folder, frames: frames.slice(-count), whole });
  const items = [
    menuItem(
      "pin",
      { label: "Pin the whole context", description: chain(frames, 52) },
      pin(frames.length, true),
    ),
  ];
  for (let count = 2; count < frames.length; count++) {
    const text = {
      label: `Pin the last ${count} frames`,
      description: chain(frames.slice(-count), 52),
    };
    items.push(menuItem("pin", text, pin(count, false)));
  }
  items.push(
    separator("open a frame"),
    ...frames.toReversed().map((frame) =>
      menuItem(
        "go-to-file",
        {
          label: `Open ${fittingName(frame, 64)}`,
          description: frame.offset === undefined ? "" : "at the call",
        },
        () =>
          context.execute("heatlens.openFrame", { folder, name: frame.name, offset: frame.offset }),
      ),
    ),
  );
  return showMenu(chain(frames, 72), "With a pin, every count is of that context alone", items);
}
