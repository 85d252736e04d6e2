// Opens the packs that tfsh/web/site/packs.py writes.

import type { PyodideAPI } from "pyodide";

export function inflated(blob: Blob, type = "application/octet-stream"): Response {
  const stream = blob.stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream, { headers: { "Content-Type": type } });
}

export function install(files: PyodideAPI["FS"], pack: Uint8Array): void {
  let at = pack.indexOf(10) + 1;
  const index: [string, number][] = JSON.parse(new TextDecoder().decode(pack.subarray(0, at)));
  const made = new Set<string>();
  for (const [path, size] of index) {
    const folder = `/${path.slice(0, path.lastIndexOf("/"))}`;
    if (!made.has(folder)) files.mkdirTree(folder);
    made.add(folder);
    // The file keeps this view of the pack, and nothing is copied.
    files.writeFile(`/${path}`, pack.subarray(at, at + size), { canOwn: true });
    at += size;
  }
}
