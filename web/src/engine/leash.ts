// Lets the page interrupt a busy worker, on a host that sets no headers.
//
// Pyodide looks for signals in a buffer, very often. Shared memory needs headers, so this buffer is an object that now
// and then asks whether a blob URL is still there: the one thing that another thread can change and this one can see.

const SIGINT = 2;
/** In place of the timer by which tfsh/interrupts.py watches the memory, and takes up an interrupt that had to wait. */
const SIGPROF = 27;
const GLANCE_MS = 80;

export class Leash {
  readonly signals: Int32Array;
  #leave: string | undefined;
  #glancedAt = 0;

  constructor(private readonly onInterrupt: () => void) {
    this.signals = Object.defineProperty({}, 0, { get: () => this.#signal(), set: () => {} }) as Int32Array;
  }

  /** Runs `work`, which gets one KeyboardInterrupt if the blob URL `leave` is revoked meanwhile. */
  during<T>(leave: string, work: () => T): T {
    this.#leave = leave;
    this.#glancedAt = Date.now();
    try {
      return work();
    } finally {
      this.#leave = undefined;
    }
  }

  #signal(): number {
    if (Math.abs(Date.now() - this.#glancedAt) < GLANCE_MS) return 0;
    const mayGoOn = this.#leave === undefined || isThere(this.#leave);
    this.#glancedAt = Date.now();
    if (mayGoOn) return SIGPROF;
    this.#leave = undefined;
    this.onInterrupt();
    return SIGINT;
  }
}

function isThere(address: string): boolean {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", address, false);
    request.send();
    return request.status === 200;
  } catch (fault) {
    // A stack that is nearly full is no order to stop.
    return !(fault instanceof DOMException);
  }
}
