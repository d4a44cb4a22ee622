// Inputs that are wrong, and the ways out.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { example } from "../example";
import {
  code,
  expectCaption,
  folder,
  hotCount,
  hotLine,
  scenario,
  screenshot,
  showSidebar,
} from "../session";
import { eventuallyShows, textOf } from "../workbench";

const profile = path.join(folder, "raytracer.prof");

scenario("dead ends: an empty profile is named", async () => {
  await code.goTo("scene.cpp", hotLine);
  await showSidebar();
  fs.writeFileSync(profile, "");
  await code.run("heatlens: Look for Profiles Again");
  await eventuallyShows(code.view("Hottest Functions"), /profile could not be read/);
  assert.match(await textOf(code.status), /raytracer\.prof/);
  await code.status.click();
  await eventuallyShows(code.quickPick, /raytracer\.prof is empty/);
  await screenshot("empty-profile");
  await code.page.keyboard.press("Escape");
  fs.copyFileSync(path.join(example, "raytracer.prof"), profile);
  await expectCaption(hotLine, hotCount);
});

scenario("dead ends: bad settings are blamed on their file, which opens", async () => {
  const settings = path.join(folder, ".heatlens.yaml");
  fs.writeFileSync(settings, "profile: [a, b]\n");
  await eventuallyShows(code.status, /\.heatlens\.yaml/);
  await eventuallyShows(code.view("Hottest Functions"), /settings in .* could not be read/);
  await screenshot("bad-settings");
  await code.view("Hottest Functions").getByText("Open .heatlens.yaml").click();
  await code.expectCursor(".heatlens.yaml", 1);
  await code.run("View: Close All Editors");
  fs.rmSync(settings);
  await code.goTo("scene.cpp", hotLine);
  await expectCaption(hotLine, hotCount);
  await code.run("Notifications: Clear All Notifications");
});

scenario("dead ends: a base that is no profile says so", async () => {
  await code.run("heatlens: Compare with Another Profile");
  await code.pick("Browse");
  await code.chooseFile(path.join(folder, "README.md"));
  await eventuallyShows(code.notifications, /There is no comparison: .*README\.md/);
  await code.run("Notifications: Clear All Notifications");
  await code.run("heatlens: Choose Profile");
  await code.pick("Choose automatically");
});

scenario("dead ends: the walkthrough ticks what was done before it opened, and after", async () => {
  const step = (id: string) => code.page.locator(`[data-done-step-id$="#${id}"].complete`);
  await expectCaption(hotLine, hotCount);
  await code.run("heatlens: Get Started");
  for (const id of ["server", "profile", "heat"]) await step(id).waitFor();
  await code.run("heatlens: Show Flame Graph");
  await step("flameGraph").waitFor();
  assert.equal(await step("evictions").count(), 0);
  await code.run("View: Toggle Panel Visibility");
  await screenshot("walkthrough-ticked");
  await code.run("View: Close All Editors");
});
