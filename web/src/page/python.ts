// tfsh in its worker: requests, a fresh start when it is lost, and its files kept in step with the store.

import { download, Engine, Stopped } from "../engine/engine";
import { fromBase64, toBase64 } from "./bytes";
import { isSoundPath, PAGE, WORK } from "./paths";
import type { Changes, Output, Requests } from "./requests";
import type { Store } from "./store";

export interface Listeners {
  progress(loaded: number, total: number): void;
  output(output: Output): void;
  /** The worker is gone with its names and graph, and a new one is starting. */
  lost(wasStopped: boolean): void;
}

/** Stop waits for these, or a file might be lost between the two sides. */
const DONE_WHOLE = ["put", "changes"];
/** Stop holds until it has reached one of these: it may be pressed just before the run begins. */
const RUNS = ["enter", "run", "replay"];

export class Python {
  private runtime;
  private engine: Promise<Engine>;
  private given = new Map<string, string>(); // the stamp of each file that the worker has
  private asked: string[] = []; // the first is under way
  private isStopping = false;

  constructor(
    private store: Store,
    private listeners: Listeners,
  ) {
    this.runtime = download(listeners.progress);
    this.engine = this.start();
  }

  get ready(): Promise<unknown> {
    return this.engine;
  }

  /** The reply, or null if the request was stopped or the worker was lost. */
  async ask<Name extends keyof Requests>(name: Name, given: Requests[Name][0]): Promise<Requests[Name][1] | null> {
    const started = this.engine;
    const engine = await started.catch(() => null);
    try {
      const reply = engine?.call({ do: name, ...given });
      if (this.asked.push(name) === 1) this.stopIfWanted(engine);
      return ((await reply) ?? null) as Requests[Name][1] | null;
    } catch (fault) {
      if (started === this.engine) {
        engine?.end();
        this.given = new Map();
        this.engine = this.start();
        this.listeners.lost(fault instanceof Stopped);
      }
      return null;
    } finally {
      this.asked.shift();
      this.stopIfWanted(engine);
    }
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    this.stopIfWanted(await this.engine);
  }

  /** The work that Stop was pressed for is over. */
  goOn(): void {
    this.isStopping = false;
  }

  /** Give the worker what the editor, a drop or another tab has changed. */
  async push(): Promise<void> {
    const { given } = this;
    const entries = (await this.store.list()).filter((each) => !each.path.startsWith(PAGE));
    const gone = new Set(given.keys());
    const files: Changes = {};
    for (const { path, stamp } of entries) {
      gone.delete(path);
      const stored = given.get(path) !== stamp && (await this.store.read(path));
      if (!stored) continue;
      files[path] = toBase64(stored.data);
      given.set(path, stored.stamp);
    }
    for (const path of gone) {
      files[path] = null;
      given.delete(path);
    }
    if (given === this.given && Object.keys(files).length) await this.ask("put", { files });
  }

  /** Store what the worker has written. Gives the names of the student's files among it. */
  async pull(): Promise<string[]> {
    const { given } = this;
    const changes = Object.entries((await this.ask("changes", {})) ?? {});
    const written = [];
    for (const [path, data] of changes.filter(([path]) => isSoundPath(path) && !path.startsWith(PAGE))) {
      if (data === null) {
        await this.store.remove(path, given.get(path));
        given.delete(path);
      } else {
        given.set(path, await this.store.save(path, fromBase64(data), given.get(path)));
        if (path.startsWith(WORK)) written.push(path.slice(WORK.length));
      }
    }
    return written;
  }

  private stopIfWanted(engine: Engine | null): void {
    const [name] = this.asked;
    if (!this.isStopping || !name || DONE_WHOLE.includes(name)) return;
    engine?.stop();
    this.isStopping = !RUNS.includes(name);
  }

  private async start(): Promise<Engine> {
    return Engine.start(await this.runtime, (event) => this.listeners.output(event as Output));
  }
}
