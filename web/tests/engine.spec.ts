// The engine under the page: calls, Stop, crashes, and what a program cannot reach.

import { expect, type Page, test } from "@playwright/test";
import { host } from "./host";
import { openRig, python, startBarePython } from "./rig";

const events = (page: Page) => page.evaluate(() => globalThis.events);

/** Starts this code, and presses Stop once it has emitted an event. */
async function stopped(page: Page, code: string, presses = 1): Promise<unknown> {
  await page.evaluate(() => globalThis.events.splice(0));
  const reply = python(page, code);
  await page.waitForFunction(() => globalThis.events.length);
  await page.evaluate((presses) => Array.from({ length: presses }, () => engine.stop()), presses);
  return reply;
}

test.beforeEach(({ page }) => openRig(page));

test("calls are served in order, and Stop interrupts only the one under way", async ({ page }) => {
  await startBarePython(page);
  const replies = await page.evaluate(() => {
    const codes = ["import os; result = [os.getcwd(), os.environ['HOME']]", "n = 20; emit('[1]')", "result = n + 1"];
    return Promise.all(codes.map((code) => engine.call({ code })));
  });
  expect(replies).toEqual([["/home/student/work", "/home/student"], null, 21]);
  expect(await events(page)).toEqual([[1]]);

  const busy = "import time\nend = time.monotonic() + 0.4\nwhile time.monotonic() < end: pass\nresult = n";
  const both = await page.evaluate((busy) => {
    const calls = [engine.call({ code: "while True: pass" }), engine.call({ code: busy })];
    engine.stop();
    return Promise.all(calls);
  }, busy);
  expect(both).toEqual(["interrupted", 20]);

  await page.evaluate(() => engine.stop());
  expect(await python(page, busy), "a Stop with nothing to stop").toBe(20);
  const late = await page.evaluate((busy) => {
    const calls = [engine.call({ code: "result = 1" }), engine.call({ code: busy })];
    engine.stop();
    return Promise.all(calls);
  }, busy);
  expect(late[1], "a Stop that came too late").toBe(20);
  expect(await stopped(page, "emit('0')\nwhile True: pass", 2), "a double click").toBe("interrupted");
  expect(await stopped(page, "emit('0'); time.sleep(600)")).toBe("interrupted");
  expect(await stopped(page, "while True: emit('0')"), "a flood of events").toBe("interrupted");
  expect(await python(page, "result = n")).toBe(20);
});

test("a worker that cannot be interrupted is ended, and a new one needs no download", async ({ page }) => {
  await startBarePython(page);
  const swallowing = "while True:\n  try:\n    emit('0')\n    while True: pass\n  except KeyboardInterrupt: pass";
  expect(await stopped(page, swallowing)).toBe("Stopped");
  expect(await python(page, "result = 1")).toBe("Stopped");
  await page.route("**/*", (route) => route.abort());
  await startBarePython(page);
  expect(await stopped(page, "import itertools; emit('0'); all(itertools.repeat(1))")).toBe("Stopped");
  await expect(page.locator("iframe")).toHaveCount(0);
  await expect.poll(() => page.workers().length).toBe(0);
});

for (const [cause, code] of Object.entries({
  "a fatal error": "import os; os.abort()",
  "an event that is not JSON": "emit('{')",
})) {
  test(`${cause} is a crash`, async ({ page }) => {
    await startBarePython(page);
    expect(await Promise.all([python(page, code), python(page, "result = 1")])).toEqual(["Crashed", "Crashed"]);
  });
}

test("a start that fails says so", async ({ page }) => {
  await page.route("**/files/tfsh-*", (route) => route.fulfill({ body: "<p>A host's own page</p>" }));
  await expect(startBarePython(page)).rejects.toThrow("did not arrive");
  await page.unroute("**/files/tfsh-*");
  const outcomes = await page.evaluate(async () => {
    const runtime = await engines.download(() => {});
    const broken = [{ wasm: runtime.standard }, { worker: new Blob() }, { packs: [new Blob(["?"])] }];
    const starts = await Promise.allSettled(
      broken.map((part) => engines.Engine.start({ ...runtime, ...part }, () => {})),
    );
    return starts.map((each) => each.status === "rejected" && each.reason instanceof engines.Crashed);
  });
  expect(outcomes).toEqual([true, true, true]);
});

/** A worker's script that tries each way out, and posts the names of the stores that it could open. */
const prying = (origin: string) => `
  const at = (name) => "${origin}/" + name;
  const ended = (target) => new Promise((end) => { target.onerror = target.onclose = target.onmessage = end; });
  const ways = [
    () => fetch(at("fetch"), { mode: "no-cors" }),
    () => { const request = new XMLHttpRequest(); request.open("GET", at("xhr"), false); request.send(); },
    () => ended(new WebSocket(at("socket").replace("http", "ws"))),
    () => { const source = new EventSource(at("events")); return ended(source).then(() => source.close()); },
    () => import(at("import")),
    () => importScripts(at("script")),
    () => new FontFace("f", "url(" + at("font") + ")").load(),
  ];
  const stores = {
    indexedDB: () => indexedDB.databases(),
    caches: () => caches.keys(),
    files: () => navigator.storage.getDirectory(),
    locks: () => navigator.locks.query(),
  };
  (async () => {
    await Promise.allSettled(ways.map(async (way) => way()));
    const tried = await Promise.allSettled(Object.values(stores).map(async (open) => open()));
    postMessage(JSON.stringify(Object.keys(stores).filter((_, at) => tried[at].status === "fulfilled")));
  })();`;

const PRYING_PYTHON = `
import js

async def pry():
    def send():
        request = js.XMLHttpRequest.new()
        request.open("GET", origin + "/xhr", False)
        request.send()

    opened = []
    for name, way in {
        "fetch": lambda: js.fetch(origin + "/fetch", mode="no-cors"),
        "xhr": send,
        "script": lambda: js.importScripts(origin + "/script"),
        "indexedDB": lambda: js.indexedDB.databases(),
        "caches": lambda: js.caches.keys(),
        "service worker": lambda: js.navigator.serviceWorker.getRegistrations(),
    }.items():
        try:
            if promise := way():
                await promise
            opened.append(name)
        except (js_error, AttributeError):
            pass
    emit(json.dumps([js.origin, opened]))

import asyncio, json
from pyodide.ffi import JsException as js_error, create_proxy, to_js

js.WebSocket.new(origin.replace("http", "ws"))
task = asyncio.ensure_future(pry())
inner = js.Worker.new(js.URL.createObjectURL(js.Blob.new(to_js([script]), type="text/javascript")))
inner.onmessage = create_proxy(lambda message: emit(message.data))
`;

test("a program reaches no host and no store, even from a worker of its own", async ({ page, context }) => {
  const folders = { "/": String(process.env.TFSH_SITE) };
  const [own, other] = await Promise.all([host(folders), host(folders)]);
  await page.goto(own.origin);
  await startBarePython(page);
  own.heard.length = 0;
  for (const { origin, heard } of [own, other]) {
    await page.evaluate(() => globalThis.events.splice(0));
    const given = JSON.stringify([origin, prying(origin)]);
    expect(await python(page, `origin, script = ${given}\n${PRYING_PYTHON}`)).toBe(null);
    await expect.poll(() => events(page)).toHaveLength(2);
    expect(await events(page)).toEqual(expect.arrayContaining([["null", []], []]));
    expect(heard).toEqual([]);
  }

  await page.evaluate(async (origin) => {
    const image = Object.assign(new Image(), { src: `${origin}/image` });
    await Promise.allSettled([fetch(`${origin}/fetch`, { mode: "no-cors" }), image.decode()]);
  }, other.origin);
  expect(other.heard, "nor does the page").toEqual([]);

  // The same script does get through from an ordinary page.
  const unguarded = await context.newPage();
  await unguarded.goto(`${other.origin}/licences.txt`);
  const opened = await unguarded.evaluate((script) => {
    const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
    return new Promise<string>((resolve) => worker.addEventListener("message", ({ data }) => resolve(data)));
  }, prying(other.origin));
  expect(JSON.parse(opened)).toEqual(["indexedDB", "caches", "files", "locks"]);
  const ways = ["/fetch", "/xhr", "/socket", "/events", "/import", "/script", "/font"];
  expect(other.heard).toEqual(expect.arrayContaining(ways));
  await Promise.all([own.close(), other.close()]);
});
