// Every program under tests/conformance prints in the browser what TensorFlow 1.13.1 printed.
// A folder's programs run one after another in one worker, as a student's do. TFSH_CASES names other cases.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { outside, PROJECT } from "./outside";
import { openRig, python, startBarePython } from "./rig";

const CASES = process.env.TFSH_CASES ?? join(PROJECT, "tests", "conformance");

/** The cases that cannot pass, each with the first line that differs. docs/web.md gives the reasons. */
const KNOWN: Record<string, unknown> = {
  "pipelines.py": [
    expect.stringContaining("(tf.float32, tf.int64)"),
    expect.stringContaining("(tf.float32, tf.int32)"),
  ],
  "rare_inputs.py": [expect.stringContaining("uint8 (3, 4, 3)"), expect.anything()],
};

const RUN = `
import base64, contextlib, io, pathlib
from tfsh import cli
for name, data in files.items():
    pathlib.Path(name).write_bytes(base64.b64decode(data))
result = {}
for name in filter(lambda name: name.endswith((".tfs", ".py")), files):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        status = cli.main([name])
    result[name] = out.getvalue() + (f"exit {status}: {err.getvalue()}" if status else "")`;

const COMPARE = `
from pathlib import Path
from test_conformance import misprint
folder, printed = given
result = {name: fault for name, text in printed.items() if (fault := misprint(Path(folder, name), text))}`;

const entriesOf = (folder: string) => readdirSync(folder, { withFileTypes: true });

for (const { name: group } of entriesOf(CASES).filter((each) => each.isDirectory())) {
  test(`conformance: ${group}`, async ({ page }) => {
    const folder = join(CASES, group);
    const names = entriesOf(folder).flatMap((each) => (each.isFile() ? [each.name] : []));
    const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "base64")]));
    await openRig(page);
    await startBarePython(page);
    const printed = (await python(page, `files = ${JSON.stringify(files)}${RUN}`)) as Record<string, string>;
    expect(Object.keys(printed)).toEqual(names.filter((name) => /\.(tfs|py)$/.test(name)));
    const known = Object.entries(KNOWN).filter(([name]) => names.includes(name));
    expect(outside(COMPARE, [folder, printed])).toEqual(Object.fromEntries(known));
  });
}
