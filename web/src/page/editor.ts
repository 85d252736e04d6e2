// The editor, which holds one of the student's programs and stores it at every change.

import { indentService } from "@codemirror/language";
import { lintGutter } from "@codemirror/lint";
import { Annotation, EditorState, Prec } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { toBase64 } from "./bytes";
import { editing, markProblems, mend } from "./code";
import { byId } from "./dom";
import { FIRST_PROGRAM } from "./examples";
import { isProgram, isPython, WORK } from "./paths";
import type { Python } from "./python";
import type { Problem } from "./requests";
import type { Store, Stored } from "./store";

const fromStore = Annotation.define<boolean>();

/** As the line above, and one step more after a line that opens a block. */
const indenting = indentService.of((context, position) => {
  const above = context.lineAt(position, -1);
  return context.lineIndent(above.from, -1) + (/[:{]\s*$/.test(above.text) ? context.unit : 0);
});

export class Editor {
  name = FIRST_PROGRAM.name;
  private view = new EditorView({ parent: byId("editor") });
  private stamp?: string; // of the stored version that the text began as
  private isUnsaved = false;
  private turn: Promise<unknown> = Promise.resolve();
  private problems: Problem[] = [];

  constructor(
    private python: Python,
    private store: Store,
    private run: () => unknown,
  ) {
    const programs = byId<HTMLSelectElement>("programs");
    programs.onchange = () => this.open(programs.value).then(() => this.unfold(true));
    byId("fold").onclick = () => this.unfold(Boolean(byId("editor").hidden));
    byId("run").onclick = run;
    for (const type of ["click", "keyup"]) this.view.dom.addEventListener(type, (event) => this.onUse(event));
    store.addEventListener("changed", () => this.inTurn(() => this.catchUp()));
    this.begin(FIRST_PROGRAM.text);
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  unfold(isOpen: boolean): void {
    byId("editor").hidden = !isOpen;
    byId("fold").ariaExpanded = String(isOpen);
    byId("editor-pane").classList.remove("low");
  }

  /** A picture needs the height more, until the editor is used again. */
  makeRoom(): void {
    byId("editor-pane").classList.add("low");
  }

  /** Show a stored program. If there is none of that name, the editor keeps what it has. */
  open(name: string): Promise<void> {
    return this.inTurn(async () => {
      const stored = await this.store.read(WORK + name);
      const text = stored ? await this.textOf(stored) : null;
      await this.write();
      if (stored && text !== null) {
        [this.name, this.stamp] = [name, stored.stamp];
        this.begin(text);
      }
      await this.listPrograms();
    });
  }

  /** Once this is done, the stored file is what the editor shows. */
  save(): Promise<void> {
    this.isUnsaved ||= !this.stamp;
    return this.inTurn(() => this.write());
  }

  /** Mark what a run has found, until the next run or change. */
  mark(problem: Problem | null): void {
    this.problems = problem ? [...this.problems, problem] : [];
    markProblems(this.view, this.problems);
  }

  holds(problem: Problem): boolean {
    return problem.place?.text === this.text && problem.place.file.endsWith(this.name);
  }

  mend(problem: Problem): boolean {
    this.unfold(true);
    return mend(this.view, problem);
  }

  reveal(problem: Problem): void {
    this.view.dispatch({ effects: EditorView.scrollIntoView(problem.place?.from ?? 0, { yMargin: 40 }) });
  }

  private onUse(event: Event): void {
    const isRunKey = event instanceof KeyboardEvent && ["Enter", "Control", "Meta"].includes(event.key);
    if (!isRunKey) this.unfold(true);
  }

  private begin(doc: string): void {
    const run = () => {
      this.run();
      return true;
    };
    const keys = [
      { key: "Mod-Enter", run },
      { key: "Mod-s", run: () => true }, // It is saved already, and the browser would save the page.
    ];
    const changes = EditorView.updateListener.of(({ transactions }) => {
      if (!transactions.some((each) => each.docChanged && !each.annotation(fromStore))) return;
      this.isUnsaved = true;
      void this.inTurn(() => this.write());
    });
    const language = editing(this.python, `The program ${this.name}`, isPython(this.name));
    const extensions = [Prec.high(keymap.of(keys)), lineNumbers(), lintGutter(), indenting, language, changes];
    this.view.setState(EditorState.create({ doc, extensions }));
    this.view.scrollDOM.scrollTop = 0;
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.turn.then(work);
    this.turn = done.catch(reportError);
    return done;
  }

  private async write(): Promise<void> {
    while (this.isUnsaved) {
      this.isUnsaved = false;
      this.stamp = await this.store.save(WORK + this.name, new TextEncoder().encode(this.text), this.stamp);
    }
  }

  /** Another tab, or a program, may have changed the file. */
  private async catchUp(): Promise<void> {
    const stored = await this.store.read(WORK + this.name);
    const text = stored && stored.stamp !== this.stamp ? await this.textOf(stored) : null;
    if (!stored) this.stamp = undefined;
    else if (text !== null && !this.isUnsaved) {
      this.stamp = stored.stamp;
      const changes = { from: 0, to: this.view.state.doc.length, insert: text };
      if (text !== this.text) this.view.dispatch({ changes, annotations: fromStore.of(true) });
    }
    await this.listPrograms();
  }

  /** What the editor wrote is UTF-8, and opens before Python has loaded. tfsh reads any other file. */
  private async textOf({ path, data }: Stored): Promise<string | null> {
    const text = new TextDecoder().decode(data);
    return /[\0\ufffd]/.test(text) ? this.python.ask("decode", { name: path, data: toBase64(data) }) : text;
  }

  private async listPrograms(): Promise<void> {
    const stored = (await this.store.list(WORK)).map(({ path }) => path.slice(WORK.length)).filter(isProgram);
    const names = stored.includes(this.name) ? stored : [this.name, ...stored];
    const programs = byId<HTMLSelectElement>("programs");
    if (names.join("\n") !== [...programs.options].map((each) => each.value).join("\n")) {
      programs.replaceChildren(...names.map((name) => new Option(name, name)));
    }
    programs.value = this.name;
  }
}
