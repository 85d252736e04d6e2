// The facts of this build, which tfsh/web/site/assembly.py writes into index.html.

export interface Site {
  /** It differs between any two sites that differ. */
  build: string;
  /** The size of each file that the site needs beside index.html, by its path. */
  sizes: Record<string, number>;
  worker: string;
  wasm: string;
  /** Python's standard library. */
  standard: string;
  packs: string[];
  /** The HTML of the frame that holds the worker. */
  frame: string;
}

export const site: Site = JSON.parse(document.getElementById("tfsh-site")?.textContent ?? "null");
