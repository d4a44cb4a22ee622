// The instruction table. The figures are llvm-mca's for the same instructions.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { lineOf } from "../example";
import { code, folder, home, hotLine, scenario, screenshot } from "../session";
import { eventually, eventuallyShows, textOf } from "../workbench";

const loopLine = lineOf("image.cpp", "for (std::ptrdiff_t x");
const sumLine = lineOf("image.cpp", "sum += kernel");
const storeLine = lineOf("image.cpp", "target[x] = sum");

const add = /add[ps]s %/;
const multiply = /mul[ps]s [^,]*\(/; // With an operand in memory.

/** The figure under the first heading of that name, in the first row that matches. */
async function figure(row: RegExp, heading: string): Promise<string> {
  const table = await code.webview("tr.instruction");
  const column = (await table.locator(".names th").allTextContents()).indexOf(heading);
  assert(column >= 0, `There is no column ${heading}`);
  const cells = table.locator("tr.instruction, tr.totals", { hasText: row }).first().locator("td");
  return cells.nth(column).innerText({ timeout: 1000 });
}

async function expectFigure(row: RegExp, heading: string, value: string): Promise<void> {
  await eventually(async () => assert.equal(await figure(row, heading), value));
}

/** Reads the table as text, and the line that it opens at. */
async function openAsText(): Promise<{ text: string; line: string }> {
  const table = await code.webview("tr.instruction");
  await table.getByRole("button", { name: "Open as Text" }).click();
  const tab = code.page.locator(".tab.active .label-name", { hasText: ".ports" });
  const text = fs.readFileSync(path.join(home, "cache/heatlens", await tab.innerText()), "utf8");
  const position = code.page.locator('[id="status.editor.selection"]');
  await eventuallyShows(position, /Ln \d\d/);
  const line = text.split("\n")[Number(/\d+/.exec(await textOf(position))?.[0]) - 1] ?? "";
  await code.run("View: Close Editor");
  return { text, line };
}

scenario("a loop's lens opens its instruction table", async () => {
  await code.page.setViewportSize({ width: 1500, height: 900 });
  await code.goTo("image.cpp", loopLine);
  await code.run("View: Close Primary Side Bar");
  await (await code.lensAbove(loopLine, /cycles/)).click();
  await expectFigure(multiply, "SKLPort0", "0.50");
  await expectFigure(multiply, "SKLPort2", "0.50");
  await expectFigure(add, "Latency", "4");
  // Two ports share 25 multiplications, 25 additions and a few other instructions.
  assert.match(await figure(/One iteration/, "SKLPort0"), /^(2[5-9]|3[0-3])\.\d$/);
  const table = await code.webview("tr.instruction");
  assert.equal(await table.locator("#cpu").inputValue(), "skylake");
  assert.match(await textOf(table.locator("#verdict")), /cycles.*SKLPort0/);
  await eventuallyShows(table.locator(".spill"), /reload.*kernel/);
  await screenshot("ports");
  await code.page.setViewportSize({ width: 1280, height: 800 });
  for (const theme of [
    "Light Modern",
    "Dark High Contrast",
    "Light High Contrast",
    "Dark Modern",
  ]) {
    await code.setTheme(theme);
    await table.locator(`body[data-vscode-theme-name="${theme}"]`).waitFor();
    await screenshot(`ports-${theme.toLowerCase().replaceAll(" ", "-")}`);
  }
  await code.page.setViewportSize({ width: 1500, height: 900 });
});

scenario("the table and the source follow each other", async () => {
  const table = await code.webview("tr.instruction");
  await code.goTo("image.cpp", storeLine);
  await eventuallyShows(table.locator("tr.source.marked"), /target\[x\] = sum/);
  await table.locator("tr.instruction.in-loop .code", { hasText: add }).last().click();
  await eventuallyShows(table.locator("tr.instruction.marked"), /add[ps]s/);
  await code.page.locator(".tab", { hasText: "image.cpp" }).click();
  await code.expectCursor("image.cpp", sumLine);
});

scenario("the table compares two CPUs, and changes the CPU", async () => {
  const table = await code.webview("tr.instruction");
  await table.locator("#compare").selectOption("znver4");
  await expectFigure(multiply, "Zn4FP0", "0.50");
  await expectFigure(add, "SKLPort0", "0.50");
  await eventuallyShows(table.locator("#verdict"), /skylake: [^]*znver4: /);
  const overflow = () => table.locator("main").evaluate((it) => it.scrollWidth - it.clientWidth);
  await eventually(async () => assert.equal(await overflow(), 0));
  await screenshot("ports-compared");
  await table.getByLabel("All ports").check();
  await expectFigure(add, "Zn4FP2", "0.50");
  await table.locator("#compare").selectOption("none");

  await table.locator("#cpu").selectOption("znver4");
  await eventuallyShows(table.locator(".names"), /^(?![^]*SKL)[^]*Zn4/);
  await code.lensAbove(loopLine, /znver4/);
  assert.match(fs.readFileSync(path.join(folder, ".vscode/settings.json"), "utf8"), /znver4/);
  await table.locator("#cpu").selectOption("skylake");
  await expectFigure(add, "SKLPort0", "0.50");
});

scenario("the table is worked by keyboard, and its text has the same lines", async () => {
  await code.page.locator(".tab", { hasText: "image.cpp" }).click();
  await code.goTo("image.cpp", 1);
  await code.page.keyboard.press("Enter");
  await code.goTo("image.cpp", sumLine + 1);
  await code.run("heatlens: Show Instruction Table");
  const table = await code.webview("tr.instruction");
  await table.locator("main:focus").waitFor();
  await eventuallyShows(table.locator("tr.source"), new RegExp(`image\\.cpp:${sumLine + 1}sum`));
  await code.page.keyboard.press("Home");
  await eventuallyShows(table.locator("tr.active"), /image\.cpp:\d+/);
  await code.page.keyboard.press("ArrowDown");
  await code.page.keyboard.press("Enter");
  await table.locator("tr.instruction.active.marked").waitFor();
  await screenshot("ports-keyboard");

  assert.match((await openAsText()).text, new RegExp(`^image\\.cpp:${sumLine + 1}  sum`, "m"));
  await code.page.locator(".tab", { hasText: "image.cpp" }).click();
  await code.run("File: Revert File");
});

scenario("a hover opens the table, which offers each copy of inlined code", async () => {
  await code.goTo("scene.cpp", hotLine);
  await code.lensAbove(lineOf("scene.cpp", "for (const Sphere"), /cycles/);
  await code.hoverOver(hotLine, /µops/);
  await code.hover.locator("a", { hasText: /^table$/ }).click();
  const table = await code.webview("tr.instruction");
  await eventuallyShows(table.locator("tr.source.in-loop"), /scene\.cpp:\d+ from intersect/);
  const other = await table.locator("#copy option:not(:checked)").first().textContent();
  await table.locator("#copy").selectOption({ label: other ?? "" });
  await eventually(async () => assert.equal(await table.locator("h1").textContent(), other));
});

scenario("an assembly file has a hover and a table", async () => {
  fs.writeFileSync(
    path.join(folder, "sum.s"),
    "sum:\n  imulq %rsi, %rax\n  decq %rdi\n  jne sum\n.Lnext:\n  xorq %rdx, %rcx\n  jne .Lnext\n  retq\n",
  );
  await code.goTo("sum.s", 2);
  await code.hoverOver(2, /latency\D*3\b/i);
  await code.run("heatlens: Show Instruction Table");
  await expectFigure(/imulq/, "SKLPort1", "1.00");
  await screenshot("assembly");
  const table = await code.webview("tr.instruction");
  await table.locator("#loop").selectOption({ index: 1 });
  assert.match((await openAsText()).line, /xorq/);
});

scenario(
  "a CPU of another architecture is passed over, and an unknown one has a way out",
  async () => {
    fs.writeFileSync(path.join(folder, "arm.s"), "product:\n  mul x0, x1, x0\n  ret\n");
    await code.page.locator(".tab", { hasText: "sum.s" }).click();
    await code.goTo("arm.s", 2);
    await (await code.lensAbove(2, /instruction table/)).click();
    const table = await code.webview("tr.instruction");
    await eventuallyShows(table.locator("footer"), /skylake, is of another architecture/);

    const settings = path.join(folder, ".vscode", "settings.json");
    const before = fs.readFileSync(settings, "utf8");
    fs.writeFileSync(settings, before.replace("skylake", "skylark"));
    await eventuallyShows(table.locator("#notice"), /no model of the CPU 'skylark'/);
    await screenshot("ports-failed");
    await table.locator("#cpu").selectOption("automatic");
    await table.locator("tr.instruction", { hasText: "mul" }).waitFor();
    await eventuallyShows(table.locator("footer"), /^(?![^]*another architecture)/);
    fs.writeFileSync(settings, before);
    await eventuallyShows(table.locator("footer"), /skylake, is of another architecture/);
    await code.run("Notifications: Clear All Notifications");
    await code.run("View: Close All Editors");
    await code.page.setViewportSize({ width: 1280, height: 800 });
  },
);
