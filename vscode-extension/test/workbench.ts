// Drives VS Code's window as a user does. All knowledge of its DOM is here.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as pause } from "node:timers/promises";
import {
  type Browser,
  chromium,
  type FrameLocator,
  type Locator,
  type Page,
} from "playwright-core";

const patienceMs = 60_000;

/** Repeats `check` until it stops throwing. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await pause(100);
    }
  }
}

export async function eventuallyShows(locator: Locator, pattern: RegExp): Promise<void> {
  await eventually(async () => assert.match(await textOf(locator), pattern));
}

/** The text of all matches, without the invisible characters that the editor and heatlens add. */
export async function textOf(locator: Locator): Promise<string> {
  const texts = await locator.allInnerTexts();
  return texts.join("\n").replaceAll("\u00a0", " ").replaceAll("\u200b", "");
}

export function launchBrowser(): Promise<Browser> {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const loopbackOnly = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
  return chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", loopbackOnly],
  });
}

export class Workbench {
  readonly status: Locator;
  readonly trust: Locator;
  readonly progress: Locator;
  readonly hover: Locator;
  readonly lenses: Locator;
  readonly hints: Locator;
  readonly terminal: Locator;
  readonly output: Locator;
  readonly gutterBars: Locator;
  readonly notifications: Locator;
  readonly quickPick: Locator;

  private constructor(readonly page: Page) {
    this.status = page.locator('[id="heatlens.heatlens.status"]');
    this.trust = page.locator('[id="status.workspaceTrust"]');
    this.progress = page.locator('[id="status.progress"]');
    this.hover = page.locator(".monaco-editor .monaco-hover:visible");
    this.lenses = page.locator(".codelens-decoration a:visible");
    this.hints = page.locator('.view-line span[class*="dyn-rule-"]');
    this.terminal = page.locator(".xterm-rows:visible");
    this.output = page.locator(".panel .view-line");
    this.gutterBars = page.locator('.glyph-margin-widgets [class*="TextEditorDecorationType"]');
    this.notifications = page.locator(".notification-list-item-message");
    this.quickPick = page.locator(".quick-input-widget");
  }

  static async open(browser: Browser, address: string, folder: string): Promise<Workbench> {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(patienceMs);
    await page.goto(`${address}/?folder=${encodeURIComponent(folder)}`);
    await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
    return new Workbench(page);
  }

  /** Clicks the first row of the open quick pick that has this text. */
  async pick(text: string | RegExp): Promise<void> {
    await this.row(text).click();
  }

  async type(text: string): Promise<void> {
    await this.quickPick.locator(".quick-input-box input").fill(text);
  }

  async run(command: string): Promise<void> {
    await eventually(async () => {
      await this.quickOpen(`>${command}`);
      await this.row(command).click({ trial: true, timeout: 3000 });
    });
    await this.pick(command);
  }

  /** By its key, since the palette lists "Save As" first once that was used. */
  async save(): Promise<void> {
    const unsaved = this.page.locator(".editor-group-container.active .tab.active.dirty");
    await unsaved.waitFor();
    await this.page.keyboard.press("Control+s");
    await unsaved.waitFor({ state: "hidden" });
  }

  async goTo(file: string, line: number): Promise<void> {
    // The list may come from before the file was written, and only opening it again renews it.
    await eventually(async () => {
      if (await this.quickPick.isVisible()) await this.page.keyboard.press("Escape");
      await this.quickOpen(`${file}:${line}`);
      await this.row(file).waitFor({ timeout: 3000 });
    });
    await this.pick(file);
    await this.expectCursor(file, line);
  }

  async expectCursor(file: string, line: number): Promise<void> {
    await eventuallyShows(
      this.page.locator(".tab.active .label-name"),
      new RegExp(`^${file}$`, "m"),
    );
    await eventuallyShows(
      this.page.locator('[id="status.editor.selection"]'),
      new RegExp(`Ln ${line},`),
    );
  }

  async trustFolder(): Promise<void> {
    await this.trust.click();
    await this.page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await this.trust.waitFor({ state: "hidden" });
    // Newer versions show the trust editor as a dialog.
    const close = this.page.locator(".monaco-modal-editor-block .codicon-close:visible").first();
    if (await close.isVisible()) await close.click();
    await this.run("View: Close All Editors");
  }

  /** Drags the panel's top edge up. */
  async growPanel(pixels: number): Promise<void> {
    const box = await this.page.locator(".part.panel").boundingBox();
    assert(box);
    await this.page.mouse.move(box.x + box.width / 2, box.y);
    await this.page.mouse.down();
    await this.page.mouse.move(box.x + box.width / 2, box.y - pixels);
    await this.page.mouse.up();
    await this.page.mouse.move(0, 0);
  }

  async setTheme(name: string): Promise<void> {
    await this.run("Preferences: Color Theme");
    await this.quickPick.getByPlaceholder(/Color Theme/).fill(name);
    await this.pick(name);
    await this.page.mouse.move(0, 0);
    await this.quickPick.waitFor({ state: "hidden" });
  }

  /** Points at the code of a visible line until a hover that matches appears. */
  async hoverOver(line: number, pattern: RegExp): Promise<void> {
    await eventually(async () => {
      await this.dismissHover();
      const { x, y } = await this.readLine(line);
      await this.page.mouse.move(x, y, { steps: 3 });
      await this.hover.locator(".markdown-hover").first().waitFor({ timeout: 3000 });
      assert.match(await textOf(this.hover), pattern);
    });
  }

  async dismissHover(): Promise<void> {
    await this.page.mouse.move(0, 0);
    await this.page.keyboard.press("Escape");
  }

  /** What decorations add at the end of a visible line. */
  async caption(line: number): Promise<string> {
    return (await this.readLine(line)).caption;
  }

  async captionColor(line: number): Promise<string> {
    return (await this.readLine(line)).color;
  }

  /** The text of a visible line, with its inlay hints. */
  async lineText(line: number): Promise<string> {
    return (await this.readLine(line)).text;
  }

  /** The lens right above a visible line. */
  async lensAbove(line: number, text: RegExp): Promise<Locator> {
    return eventually(async () => {
      const { y } = await this.readLine(line);
      const titles = await this.lenses.evaluateAll(
        (lenses, y) =>
          lenses
            .filter((lens) => Math.abs(lens.getBoundingClientRect().top + 27 - y) < 12)
            .map((lens) => lens.textContent),
        y,
      );
      const title = titles.find((title) => text.test(title));
      // By its title, since lenses that arrive later change its index.
      if (title) return this.lenses.filter({ hasText: title }).first();
      throw new Error(`Line ${line} has no lens that matches ${text.source}`);
    });
  }

  /** Answers the open or save dialog, which in a browser is a quick pick. */
  async chooseFile(file: string): Promise<void> {
    const accept = this.quickPick.getByRole("button", { name: "OK" });
    await accept.waitFor();
    await this.quickPick.getByText("..", { exact: true }).waitFor();
    await this.type(file);
    // The dialog takes no answer while it lists the new folder.
    await eventually(async () => {
      if (await accept.isVisible()) await accept.click({ timeout: 1000 });
      await this.quickPick.waitFor({ state: "hidden", timeout: 1000 });
    });
  }

  view(title: string): Locator {
    return this.page.locator(".sidebar .pane", {
      has: this.page.locator(".pane-header", { hasText: title }),
    });
  }

  rows(viewTitle: string): Locator {
    return this.view(viewTitle).locator(".monaco-list-row");
  }

  /** The content of the webview that holds `selector`. */
  webview(selector: string): Promise<FrameLocator> {
    return eventually(async () => {
      for (const outer of await this.page.locator("iframe.webview").all()) {
        const content = outer.contentFrame().frameLocator("#active-frame");
        if (await content.locator(selector).first().isVisible()) return content;
      }
      throw new Error(`No webview shows ${selector}`);
    });
  }

  private row(text: string | RegExp): Locator {
    return this.quickPick.locator(".monaco-list-row", { hasText: text }).first();
  }

  private async quickOpen(text: string): Promise<void> {
    // The box closes when something else takes the focus, as a task's terminal does.
    await eventually(async () => {
      if (!(await this.quickPick.isVisible())) {
        // With agents on, VS Code puts another control in the command centre's place.
        const centre = this.page.locator(".command-center-center");
        if (await centre.isVisible()) await centre.click({ timeout: 3000 });
        else await this.page.keyboard.press("F1");
      }
      await this.quickPick.locator(".quick-input-box input").fill(text, { timeout: 3000 });
    });
  }

  private readLine(
    line: number,
  ): Promise<{ x: number; y: number; text: string; caption: string; color: string }> {
    return this.page.evaluate((wanted) => {
      const all = (selector: string) => [
        ...document.querySelectorAll(`.editor-instance ${selector}`),
      ];
      const top = all(".line-numbers")
        .find((number) => number.textContent === wanted)
        ?.getBoundingClientRect().top;
      const row = all(".view-line").find((row) => row.getBoundingClientRect().top === top);
      const spans = [...(row?.querySelectorAll("span span") ?? [])];
      const word = spans.find((span) => /\w/.test(span.textContent))?.getBoundingClientRect();
      if (!word) throw new Error(`Line ${wanted} is not visible`);
      const added = spans
        .map((span) => getComputedStyle(span, "::after"))
        .filter((style) => style.content !== "none");
      const caption = added.map((style) => style.content.replaceAll('"', "")).join(" ");
      return {
        x: word.right - 12,
        y: word.top + word.height / 2,
        text: row?.textContent.replaceAll("\u00a0", " ") ?? "",
        caption,
        color: added[0]?.color ?? "",
      };
    }, String(line));
  }
}
