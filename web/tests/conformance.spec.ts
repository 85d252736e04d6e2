// Every program under tests/conformance prints in the browser what TensorFlow 1.13.1 printed.
// A folder's programs run one after another in one worker, as a student's do. TFSH_CASES names other cases.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import type { Output, Result } from "../src/page/requests";
import { outside, PROJECT } from "./outside";
import { openRig, startEngine } from "./rig";

const CASES = process.env.TFSH_CASES ?? join(PROJECT, "tests", "conformance");

const COMPARE = `
from pathlib import Path
from test_conformance import misprint
result = {case: fault for case, printed in given.items() if (fault := misprint(Path(case), printed))}`;

const filesOf = (folder: string) => readdirSync(folder, { withFileTypes: true });

for (const { name: group } of filesOf(CASES).filter((each) => each.isDirectory())) {
  test(`conformance: ${group}`, async ({ page }) => {
    const folder = join(CASES, group);
    const names = filesOf(folder).flatMap((each) => (each.isFile() ? [each.name] : []));
    const files = Object.fromEntries(names.map((name) => [`work/${name}`, readFileSync(join(folder, name), "base64")]));
    await openRig(page);
    await startEngine(page);
    await page.evaluate((files) => engine.call({ do: "put", files }), files);
    const printed: Record<string, string> = {};
    for (const name of names.filter((each) => /\.(tfs|py)$/.test(each))) {
      const { outcome } = (await page.evaluate((name) => engine.call({ do: "run", name }), name)) as Result;
      const outputs = (await page.evaluate(() => events.splice(0))) as Output[];
      const problems = outputs.flatMap((each) => (each.kind === "diagnostic" ? [each.problem.message] : []));
      expect.soft(outcome, `${name}: ${problems.at(-1)}`).toBe("done");
      const texts = outputs.map((each) => (each.kind === "text" && each.stream === "stdout" ? each.text : ""));
      printed[join(folder, name)] = texts.join("");
    }
    expect(printed).not.toEqual({});
    expect(outside(COMPARE, printed)).toEqual({});
  });
}
