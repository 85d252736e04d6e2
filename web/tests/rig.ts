// The site with its engine alone, in place of the page.

import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { buildSync } from "esbuild";
import type { Engine, Runtime } from "../src/engine/engine";

declare global {
  const engines: typeof import("../src/engine/engine");
  var runtime: Runtime;
  var engine: Engine;
  var events: unknown[];
}

const PAGE = "lib/python3.14/site-packages/tfsh/web/page";

/** In place of tfsh/web/page: it runs each request's `code`, and replies with the `result` that this leaves. */
const BARE_PYTHON = `
import json

def connect(emit):
    names = {"emit": emit}

    def answer(request):
        try:
            exec(json.loads(request)["code"], names)
        except KeyboardInterrupt:
            return '"interrupted"'
        return json.dumps(names.pop("result", None))

    return answer
`;

export async function openRig(page: Page): Promise<void> {
  const entryPoints = [fileURLToPath(new URL("../src/engine/engine.ts", import.meta.url))];
  const [bundle] = buildSync({ entryPoints, bundle: true, write: false, globalName: "engines" }).outputFiles;
  await page.route("**/files/page-*.js", (route) =>
    route.fulfill({ contentType: "text/javascript", body: `${bundle?.text}globalThis.engines = engines;` }),
  );
  await page.goto("./");
}

/** Starts `engine`, with these files laid over the site's own. */
export async function startEngine(page: Page, files: Record<string, string> = {}): Promise<void> {
  const index = JSON.stringify(Object.entries(files).map(([path, text]) => [path, Buffer.byteLength(text)]));
  const pack = gzipSync(`${index}\n${Object.values(files).join("")}`).toString("base64");
  await page.evaluate(async (pack) => {
    globalThis.runtime ??= await engines.download(() => {});
    globalThis.events = [];
    const packs = [...runtime.packs, new Blob([Uint8Array.from(atob(pack), (letter) => letter.charCodeAt(0))])];
    globalThis.engine = await engines.Engine.start({ ...runtime, packs }, (event) => events.push(event));
  }, pack);
}

export function startBarePython(page: Page, files: Record<string, string> = {}): Promise<void> {
  const standIn = { [`${PAGE}/__init__.py`]: BARE_PYTHON, [`${PAGE}/__pycache__/__init__.cpython-314.pyc`]: "" };
  return startEngine(page, { ...standIn, ...files });
}

/** The reply, or else the name of the error's class. */
export function python(page: Page, code: string): Promise<unknown> {
  return page.evaluate(
    (code) =>
      engine.call({ code }).catch((fault) => {
        if (fault instanceof engines.Stopped) return "Stopped";
        if (fault instanceof engines.Crashed) return "Crashed";
        throw fault;
      }),
    code,
  );
}
