// Python, as the page sees it: calls go in, and replies and events come out.
//
// It runs in a worker inside a sandboxed frame (frame.ts), and so can reach neither the network nor what the page stores.

import type { Order, Report, Runtime } from "./messages";
import { site } from "./site";

export { download } from "./download";
export { keepOffline } from "./offline";
export type { Runtime };

/** The worker was ended: by `end`, or because `stop` could not interrupt it in time. */
export class Stopped extends Error {}
/** The worker died: a fatal error of Pyodide, its stack or its memory. */
export class Crashed extends Error {}

/** How long after Stop Python may take to notice, and then to put its work in order and reply. */
const NOTICE_MS = 800;
const REPLY_MS = 3000;
/** A browser says nothing when it kills a frame's process for its memory, so the frame is asked each second. */
const PING_MS = 1000;
const MOST_UNANSWERED = 10;

interface Waiter {
  resolve(reply: unknown): void;
  reject(reason: Error): void;
}

export class Engine {
  readonly #frame = document.createElement("iframe");
  readonly #toFrame = new MessageChannel();
  readonly #fromWorker = new MessageChannel();
  readonly #pings = setInterval(() => this.#ping(), PING_MS);
  /** The first of these is under way. */
  readonly #calls: (Waiter & { request: string })[] = [];
  #starting: Waiter | undefined;
  #stopping: { at: number; timer: ReturnType<typeof setTimeout>; isNoticed: boolean } | undefined;
  #unanswered = 0;
  #fate: Error | undefined;

  static start(runtime: Runtime, onEvent: (event: unknown) => void): Promise<Engine> {
    return new Promise((resolve, reject) => {
      const engine: Engine = new Engine(runtime, onEvent, { resolve: () => resolve(engine), reject });
    });
  }

  private constructor(
    runtime: Runtime,
    private readonly onEvent: (event: unknown) => void,
    starting: Waiter,
  ) {
    this.#starting = starting;
    this.#toFrame.port1.onmessage = this.#fromWorker.port1.onmessage = ({ data }) => this.#hear(data);
    this.#order({ do: "start", runtime }, [this.#fromWorker.port2]);
    this.#frame.sandbox.add("allow-scripts");
    this.#frame.style.display = "none";
    this.#frame.srcdoc = site.frame;
    const greet = () => this.#frame.contentWindow?.postMessage(null, "*", [this.#toFrame.port2]);
    this.#frame.addEventListener("load", greet, { once: true });
    // Outside the body, which the page may redraw as it likes.
    document.documentElement.append(this.#frame);
  }

  /** Calls are served in order. Once one has failed with Stopped or Crashed, so do all later ones. */
  call(request: object): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#fate) return reject(this.#fate);
      if (this.#calls.push({ request: JSON.stringify(request), resolve, reject }) === 1) this.#sendFirst();
    });
  }

  /** Raises KeyboardInterrupt in the call under way, and ends the worker if that does not end the call. */
  stop(): void {
    if (!this.#calls.length) return;
    if (this.#stopping) {
      // A double click must not cost the workspace.
      if (performance.now() - this.#stopping.at >= NOTICE_MS) this.end();
      return;
    }
    this.#order({ do: "stop" });
    const timer = setTimeout(() => {
      if (this.#stopping?.isNoticed) this.#stopping.timer = setTimeout(() => this.end(), REPLY_MS - NOTICE_MS);
      else this.end();
    }, NOTICE_MS);
    this.#stopping = { at: performance.now(), timer, isNoticed: false };
  }

  end(): void {
    this.#close(new Stopped("Python was stopped."));
  }

  #order(order: Order, ports: MessagePort[] = []): void {
    this.#toFrame.port1.postMessage(order, ports);
  }

  #sendFirst(): void {
    if (this.#calls[0]) this.#order({ do: "call", request: this.#calls[0].request });
  }

  #hear(report: Partial<Record<keyof Report, unknown>> | null | undefined): void {
    if (this.#fate) return;
    this.#unanswered = 0;
    const text = typeof report?.text === "string" ? report.text : "";
    switch (report?.is) {
      case "ready":
        this.#starting?.resolve(undefined);
        this.#starting = undefined;
        break;
      case "event":
        this.#parse(text, this.onEvent);
        break;
      case "reply":
        this.#parse(text, (reply) => this.#finish(reply));
        break;
      case "interrupted":
        if (this.#stopping) this.#stopping.isNoticed = true;
        break;
      case "stopped":
        this.end();
        break;
      case "crashed":
        this.#close(new Crashed(text.slice(-4000) || "Python could not start."));
    }
  }

  #parse(text: string, use: (value: unknown) => void): void {
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch {
      this.#close(new Crashed("Python sent something that the page cannot read."));
      return;
    }
    use(value);
  }

  #finish(reply: unknown): void {
    clearTimeout(this.#stopping?.timer);
    this.#stopping = undefined;
    this.#calls.shift()?.resolve(reply);
    this.#sendFirst();
  }

  #ping(): void {
    // A hidden page may be frozen, and its frame with it.
    if (document.hidden || !(this.#starting || this.#calls.length)) this.#unanswered = 0;
    else if (this.#unanswered++ < MOST_UNANSWERED) this.#order({ do: "ping" });
    else this.#close(new Crashed("The browser ended Python, perhaps for lack of memory."));
  }

  #close(fate: Error): void {
    if (this.#fate) return;
    this.#fate = fate;
    clearInterval(this.#pings);
    clearTimeout(this.#stopping?.timer);
    this.#toFrame.port1.close();
    this.#fromWorker.port1.close();
    this.#frame.remove();
    for (const waiter of [this.#starting, ...this.#calls.splice(0)]) waiter?.reject(fate);
  }
}
