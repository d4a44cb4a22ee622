// Odd profiles, and servers and profiles that are gone.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import {
  code,
  codeServer,
  exactly,
  expectCaption,
  expectNoCaption,
  folder,
  home,
  hotCount,
  hotLine,
  launcher,
  scenario,
  screenshot,
  serverStarts,
  showSidebar,
} from "../session";
import { eventually, eventuallyShows, textOf } from "../workbench";

scenario("another profile can be chosen, and its names stay text", async () => {
  const name = "$(bug)<img>[a](b)";
  const profile = path.join(home, "odd.prof");
  fs.writeFileSync(profile, `${name}:100:1\n 1: 100\n`);
  await code.goTo("scene.cpp", hotLine);
  await showSidebar();
  await code.run("heatlens: Choose Profile");
  await code.pick("Browse");
  await code.chooseFile(profile);
  await eventuallyShows(code.status, /odd\.prof/);
  await expectNoCaption(hotLine);

  const row = code.rows("Hottest Functions").first();
  await eventually(async () => assert((await textOf(row)).includes(name)));
  await row.click();
  await eventually(async () => assert((await textOf(code.notifications)).includes(name)));
  assert.equal(await code.notifications.locator("a").count(), 0);
  await code.run("heatlens: Show Flame Graph");
  const graph = await code.webview("g.frame");
  await eventually(async () =>
    assert((await graph.locator("#chart").textContent())?.includes(name)),
  );
  assert.equal(await graph.locator("img").count(), 0);

  await code.status.click();
  await code.quickPick.locator(".codicon-info, .codicon-warning").first().waitFor();
  await screenshot("no-heat");
  await code.pick(/Profile\.\.\./);
  await code.pick("Choose automatically");
  await expectCaption(hotLine, hotCount);
  await code.run("View: Toggle Panel Visibility");
});

scenario("a crashed server is restarted, three times at most", async () => {
  const earlier = serverStarts().length - 1;
  for (let crash = 1; crash <= 4; crash++) {
    await eventually(() => assert.equal(serverStarts().length, earlier + crash));
    await code.hoverOver(hotLine, exactly(hotCount));
    process.kill(Number(serverStarts().at(-1)), "SIGKILL");
  }
  await eventuallyShows(code.notifications, /stopped 4 times/);
  await eventuallyShows(code.status, /no server/);
  await expectNoCaption(hotLine);
  await screenshot("crashed");
  assert.equal(serverStarts().length, earlier + 4);
  await code.run("heatlens: Restart Server");
  await expectCaption(hotLine, hotCount);
});

scenario("a missing server is explained, and correcting the setting starts it", async () => {
  await code.goTo("scene.cpp", hotLine);
  await showSidebar();
  codeServer?.setServerPath(path.join(home, "missing"));
  await eventuallyShows(code.notifications, /server was not found.*heatlens\.serverPath/);
  await eventuallyShows(code.view("Hottest Functions"), /server is not running/);
  await expectNoCaption(hotLine);
  await screenshot("no-server");
  await code.notifications.getByText("How to Get It").click();
  await eventuallyShows(
    await code.webview("pre").then((page) => page.locator("body")),
    /scripts\/build/,
  );
  await code.run("heatlens: Get Started");
  await code.page.getByText("Record or open a profile").first().waitFor();
  await screenshot("walkthrough");
  await code.goTo("scene.cpp", hotLine);
  assert.match(await textOf(code.notifications), /server was not found/);
  codeServer?.setServerPath(launcher);
  await expectCaption(hotLine, hotCount);
  await code.run("Notifications: Show Notifications");
  assert.doesNotMatch(await textOf(code.notifications), /server was not found|stopped 4 times/);
  await code.page.keyboard.press("Escape");
});

scenario("a folder without a profile says so", async () => {
  fs.rmSync(path.join(folder, "raytracer.prof"));
  await code.run("heatlens: Look for Profiles Again");
  await eventuallyShows(code.status, /No profile/);
  await eventuallyShows(code.view("Hottest Functions"), /No profile was found/);
  await expectNoCaption(hotLine);
  await screenshot("no-profile");
});
