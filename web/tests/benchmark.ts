// `npm run benchmark`: the site's size, its start beside a bare page's, Stop, and `mlp` beside tfsh outside it.
// The two sides of each ratio take turns, and each start is a first visit in a new browser. ROUNDS sets how many.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium, expect, type LaunchOptions, type Page, test } from "@playwright/test";
import { host } from "./host";
import { outside, PROJECT } from "./outside";
import { openRig, startEngine } from "./rig";
import { Student } from "./student";

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const WEB = join(PROJECT, "web");
const WORKLOADS = join(PROJECT, "benchmarks", "workloads");

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

function compare(what: string, seconds: number[], beside: string, theirs: number[], bar: number): void {
  const ratio = median(seconds.map((each, round) => each / Number(theirs[round])));
  const times = `${median(seconds).toFixed(2)} s; ${beside}: ${median(theirs).toFixed(2)} s`;
  console.log(`${what}: ${times}; ratio ${ratio.toFixed(2)}, at most ${bar}`);
  expect.soft(ratio, what).toBeLessThanOrEqual(bar);
}

async function inNewBrowser<T>(options: LaunchOptions, use: (page: Page) => Promise<T>): Promise<T> {
  const browser = await chromium.launch(options);
  try {
    return await use(await browser.newPage());
  } finally {
    await browser.close();
  }
}

/** The seconds from the page's opening until it has an element that holds this text. */
async function secondsUntil(page: Page, selector: string, text = ""): Promise<number> {
  const isThere = ([selector, text]: string[]) =>
    document.querySelector(String(selector))?.textContent?.includes(String(text)) && performance.now() / 1000;
  return Number(await (await page.waitForFunction(isThere, [selector, text], { polling: 20, timeout: 0 })).jsonValue());
}

test.setTimeout(0);

test("size", () => {
  const site = String(process.env.TFSH_SITE);
  const files = readdirSync(site, { recursive: true }).map((name) => statSync(join(site, String(name))));
  const megabytes = files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0) / 1e6;
  console.log(`size: ${megabytes.toFixed(1)} MB, at most 20`);
  expect(megabytes).toBeLessThanOrEqual(20);
});

test("start", async ({ launchOptions, baseURL }) => {
  const scratch = mkdtempSync(join(tmpdir(), "tfsh-bare-"));
  const find = "from tfsh.web.site.toolbox import Toolbox; result = [*map(str, Toolbox(lambda line: None).wheels)]";
  const wheels = outside<string[]>(find);
  const numpy = String(wheels.find((path) => /numpy-[^/]+$/.test(path)));
  const wheel = numpy.slice(numpy.lastIndexOf("numpy-"));
  writeFileSync(join(scratch, wheel), readFileSync(numpy));
  writeFileSync(
    join(scratch, "index.html"),
    `<!doctype html><body><script type="module">
      import { loadPyodide } from "/pyodide/pyodide.mjs";
      (await loadPyodide({ packages: [location.href + "${wheel}"] })).runPython("import numpy");
      document.body.dataset.state = "ready";
    </script>`,
  );
  const { origin, close } = await host({ "/": scratch, "/pyodide/": join(WEB, "node_modules", "pyodide") });
  const [bare, prompt, answer]: [number[], number[], number[]] = [[], [], []];
  for (let round = 0; round < ROUNDS; round++) {
    await inNewBrowser(launchOptions, async (page) => {
      await page.goto(origin, { waitUntil: "commit" });
      bare.push(await secondsUntil(page, "[data-state=ready]"));
    });
    await inNewBrowser(launchOptions, async (page) => {
      await page.goto(String(baseURL));
      prompt.push(await secondsUntil(page, "[data-state=ready]"));
      await page.keyboard.insertText("run const 40 + 2");
      await page.keyboard.press("Enter");
      answer.push(await secondsUntil(page, "[role=log]", "42"));
    });
  }
  await close();
  rmSync(scratch, { recursive: true });
  compare("a usable prompt", prompt, "Pyodide and NumPy on a bare page", bare, 1.4);
  compare("the first answer", answer, "Pyodide and NumPy on a bare page", bare, 1.4);
});

test("Stop", async ({ page }) => {
  const student = await Student.arrives(page);
  const product = "m = random_normal([3000, 3000]); while true { _ = run m @ m }";
  const images = "c = nn.conv2d(ones([64, 64, 64, 32]), ones([5, 5, 32, 64]), [1, 1, 1, 1], 'SAME')";
  const seconds = [];
  for (const loop of ["while true { print 1 }", product, `${images}; while true { _ = run c }`]) {
    for (let round = 0; round < ROUNDS; round++) {
      await student.starts(loop);
      await page.waitForTimeout(1000 + 300 * round);
      const start = performance.now();
      await page.keyboard.press("Control+c");
      await secondsUntil(page, "[role=log] > :last-child", "your names, graph and variables are still here");
      seconds.push((performance.now() - start) / 1000);
      await student.waits();
    }
  }
  console.log(`Stop: ${median(seconds).toFixed(2)} s, and at worst ${Math.max(...seconds).toFixed(2)} s; at most 1`);
  expect(Math.max(...seconds)).toBeLessThanOrEqual(1);
});

test("mlp", async ({ page }) => {
  const names = ["mlp.tfs", "classifier.tfs"];
  await openRig(page);
  const files = names.map((name) => [`workloads/${name}`, readFileSync(join(WORKLOADS, name), "utf8")]);
  await startEngine(page, Object.fromEntries(files));
  const [here, native]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const printed = await page.evaluate(async () => {
      await engine.call({ do: "run", name: "/workloads/mlp.tfs" });
      return (events.splice(0) as { stream?: string; text?: string }[]).findLast((each) => each.stream === "stdout")
        ?.text;
    });
    const [loss, seconds] = String(printed).trim().split(" ").map(Number);
    const printedOutside = execFileSync("tfsh", [join(WORKLOADS, "mlp.tfs")], { encoding: "utf8" });
    const [nativeLoss, nativeSeconds] = printedOutside.split(" ").map(Number);
    expect(Number(loss) / Number(nativeLoss), "the two losses").toBeCloseTo(1, 1);
    here.push(Number(seconds));
    native.push(Number(nativeSeconds));
  }
  compare("mlp", here, "outside the browser", native, 6);
});
