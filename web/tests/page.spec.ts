// The page as a student uses it: the prompt, the editor, the graph and a lesson.

import { expect, test } from "@playwright/test";
import { Student } from "./student";

test("the first screen explains itself, and takes a line, before Python has loaded", async ({ page }) => {
  let arrive = () => {};
  const held = new Promise<void>((resolve) => {
    arrive = resolve;
  });
  await page.route("**/files/pyodide-*", (route) => held.then(() => route.continue()));
  await page.goto("./");
  const student = new Student(page);
  await expect(page.getByRole("heading", { name: "Learn tensor graphs" })).toBeVisible();
  await student.presses(/^Fit a line\s*line_fit.tfs/);
  await expect(student.editor).toContainText("Fit a straight line");
  await student.prompt.focus();
  await page.keyboard.type("for i in range(2):\n  print i * 21\n\n");
  await expect(page.getByRole("status")).toContainText("Loading Python");
  arrive();
  await expect(student.last).toHaveText("0\n21\n", { timeout: 90_000 });
  await student.runs();
  await expect(student.log).toContainText("y = 3.0");
});

test("an example hands the keys to Run, unless the student has gone on to the prompt", async ({ page }) => {
  const student = await Student.arrives(page);
  await page.getByRole("button", { name: /^Fit a line\s*line_fit.tfs/ }).evaluate((choice: HTMLElement) => {
    choice.focus();
    choice.click();
    document.getElementById("to-prompt")?.click();
  });
  await expect(student.editor).toContainText("Fit a straight line");
  await page.keyboard.type("20 + 22\n", { delay: 50 });
  await expect(student.last).toHaveText("42", { timeout: 15_000 });
  await page.locator("#show-examples").click();
  await student.presses(/^Find clusters/);
  await expect(page.locator("#run")).toBeFocused();
});

test("the graph follows each line, and a node gives its line and value", async ({ page }) => {
  const student = await Student.arrives(page);
  const graph = page.getByRole("region", { name: "Graph" });
  await student.enters("x = placeholder f32[?]");
  await expect(graph.locator("svg g")).toHaveCount(1);
  await student.enters("z = x * x", "run z feed x=[3, 4]");
  await graph.locator("svg g", { hasText: "Mul" }).click();
  const node = page.getByRole("region", { name: "The chosen node" });
  await expect(node).toContainText("Line 2:z = x * x");
  await expect(node).toContainText("[ 9. 16.]");
  await student.enters("run z feed x=[5]");
  await expect(node).toContainText("[25.]");

  await student.enters("step z feed x=[2]");
  await expect(student.last.getByRole("slider")).toBeVisible();
  await student.enters("plot [1, 4, 9]");
  await expect(student.last.getByRole("img")).toHaveJSProperty("complete", true);
  await student.enters('print "<b>bold</b>"');
  await expect(student.last).toHaveText("<b>bold</b>");
});

test("by keyboard alone: completion, earlier lines, and a fix in place", async ({ page }) => {
  const student = await Student.arrives(page);
  const { keyboard } = page;
  await keyboard.type("value = placehol");
  await expect(page.getByRole("listbox").getByRole("option").first()).toContainText("placeholder");
  await page.waitForTimeout(150); // CodeMirror lets a list be seen before it takes keys.
  await keyboard.press("Tab");
  await keyboard.type(" f32[]\n");
  await expect(student.log.locator(".input .magenta")).toHaveText("placeholder");
  await keyboard.press("ArrowUp");
  await expect(student.prompt).toHaveText("value = placeholder f32[]");

  await student.enters("run valeu feed value=1");
  await student.presses(/fix/i);
  await expect(student.prompt).toHaveText("run value feed value=1");

  await student.editor.fill("total = const 2\nrun totl\n");
  await keyboard.press("Control+Enter");
  await expect(page.locator("#editor .cm-lintRange-error")).toHaveText("totl");
  await keyboard.press("Control+Shift+M");
  await keyboard.press("f");
  await expect(student.editor).toContainText("run total");

  await student.editor.fill("a = (1 +");
  await expect(page.locator("#editor .cm-lint-marker-error")).toBeVisible();

  const unnamed = await page.locator("body").ariaSnapshot();
  expect(unnamed).not.toMatch(/- (button|textbox|combobox|slider)(:|$)/m);
});

test("Python runs, reads a dropped table, and what it writes can be downloaded", async ({ page }) => {
  const student = await Student.arrives(page);
  const dataTransfer = await page.evaluateHandle(() => {
    const dropped = new DataTransfer();
    dropped.items.add(new File(["a,b\n1,2\n3,4\n"], "table.csv"));
    return dropped;
  });
  await student.editor.dispatchEvent("drop", { dataTransfer });
  await student.presses('data = load("table.csv")');
  await student.enters(`${await student.prompt.innerText()}; print data.sum()`);
  await expect(student.last).toHaveText(/^10/);

  const program = `import numpy as np, tensorflow as tf
total = tf.reduce_sum(np.loadtxt("table.csv", delimiter=",", skiprows=1))
open("/tmp/out.txt", "w").write(str(tf.Session().run(total)))`;
  await student.adds("sum.py", program);
  await student.runs();
  const { data } = await student.downloads(() => student.presses("Download tmp/out.txt"));
  expect(data.toString()).toBe("10.0");

  await student.adds("chart.py", "import matplotlib.pyplot as plt");
  await student.runs();
  await expect(student.last).toContainText("plot");
  await expect(student.last).not.toContainText("pip install");

  await student.adds("notepad.tfs", Buffer.from('\ufeffprint "é"\r\n', "utf16le"));
  await expect(student.editor).toHaveText('print "é"');
});

test("Stop, a full stack and a full memory each end a run, and keep the workspace", async ({ page }) => {
  const student = await Student.arrives(page);
  await student.enters("w = var 0.0", "init");
  for (const loop of ["while true { run w.assign(5) }", 'while true { print "flood" }']) {
    await student.starts(loop);
    await student.presses("Stop");
    await student.waits();
    await expect(student.last).toContainText("interrupted; your names, graph and variables are still here");
  }
  await student.adds("deeper.py", "def deeper(n):\n    return deeper(n + 1)\ndeeper(0)");
  for (const endless of [
    "def deeper(n) { return deeper(n + 1) }; deeper(0)",
    "def deeper(n) { return sorted([n], key=deeper) }; deeper(0)",
    'source "deeper.py"',
  ]) {
    await student.enters(endless);
    await expect(student.last).toContainText("error[too-deep]");
  }
  await student.enters("kept = []; while true { kept.append(np.ones(5000000)) }");
  await expect(student.last).toContainText("error[too-large]");
  await student.enters("kept = none; print run w");
  await expect(student.last).toHaveText("5.0");
});

test("the names and the graph come back after a crash", async ({ page }) => {
  const student = await Student.arrives(page);
  await student.enters("w = var 0.0");
  await student.adds("crash.py", "import os\nos.abort()");
  await student.enters('source "crash.py"');
  await expect(student.log).toContainText("Your names and graph are back", { timeout: 90_000 });
  await student.enters("print w.name");
  await expect(student.last).toHaveText("Variable:0");
});

test("a lesson has hints and checks, comes back after a reload, and is handed in", async ({ page }) => {
  const student = await Student.arrives(page);
  await student.presses("Start lesson 1");
  await expect(page.getByRole("article")).toContainText("Your first node");
  await student.presses("Hint");
  await expect(student.last).toContainText("Hint 1 of 2");
  await student.enters("c = const 7.0", "check");
  await expect(student.last).toContainText("You did the sum yourself");
  await student.enters("c = a + b");
  await student.reloads();
  await student.presses("Check");
  await expect(page.getByRole("button", { name: "Task 1: Your first node, passed" })).toBeVisible();
  await student.presses("Next task");
  await expect(page.getByRole("article")).toContainText("Task 2 of");
  await student.presses("All lessons");
  await expect(page.getByRole("button", { name: /^1\. Build now/ })).toContainText("1 of");

  const { name, data } = await student.handsIn('s1 "quoted"');
  expect(name).toBe("handin-s1-quoted.tfs");
  expect(data.toString()).toContain("c = a + b");
});
