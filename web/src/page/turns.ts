// One thing runs at a time. This keeps the queue, and shows in the header and the Stop button what is going on.

import { byId } from "./dom";

const NOTICEABLE = 300; // milliseconds: a quick input should not make the page flicker

export class Turns {
  private last: Promise<unknown> = Promise.resolve();
  private round = 0;
  private count = 0;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private afterEach: () => void) {}

  get isBusy(): boolean {
    return this.count > 0;
  }

  /** Do the work after all that was added before it, unless that is dropped. */
  take(words: string, work: () => Promise<unknown>): Promise<unknown> {
    const { round } = this;
    this.count++;
    if (document.body.dataset.state === "ready") document.body.dataset.state = "running";
    this.last = this.last.then(async () => {
      this.timer = setTimeout(() => this.say(words), NOTICEABLE);
      if (round === this.round) await work().catch(reportError);
      clearTimeout(this.timer);
      this.afterEach();
      if (!--this.count) this.rest();
    });
    return this.last;
  }

  dropWaiting(): void {
    this.round++;
  }

  /** Nothing begins until Python has started. */
  waitFor(started: Promise<unknown>, words: string): void {
    document.body.dataset.state = "loading";
    this.say(words);
    this.last = this.last
      .then(() => started)
      .then(
        () => {
          document.body.dataset.state = this.count ? "running" : "ready";
          this.say("");
        },
        (fault) => {
          document.body.dataset.state = "failed";
          this.say(
            `Python could not start: ${fault instanceof Error ? fault.message : fault} Reload the page to try again.`,
          );
          return new Promise(() => {});
        },
      );
  }

  private rest(): void {
    if (document.body.dataset.state !== "running") return;
    document.body.dataset.state = "ready";
    this.say("");
  }

  private say(words: string): void {
    byId("status").textContent = words;
    byId<HTMLButtonElement>("stop").disabled = !words || document.body.dataset.state !== "running";
  }
}
