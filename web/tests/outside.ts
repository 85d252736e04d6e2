// The tfsh that is installed on this machine, for the tests to compare the page with.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

export const PROJECT = join(import.meta.dirname, "..", "..");

/** Runs Python code that turns `given` into `result`. It can import the project's own tests. */
export function outside<T>(code: string, given: unknown = null): T {
  const program = `import json, sys\ngiven = json.load(sys.stdin)\n${code}\nprint(json.dumps(result))`;
  const options = { cwd: join(PROJECT, "tests"), input: JSON.stringify(given), encoding: "utf8" } as const;
  return JSON.parse(execFileSync("python", ["-c", program], options));
}
