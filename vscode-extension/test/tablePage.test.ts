// The instruction table's page alone, in a browser, on a made-up table that the example cannot give.
import assert from "node:assert/strict";
import path from "node:path";
import { after, before, test } from "node:test";
import type { Browser, Page } from "playwright-core";
import type { ToTable } from "../src/messages";
import type { Table } from "../src/protocol";
import { repository } from "./example";
import { eventually, eventuallyShows, launchBrowser, textOf } from "./workbench";

const markup = "<img src=x>";
const table: Table = {
  name: "f",
  displayName: markup,
  origin: markup,
  stale: false,
  copyLabels: [markup, "g"],
  copy: 0,
  cpu: { name: "one", origin: markup, triple: "x86_64", dispatchWidth: 4 },
  cpus: ["one", "two"],
  resources: ["P0", "Idle", "P2"],
  costs: [
    {
      uops: 2,
      latency: 5,
      rthroughputLabel: "0.50",
      pressure: [0.25, 0, 1.5],
      pressureLabels: ["0.25", "", "1.50"],
    },
  ],
  files: ["file:///a%20b.c"],
  sources: Array.from({ length: 2500 }, (_, line) => ({
    file: 0,
    line,
    text: `statement ${markup}`,
  })),
  instructions: Array.from({ length: 10_000 }, (_, index) => ({
    text: `add $${index}, %rax`,
    address: index,
    source: index >> 2,
    weight: 11_208,
    label: "11.2k",
    ...(index !== 9001 && { cost: 0 }),
    ...(index === 9500 && { branch: "taken 50%" }),
    ...(index === 9002 && { spill: `reload of ${markup}`, measured: "measured latency 7" }),
  })),
  loops: [
    {
      instructions: [9000, 9001, 9002, 9500],
      count: 1,
      cyclesPerIteration: 4.5,
      uops: 6,
      pressure: [0.75, 0, 4.5],
      pressureLabels: ["0.75", "", "4.50"],
      verdict: `waits for memory ${markup}`,
      explanationSpans: [
        { text: "One. ", code: false },
        { text: "Two.", code: true },
      ],
      caption: `4.5 cycles ${markup}`,
      caveats: [`a call ${markup}`],
    },
  ],
  notes: [markup],
};

let browser: Browser;
let page: Page;

const post = (message: ToTable) =>
  page.evaluate((json) => postMessage(JSON.parse(json), "*"), JSON.stringify(message));
const row = (index: number) => page.locator("tr.instruction", { hasText: `$${index},` });

before(async () => {
  browser = await launchBrowser();
  page = await browser.newPage();
  const bundle = path.join(repository, "vscode-extension/dist/webview/instructionTable");
  await page.setContent("<!DOCTYPE html>");
  await page.addScriptTag({ content: "acquireVsCodeApi = () => ({ postMessage() {} })" });
  await page.addStyleTag({ path: `${bundle}.css` });
  await page.addScriptTag({ path: `${bundle}.js` });
  await post({ type: "table", table, reveal: { loop: 0, sources: [] } });
});
after(() => browser.close());

test("a table of 10,000 instructions opens at its loop, and draws only what is in view", async () => {
  await eventuallyShows(row(9000), /^11\.2k\s+add \$9000, %rax\s+2\s+5\s+0\.50\s+0\.25\s+1\.50$/);
  assert((await page.locator("tr").count()) < 100);
  assert.match(await textOf(page.locator(".names")), /P0\s+P2$/);
  assert.match(await textOf(page.locator(".totals")), /6\s+0\.75\s+4\.50$/);
});

test("the table marks spills, measurements and unknown instructions, all as text", async () => {
  await eventuallyShows(row(9001), /not in the model/);
  assert.match(await textOf(row(9002)), /measured.*reload of <img src=x>/);
  assert.match(await textOf(page.locator("tr.source")), /a b\.c:2251statement <img src=x>/);
  assert.equal(await page.locator("img").count(), 0);
});

test("a loop leads with its verdict, and the model comes after", async () => {
  assert.deepEqual(await page.locator("#verdict p").allInnerTexts(), [
    `waits for memory ${markup}`,
    "One. Two.",
    `4.5 cycles ${markup}`,
    `a call ${markup}`,
  ]);
  assert.match(await textOf(page.locator("tr.loop")), /waits for memory/);
});

test("the table follows the cursor to its very end, and stays there when it is sent again", async () => {
  const isInView = async () => {
    const [last, view] = [await row(9999).boundingBox(), await page.locator("main").boundingBox()];
    assert(last && view && last.y > view.y && last.y + last.height <= view.y + view.height + 1);
  };
  await post({ type: "cursor", sources: [2499] });
  await eventually(isInView);
  assert.equal(await page.locator("tr.instruction.marked").count(), 4);
  await post({ type: "table", table: { ...table, notes: ["again"] } });
  await eventuallyShows(page.locator("footer"), /again/);
  await isInView();
});

test("the table narrows to a loop's hot path", async () => {
  await page.getByLabel("Only its hot path").check();
  const operands = (await textOf(page.locator("tr.instruction"))).match(/(?<=\$)\d+/g);
  assert.deepEqual(operands, ["9000", "9001", "9002", "9500"]);
  assert.match(await textOf(row(9500)), /taken 50%/);
});

test("a CPU with other code gets no columns in the table", async () => {
  const cpu = { ...table.cpu, name: "two" };
  const other = { ...table, cpu, instructions: table.instructions.slice(1) };
  await post({ type: "table", table, other });
  await eventuallyShows(page.locator("#notice"), /code for two differs/);
  assert.equal(await page.locator("th.cpu").count(), 0);
});
