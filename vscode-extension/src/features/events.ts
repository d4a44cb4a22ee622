// Chooses which event of a perf recording is shown.
import type { Context } from "../context";
import { menuItem, showMenu } from "../quickPick";

export function registerEvents(context: Context): void {
  context.command("heatlens.chooseEvent", () => {
    const { uri: folder, summary } = context.readyFolder;
    if (!summary?.events?.length) throw new Error("Only a perf recording has events.");
    const items = summary.events.map((event) =>
      menuItem(event === summary.event ? "check" : "blank", { label: event }, () =>
        context.execute("heatlens.setOptions", { folder, event }),
      ),
    );
    return showMenu("Event", "Choose what the heat is of", items);
  });
}
