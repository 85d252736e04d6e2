// A workspace lives in the worker, so a reload or a crash loses it. It comes back by running its statements again.

import { button, counted } from "./dom";
import type { Log } from "./log";
import type { Python } from "./python";
import type { Earlier, Result } from "./requests";

const QUICK_REPLAY = 5; // seconds; longer work comes back only when asked for

export class Comeback {
  earlier: Earlier = { statements: [], seconds: 0, hasPython: false };
  task = ""; // as `lesson` takes it
  /** Nothing else has run since. If the worker is lost now, coming back by itself might lose it again, for ever. */
  isFresh = false;
  private isOffering = false;

  constructor(
    private python: Python,
    private log: Log,
    private perform: (words: string, work: () => Promise<Result | null>) => unknown,
  ) {}

  /** Note where a run has left the workspace. Statements that are on offer are kept until there are new ones. */
  follow({ earlier, lesson }: Result): void {
    if (earlier.statements.length || !this.isOffering) [this.earlier, this.isOffering] = [earlier, false];
    this.task = lesson ? `${lesson.number}.${lesson.task}` : "";
  }

  /** Build the names and the graph again, and open the task that was under way. */
  begin(): void {
    const { earlier, isFresh } = this;
    this.isOffering = isFresh || earlier.hasPython || earlier.seconds >= QUICK_REPLAY;
    if (this.isOffering) this.offer("Your names and graph are not loaded.", earlier);
    else if (earlier.statements.length) this.replay(earlier, false);
    if (isFresh) this.task = "";
    if (this.task) this.enter("Opening your lesson…", `lesson ${this.task}`);
  }

  offer(words: string, earlier: Earlier): void {
    if (!earlier.statements.length) return;
    const again = button("Bring them back", () => {
      note.remove();
      if (this.task) this.enter("Leaving the lesson…", "lesson stop");
      this.replay(earlier, true);
    });
    const cost = `${counted(earlier.statements.length, "statement")} again, in about ${Math.ceil(earlier.seconds)} s`;
    const note = this.log.note(`${words} `, again, ` That runs ${cost}. They replace the names that you have then.`);
    note.classList.add("fleeting", "offer");
  }

  private enter(words: string, text: string): void {
    this.perform(words, () => {
      this.isFresh = true;
      return this.python.ask("enter", { text, columns: this.log.columns });
    });
  }

  private replay(earlier: Earlier, python: boolean): void {
    this.perform("Bringing back your names and graph…", async () => {
      this.isFresh = true;
      const result = await this.python.ask("replay", { statements: earlier.statements, python });
      if (result?.outcome === "interrupted") {
        this.offer("Only a part of your names and graph is back.", earlier);
        return { ...result, earlier };
      }
      const back = `Your names and graph are back: ${counted(earlier.statements.length, "statement")} ran again.`;
      if (result) this.log.note(back, result.outcome === "failed" ? " Some failed." : "").classList.add("fleeting");
      return result;
    });
  }
}
