// Bundles src/ into out/: the page, the frame, the worker and the service worker, with their packages' notices.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const common = {
  bundle: true,
  minify: true,
  target: "es2022",
  outdir: "out",
  metafile: true,
  legalComments: "none",
  logLevel: "error",
};

const built = await Promise.all([
  build({
    ...common,
    entryPoints: { page: "src/page/main.ts" },
    format: "esm",
    alias: { "tfsh-screen": "./screen", "tfsh-examples": "./examples" },
    loader: { ".svg": "dataurl", ".png": "dataurl" },
  }),
  build({
    ...common,
    entryPoints: { frame: "src/engine/frame.ts", worker: "src/engine/worker.ts", sw: "src/engine/service-worker.ts" },
    // A document with no origin cannot start a worker that is a module.
    format: "iife",
    // Pyodide reaches for these only under Node.
    external: ["node:*", "ws"],
    define: { "import.meta.url": '"pyodide:/"' },
  }),
]).catch(() => process.exit(1));

const inputs = built.flatMap((each) => Object.keys(each.metafile.inputs));
const folders = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const notices = [...folders].sort().flatMap((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return files.map((file) => `======== ${name} ${version}\n\n${readFileSync(`${folder}/${file}`, "utf8")}`);
});
writeFileSync("out/packages.txt", notices.join("\n"));
