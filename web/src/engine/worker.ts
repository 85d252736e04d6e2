// Runs Python, and serves the page's calls one by one.

import { loadPyodide, type PyodideAPI } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import lock from "pyodide/pyodide-lock.json";
import BOOT from "./boot.py" with { type: "text" };
import { Leash } from "./leash";
import type { Report, Runtime, Task } from "./messages";
import { inflated, install } from "./packs";

async function loadPython(runtime: Runtime): Promise<PyodideAPI> {
  const packs = Promise.all(runtime.packs.map((pack) => inflated(pack).arrayBuffer()));
  // Pyodide takes these two only by their addresses.
  const realFetch = fetch;
  globalThis.fetch = async (address) =>
    String(address).endsWith(".wasm") ? inflated(runtime.wasm, "application/wasm") : inflated(runtime.standard);
  // If its WebAssembly does not compile, Pyodide only logs that, and waits for ever.
  const instantiate = WebAssembly.instantiateStreaming;
  const refused = new Promise<never>((_, reject) => {
    WebAssembly.instantiateStreaming = (source, imports) => {
      const made = instantiate(source, imports);
      made.catch(reject);
      return made;
    };
  });
  const loaded = loadPyodide({
    indexURL: "pyodide:/",
    createPyodideModule,
    lockFileContents: JSON.stringify({ info: lock.info, packages: {} }),
    env: { HOME: "/home/student" },
    stdin: () => null,
    fsInit: async (files) => {
      for (const pack of await packs) install(files, new Uint8Array(pack));
    },
  });
  try {
    return (await Promise.all([Promise.race([loaded, refused]), packs]))[0];
  } finally {
    globalThis.fetch = realFetch;
    WebAssembly.instantiateStreaming = instantiate;
  }
}

async function serve(runtime: Runtime, report: (message: Report) => void): Promise<void> {
  const python = await loadPython(runtime);
  const boot = python.runPython(`${BOOT}\nboot`, { globals: python.toPy({}) });
  const answer: (request: string) => string = boot((text: string) => report({ is: "event", text }));
  const { PythonError } = python.ffi; // After a fatal error, Pyodide refuses even this.
  const leash = new Leash(() => report({ is: "interrupted" }));
  python.setInterruptBuffer(leash.signals);

  self.onmessage = ({ data: task }: MessageEvent<Task>) => {
    if (task.do !== "call") return;
    try {
      report({ is: "reply", text: leash.during(task.leave, () => answer(task.request)) });
    } catch (fault) {
      const isInterrupt = fault instanceof PythonError && fault.type === "KeyboardInterrupt";
      report({ is: isInterrupt ? "stopped" : "crashed", text: String(fault) });
    }
  };
  report({ is: "ready" });
}

self.onmessage = ({ data: task, ports: [page] }: MessageEvent<Task>) => {
  if (task.do !== "start" || !page) return;
  const report = (message: Report) => page.postMessage(message);
  serve(task.runtime, report).catch((fault) => report({ is: "crashed", text: fault?.message ?? String(fault) }));
};
