// Fetches what Python needs, once for the page's whole life.

import type { Runtime } from "./messages";
import { site } from "./site";

const fetched = new Map<string, Promise<Blob>>();
const arrived = new Map<string, number>();
const watchers = new Set<() => void>();

/** After a failure it may be called again, and fetches only what is missing. */
export async function download(onProgress: (loaded: number, total: number) => void): Promise<Runtime> {
  refuseOldBrowser();
  const paths = [site.worker, site.wasm, site.standard, ...site.packs];
  const sum = (sizeOf: (path: string) => number | undefined) => paths.reduce((n, path) => n + (sizeOf(path) ?? 0), 0);
  const total = sum((path) => site.sizes[path]);
  const loaded = () => sum((path) => arrived.get(path));
  const watcher = () => onProgress(Math.min(loaded(), total), total);
  watchers.add(watcher);
  try {
    const [worker, wasm, standard, ...packs] = (await Promise.all(paths.map(file))) as [Blob, Blob, Blob, ...Blob[]];
    watcher();
    return { worker, wasm, standard, packs };
  } finally {
    watchers.delete(watcher);
  }
}

/** One of the site's files, whole. */
export function file(path: string): Promise<Blob> {
  const blob =
    fetched.get(path) ??
    fetchWhole(path).catch((cause) => {
      fetched.delete(path);
      throw new Error("A part of this page did not arrive. Check the connection, and reload the page.", { cause });
    });
  fetched.set(path, blob);
  return blob;
}

async function fetchWhole(path: string, cache: RequestCache = "force-cache"): Promise<Blob> {
  // A file's name says its contents, so a copy that the browser has is as good as the host's.
  const response = await fetch(path, { cache });
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for (const reader = response.body?.getReader(); reader; ) {
    const { value } = await reader.read();
    if (!value) break;
    chunks.push(value);
    size += value.length;
    arrived.set(path, size);
    for (const watcher of watchers) watcher();
  }
  // A host may answer for a missing file with a page of its own, and the browser may have kept that answer.
  if (response.ok && size === site.sizes[path]) {
    return new Blob(chunks, { type: response.headers.get("Content-Type") ?? "" });
  }
  if (cache === "force-cache") return fetchWhole(path, "reload");
  throw new Error(`${path}: status ${response.status}, ${size} bytes`);
}

function refuseOldBrowser(): void {
  if (location.protocol === "file:") throw new Error("This page needs a web server. `tfsh web` starts one.");
  const needs = ["WebAssembly", "Worker", "DecompressionStream"];
  const missing = needs.filter((name) => !(name in globalThis));
  if (missing.length) {
    throw new Error(`This browser lacks ${missing.join(" and ")}. Use a recent Chrome, Edge, Firefox or Safari.`);
  }
}
