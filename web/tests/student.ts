// What a student does on the page, for the tests to share.

import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";

export class Student {
  constructor(readonly page: Page) {}

  static async arrives(page: Page, address = "./"): Promise<Student> {
    await page.goto(address);
    return new Student(page).waits();
  }

  get log() {
    return this.page.getByRole("log");
  }

  get last() {
    return this.log.locator("> :last-child");
  }

  get editor() {
    return this.page.getByRole("textbox", { name: /^The program/ });
  }

  get prompt() {
    return this.page.getByRole("textbox", { name: "Prompt" });
  }

  async waits(): Promise<this> {
    await expect(this.page.locator("body")).toHaveAttribute("data-state", "ready", { timeout: 90_000 });
    return this;
  }

  /** Enters a line, and waits until it shows in the transcript, which a new task may empty again at once. */
  async starts(line: string): Promise<void> {
    const watch = await this.log.evaluateHandle((log) => ({
      shown: new Promise<void>((resolve) => {
        const isInput = ({ addedNodes }: MutationRecord) => (addedNodes[0] as Element | undefined)?.matches(".input");
        new MutationObserver((changes) => changes.some(isInput) && resolve()).observe(log, { childList: true });
      }),
    }));
    await this.prompt.fill(line);
    await this.prompt.press("Enter");
    await watch.evaluate(({ shown }) => shown);
  }

  async enters(...lines: string[]): Promise<void> {
    for (const line of lines) {
      await this.starts(line);
      await this.waits();
    }
  }

  async presses(name: string | RegExp): Promise<void> {
    await this.page.getByRole("button", { name, exact: true }).click();
  }

  async runs(): Promise<void> {
    await this.presses("Run");
    await this.waits();
  }

  async adds(name: string, content: string | Buffer): Promise<void> {
    const file = { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
    const notes = this.log.locator(".note", { hasText: /Added|Imported|not added/ });
    const count = await notes.count();
    await this.page.locator("#chosen-files").setInputFiles(file);
    await expect(notes).toHaveCount(count + 1);
  }

  async downloads(act: () => Promise<void>): Promise<{ name: string; data: Buffer }> {
    const [file] = await Promise.all([this.page.waitForEvent("download", { timeout: 0 }), act()]);
    return { name: file.suggestedFilename(), data: readFileSync(await file.path()) };
  }

  async handsIn(name: string): Promise<{ name: string; data: Buffer }> {
    await this.presses("Hand in…");
    await this.page.getByRole("dialog").getByRole("textbox").fill(name);
    return this.downloads(() => this.presses("Write the file"));
  }

  async reloads(): Promise<void> {
    await this.page.reload();
    await this.waits();
  }
}
