// Joins the panels to tfsh: what happens before, while and after something is run.

import { Comeback } from "./comeback";
import { button, byId, saveAs } from "./dom";
import { Editor } from "./editor";
import { GraphPane } from "./graph";
import { LessonPane } from "./lessons";
import { Log } from "./log";
import { WORK } from "./paths";
import { waysOut } from "./problems";
import { Prompt } from "./prompt";
import { Python } from "./python";
import type { Output, Result } from "./requests";
import type { Store } from "./store";
import { Turns } from "./turns";
import { Visits } from "./visits";

const MOST_FILES_NAMED = 4;

export class Shell {
  readonly log = new Log();
  readonly prompt: Prompt;
  readonly editor: Editor;
  private python: Python;
  private graph: GraphPane;
  private lessons: LessonPane;
  private visits: Visits;
  private turns = new Turns(() => this.python.goOn());
  private comeback: Comeback;

  constructor(
    private store: Store,
    isVisit: boolean,
  ) {
    this.python = new Python(store, {
      progress: (loaded, total) => Object.assign(byId("loading"), { max: total, value: loaded }),
      output: (output) => this.show(output),
      lost: (wasStopped) => this.recover(wasStopped),
    });
    this.prompt = new Prompt(this.python, (text) => this.enter(text));
    this.editor = new Editor(this.python, store, () => this.run());
    this.graph = new GraphPane(this.python, (words, work) => this.turns.take(words, work));
    this.lessons = new LessonPane(this.python, byId(isVisit ? "shared" : "welcome"), (text) => this.press(text));
    this.comeback = new Comeback(this.python, this.log, (words, work) =>
      this.turns.take(words, () => this.perform(work)),
    );
    this.visits = new Visits(store);
    this.turns.waitFor(this.python.ready, "Loading Python… You can read and type meanwhile.");
  }

  get ready(): Promise<unknown> {
    return this.python.ready;
  }

  /** Go on from where this tab, or else the last one, left off. */
  async resume(program: string): Promise<void> {
    const visit = await this.visits.last();
    await this.editor.open(program || (visit?.program ?? this.editor.name));
    if (visit) {
      this.log.restore(visit.transcript);
      this.prompt.typed.unshift(...visit.typed);
      Object.assign(this.comeback, { earlier: visit.earlier, task: visit.task });
      this.comeback.begin();
    }
    await this.ready;
    if (!this.comeback.task) await this.showCourse();
  }

  /** Run a line as if it was typed. Gives the names of the files that it wrote. */
  async enter(text: string): Promise<string[]> {
    let written: string[] = [];
    await this.turns.take("Running…", async () => {
      this.log.expire();
      const colour = this.log.input(text);
      colour((await this.python.ask("read", { text, python: false }))?.colours ?? []);
      written = await this.perform(() => this.python.ask("enter", { text, columns: this.log.columns }));
    });
    return written;
  }

  run(): Promise<unknown> {
    const { name } = this.editor;
    return this.turns.take("Running…", async () => {
      this.log.expire();
      this.log.heading(this.comeback.task ? `Run ${name}` : `Run ${name}, from an empty graph`);
      await this.editor.save();
      this.editor.mark(null);
      await this.perform(() => this.python.ask("run", { name, columns: this.log.columns }));
    });
  }

  /** Says whether anything was running. */
  stop(): boolean {
    if (document.body.dataset.state !== "running") return false;
    this.turns.dropWaiting();
    this.prompt.dropWaiting();
    void this.python.stop();
    return true;
  }

  async edit(name: string): Promise<void> {
    await this.editor.open(name);
    this.editor.unfold(true);
    await this.keep();
  }

  redraw(): void {
    if (!this.turns.isBusy && document.body.dataset.state === "ready") {
      void this.turns.take("Drawing…", () => this.graph.redraw());
    }
  }

  async download(name: string): Promise<void> {
    const stored = await this.store.read(WORK + name);
    if (stored) saveAs(name, stored.data);
    else this.log.note(`${name} is no longer among your files.`);
  }

  keep(): Promise<void> {
    const { editor, prompt, log } = this;
    const { earlier, task } = this.comeback;
    return this.visits.keep({ program: editor.name, typed: prompt.typed, transcript: log.kept(), earlier, task });
  }

  async afterImport(added: { path: string }[]): Promise<void> {
    const visit = await this.visits.latest(added);
    this.prompt.typed.unshift(...(visit?.typed ?? []));
    if (visit) this.comeback.offer("It also holds names and a graph.", visit.earlier);
    if (!this.comeback.task) await this.turns.take("Reading the course…", () => this.showCourse());
  }

  /** For a button: the keyboard goes on at the prompt. */
  private press(text: string): void {
    void this.enter(text);
    if (matchMedia("(pointer: fine)").matches) this.prompt.focus(); // On a tablet that would cover half the screen.
  }

  private async perform(work: () => Promise<Result | null>): Promise<string[]> {
    this.comeback.isFresh = false;
    await this.python.push();
    const result = await work();
    const written = await this.python.pull();
    this.offerDownloads(written);
    if (!result) return written;
    if (result.outcome === "quit") this.log.note("There is nothing to quit here. Close the tab when you are done.");
    const { lesson } = result;
    const wasInLesson = Boolean(this.comeback.task);
    this.comeback.follow(result);
    await this.keep();
    if (wasInLesson !== Boolean(lesson) || (this.comeback.isFresh && lesson)) this.editor.unfold(!lesson);
    await this.lessons.show(lesson);
    if (wasInLesson && !lesson) await this.showCourse();
    await this.graph.redraw();
    await this.graph.describeChosen();
    return written;
  }

  private async showCourse(): Promise<void> {
    await this.python.push();
    await this.lessons.showCourse();
  }

  private show(output: Output): void {
    if (output.kind === "suggest") this.prompt.suggest(output.text);
    const entry = this.log.show(output);
    if (entry?.querySelector("img")) this.editor.makeRoom();
    if (output.kind !== "diagnostic") return;
    entry?.append(...waysOut(output.problem, this.editor, this.log, (text) => this.press(text)));
  }

  private offerDownloads(names: string[]): void {
    const named = names.slice(0, MOST_FILES_NAMED).map((name) => button(`Download ${name}`, () => this.download(name)));
    const more = names.length > named.length ? [`and ${names.length - named.length} more, under Files.`] : [];
    if (names.length) this.log.note(...named, ...more).classList.add("fleeting");
  }

  private recover(wasStopped: boolean): void {
    this.turns.dropWaiting();
    this.prompt.dropWaiting();
    const cause = wasStopped ? "That could be stopped only by ending Python" : "Python ran out of memory or stack";
    this.log.note(`${cause}, so it is starting again. Your files and your work in the lessons are safe.`);
    this.turns.waitFor(this.python.ready, "Starting Python again…");
    this.comeback.begin();
    if (!this.comeback.task) void this.lessons.show(null);
    void this.turns.take("Drawing…", () => this.graph.redraw());
  }
}
