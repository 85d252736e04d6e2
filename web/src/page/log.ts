// The transcript above the prompt: each input, and what it gave.

import { byId, columnsOf, make } from "./dom";
import { harmless } from "./markup";
import type { Colour, Output } from "./requests";

const MOST_ENTRIES = 500;
const LONGEST_TEXT = 100_000;
const MOST_LINES = 3000; // of one text. The page must lay them out often, and still hear Stop.
const MOST_KEPT = 400_000; // characters of HTML that outlast the page
const CUT = "… earlier lines are left out\n";

export class Log {
  private element = byId("log");
  private text?: { element: HTMLElement; stream: string; content: string }; // where the next print goes on
  private live = new Map<string, HTMLElement>();
  private follows = true;
  private isDue = false;

  constructor() {
    const { element } = this;
    let top = 0;
    element.onscroll = () => {
      const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 40;
      this.follows = isAtEnd || (this.follows && element.scrollTop >= top);
      top = element.scrollTop;
    };
    // A drawing or a picture takes its size a moment after it is added.
    const sizes = new ResizeObserver(() => this.scroll());
    sizes.observe(element);
    new MutationObserver((changes) => {
      for (const { addedNodes, removedNodes } of changes) {
        for (const node of addedNodes) sizes.observe(node as Element);
        for (const node of removedNodes) sizes.unobserve(node as Element);
      }
    }).observe(element, { childList: true });
  }

  get columns(): number {
    return columnsOf(this.element);
  }

  /** Shows an input, and gives the function that colours it. */
  input(text: string): (colours: Colour[]) => void {
    const code = this.add(make("pre", "input", text));
    this.follows = true;
    return (colours) => {
      const pieces = colours.flatMap(([from, to, style], index) => [
        text.slice(colours[index - 1]?.[1] ?? 0, from),
        make("span", style, text.slice(from, to)),
      ]);
      code.replaceChildren(...pieces, text.slice(colours.at(-1)?.[1] ?? 0));
    };
  }

  heading(text: string): HTMLElement {
    this.follows = true;
    return this.add(make("h3", "divider", text));
  }

  /** The page's own words, perhaps with buttons. */
  note(...parts: (string | Node)[]): HTMLElement {
    return this.add(make("p", "note", ...parts));
  }

  show(output: Output): HTMLElement | undefined {
    switch (output.kind) {
      case "text":
        if (output.text === "\n" && !this.text) return undefined; // Entries have their own margins.
        return this.write(output.stream, output.text, output.cut);
      case "task":
        return output.title ? this.beginTask(output.title) : undefined;
      case "diagnostic":
        return this.add(make("div", `report ${output.problem.severity}`, harmless(output.html)));
      case "view": {
        const view = this.live.get(output.live) ?? this.add(make("div", "view"));
        view.replaceChildren(harmless(output.html));
        view.hidden = !view.textContent && !view.querySelector("img");
        if (!output.live) return view;
        view.ariaLive = "off"; // It changes many times a second.
        this.live.set(output.live, view);
        return view;
      }
    }
  }

  /** Take away the buttons that held only until the next input. */
  expire(): void {
    for (const each of this.element.querySelectorAll(".passing")) each.remove();
    this.live.clear();
  }

  clear(): void {
    this.element.replaceChildren();
    this.text = undefined;
  }

  /** The end of the transcript, for the next visit. */
  kept(): string[] {
    this.paint();
    const entries = [];
    let room = MOST_KEPT;
    for (const entry of [...this.element.children].reverse()) {
      if (entry.matches(".passing, .fleeting, [hidden]")) continue;
      const html = entry.outerHTML;
      room -= html.length;
      if (room < 0) break;
      entries.unshift(html);
    }
    return entries;
  }

  restore(entries: string[]): void {
    const parts = entries.flatMap((html) => [...harmless(html).children]);
    this.element.prepend(...parts);
  }

  /** A new task starts on an empty screen, since the last one's names are gone too. */
  private beginTask(title: string): HTMLElement {
    const isSame = this.element.querySelector(".divider")?.textContent === title;
    if (!isSame) this.element.replaceChildren(...this.element.querySelectorAll(".offer"));
    return this.heading(title);
  }

  private write(stream: string, text: string, isCut: boolean): HTMLElement {
    if (this.text?.stream !== stream) {
      const element = this.add(make("pre", stream === "stderr" ? "text aside" : "text"));
      this.text = { element, stream, content: "" };
    }
    const content = isCut ? CUT + text : this.text.content + text;
    this.text.content = content.length > 2 * LONGEST_TEXT ? CUT + content.slice(-LONGEST_TEXT) : content;
    if (!this.isDue) requestAnimationFrame(() => this.paint());
    this.isDue = true;
    return this.text.element;
  }

  private paint(): void {
    const { isDue } = this;
    this.isDue = false;
    if (!isDue || !this.text) return;
    // A carriage return begins its line again, as a counter of progress does.
    const lines = this.text.content.replace(/^[^\n]*\r(?=[^\r\n])/gm, "").split("\n");
    this.text.element.textContent = (lines.length > MOST_LINES ? CUT : "") + lines.slice(-MOST_LINES).join("\n");
  }

  private add<T extends HTMLElement>(entry: T): T {
    this.paint();
    this.text = undefined;
    this.element.append(entry);
    if (this.element.childElementCount > MOST_ENTRIES) this.element.firstElementChild?.remove();
    return entry;
  }

  /** Follows the output, but leaves the start of a long last entry in sight: a reader begins there. */
  private scroll(): void {
    if (!this.follows) return;
    const { element } = this;
    const last = element.lastElementChild as HTMLElement | null;
    const end = element.scrollHeight - element.clientHeight;
    element.scrollTop = last?.matches(".view, .report") ? Math.min(end, last.offsetTop - 32) : end;
  }
}
