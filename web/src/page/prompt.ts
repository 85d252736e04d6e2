// The prompt. Lines can be typed while tfsh is loading or busy, and are run in their turn.

import { Prec } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { editing } from "./code";
import { byId } from "./dom";
import type { Python } from "./python";

const MOST_REMEMBERED = 500;

export class Prompt {
  typed: string[] = []; // the oldest first
  private view: EditorView;
  private waiting: string[] = [];
  private isTaking = false;
  private stepsBack = 0;
  private draft = ""; // what stood there before ↑

  constructor(
    private python: Python,
    private enter: (text: string) => Promise<unknown>,
  ) {
    const keys = keymap.of([
      { key: "Enter", run: () => this.submit() },
      { key: "Mod-Enter", run: () => this.submit(true) },
      { key: "ArrowUp", run: () => this.recall(1) },
      { key: "ArrowDown", run: () => this.recall(-1) },
    ]);
    this.view = new EditorView({
      parent: byId("prompt"),
      extensions: [Prec.high(keys), editing(python, "Prompt", false), placeholder("Type here, and press Enter")],
    });
    byId("prompt-row").onclick = () => this.focus();
  }

  focus(): void {
    this.view.focus();
  }

  /** Put a line there for the student to read and enter. What it replaces can be had back with Ctrl-Z. */
  suggest(text: string): void {
    this.fill(text);
    this.focus();
  }

  /** After Stop, the lines that were typed ahead do not run. ↑ still has them. */
  dropWaiting(): void {
    for (const text of this.waiting.splice(0)) this.remember(text);
  }

  private get text(): string {
    return this.view.state.doc.toString();
  }

  private fill(text: string): void {
    const changes = { from: 0, to: this.view.state.doc.length, insert: text };
    this.view.dispatch({ changes });
    this.view.dispatch({ selection: { anchor: this.view.state.doc.length }, scrollIntoView: true });
  }

  private submit(fromAnyLine = false): boolean {
    const { doc, selection } = this.view.state;
    if (!fromAnyLine && doc.lineAt(selection.main.head).number < doc.lines) return false;
    if (this.text.trim() || this.isTaking) this.waiting.push(this.text);
    this.fill("");
    this.stepsBack = 0;
    void this.takeWaiting();
    return true;
  }

  private async takeWaiting(): Promise<void> {
    if (this.isTaking) return;
    this.isTaking = true;
    for (let text = this.waiting.shift(); text !== undefined; text = this.waiting.shift()) {
      if (!text.trim()) continue;
      const next = await this.python.ask("next", { text });
      if (!next?.goesOn) {
        this.remember(text.trimEnd());
        await this.enter(text.trimEnd());
      } else if (this.waiting.length) this.waiting[0] = continued(text, next.indent, this.waiting[0] ?? "");
      else this.fill(continued(text, next.indent, this.text));
    }
    this.isTaking = false;
  }

  private remember(text: string): void {
    if (text.trim()) this.typed = [...this.typed.filter((each) => each !== text), text].slice(-MOST_REMEMBERED);
  }

  private recall(by: number): boolean {
    const { doc, selection } = this.view.state;
    const stepsBack = this.stepsBack + by;
    const isAtEdge = doc.lineAt(selection.main.head).number === (by > 0 ? 1 : doc.lines);
    const isRecalled = this.stepsBack > 0 && this.text === this.typed.at(-this.stepsBack);
    if (!(isAtEdge || (isRecalled && selection.main.head === doc.length))) return false;
    if (stepsBack < 0 || stepsBack > this.typed.length) return false;
    if (!this.stepsBack) this.draft = this.text;
    this.stepsBack = stepsBack;
    this.fill(stepsBack ? (this.typed.at(-stepsBack) ?? "") : this.draft);
    return true;
  }
}

/** A line that was typed ahead brings its own indentation, if it has any. */
function continued(text: string, indent: string, line: string): string {
  return `${text}\n${line ? "" : indent}${line}`;
}
