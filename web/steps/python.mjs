// Runs one of the Python scripts here on Pyodide, with the current folder as its own.

import { existsSync, readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

try {
  const env = {
    PYTHONHASHSEED: "0",
    PYTHONNODEBUGRANGES: "1", // Columns matter only in a student's own program.
  };
  const pyodide = await loadPyodide({ env, stdLibURL: existsSync("standard.zip") ? "standard.zip" : undefined });
  pyodide.FS.mkdir("/job");
  pyodide.mountNodeFS("/job", process.cwd());
  pyodide.FS.chdir("/job");
  pyodide.runPython(readFileSync(process.argv[2], "utf8"));
} catch (fault) {
  // Node would print the whole of Pyodide's one line of source.
  console.error(String(fault));
  process.exit(1);
}
