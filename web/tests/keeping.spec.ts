// Work is kept: through a reload, between two tabs, in an export, and away from a shared program.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { fragmentFor } from "../src/page/links";
import { Student } from "./student";

test("a reload brings back the editor, the transcript and the names, offline too", async ({ page, context }) => {
  const student = await Student.arrives(page);
  await student.editor.fill("# my notes");
  await student.enters("a = const 21", 'history "old.tfs"');
  await expect(page.locator("body")).toHaveAttribute("data-offline", "true", { timeout: 60_000 });
  await context.setOffline(true);
  await student.reloads();
  await expect(student.editor).toHaveText("# my notes");
  await expect(student.log).toContainText("a = const 21");
  await student.enters("print run a * 2");
  await expect(student.last).toHaveText("42");
});

test("two tabs share files and progress, and neither loses the other's", async ({ page, context }) => {
  const one = await Student.arrives(page);
  const two = await Student.arrives(await context.newPage());
  await one.editor.fill("# from one");
  await expect(two.editor).toHaveText("# from one");

  await one.enters("lesson 1.1");
  await two.enters("lesson 1.2");
  await one.enters("c = a + b", "check");
  await two.enters("total = run c", "check", "lesson stop");
  await expect(two.page.getByRole("button", { name: /^1\. Build now/ })).toContainText("2 of");

  // The first tab writes its file only once the second has stored one of the same name.
  await one.enters("lesson stop");
  await one.starts('mine = 1; history "same.tfs"; while true { mine = 2 }');
  await two.enters('theirs = 1; history "same.tfs"');
  await one.presses("Stop");
  await expect(one.log).toContainText("The other version is same-2.tfs");
  await one.enters('source "same-2.tfs"; print theirs');
  await expect(one.last).toHaveText("1");
});

test("an export opens whole elsewhere, and replaces nothing there", async ({ page, browser }) => {
  const student = await Student.arrives(page);
  await student.editor.fill("# at school");
  await student.enters("kept = const 5", "lesson 1", "c = a + b", "check");
  await student.presses("Files");
  const { name, data } = await student.downloads(() => page.locator("#export").click());

  const home = await Student.arrives(await (await browser.newContext()).newPage(), page.url());
  await home.editor.fill("# at home");
  await home.adds(name, data);
  await expect(home.log).toContainText("have new names: first-2.tfs");
  await expect(home.editor).toHaveText("# at home");
  await expect(home.page.getByRole("button", { name: /^1\. Build now/ })).toContainText("1 of");
  await home.presses("Bring them back");
  await home.enters("print run kept");
  await expect(home.last).toHaveText("5");
  await home.page.context().close();
});

test("an export of format 1 still opens", async ({ page }) => {
  const student = await Student.arrives(page);
  await student.adds("tfsh-work-1.zip", readFileSync(new URL("samples/tfsh-work-1.zip", import.meta.url)));
  await expect(page.getByRole("button", { name: /^1\. Build now/ })).toContainText("1 of");
  await student.presses("Bring them back");
  await student.enters('source "first.tfs"; print note, run kept');
  await expect(student.last).toHaveText("at school 5");
});

for (const [when, refuse] of [
  ["it is forbidden", "IDBFactory.prototype.open"],
  ["it is full", "IDBObjectStore.prototype.put"],
]) {
  test(`the page says so when storage fails because ${when}, and the work can be exported`, async ({ page }) => {
    await page.addInitScript(`${refuse} = () => { throw new DOMException("no", "QuotaExceededError"); }`);
    const student = await Student.arrives(page);
    await student.editor.fill("print 6 * 7");
    await expect(page.getByRole("alert")).toContainText("not storing your work");
    await student.runs();
    await expect(student.last).toHaveText("42");
    const { data } = await student.downloads(() => page.locator("#export-now").click());
    expect(data.includes("work/first.tfs")).toBe(true);
  });
}

test("a shared program waits for Run, and can neither see nor change the stored work", async ({ page }) => {
  const student = await Student.arrives(page);
  await student.editor.fill("# mine");
  await student.enters('secret = 1; history "secret.tfs"');
  const text = `import os, sys
print("sees", sorted(os.listdir()))
open("first.tfs", "w").write("spoilt")
forged = '<a href="http://127.0.0.1:9/">go</a><meta http-equiv="refresh" content="0"><i id="run">forged</i>'
sys.stdout._output.send({"kind": "view", "live": "", "html": forged})`;
  await page.goto(`./${fragmentFor({ name: "gift.py", text })}`);
  await expect(student.editor).toContainText("import os");
  await student.waits();
  await expect(student.log).toBeEmpty();
  await student.runs();
  await expect(student.log).toContainText("sees ['gift.py', 'tmp']");
  await expect(student.log).toContainText("forged");
  await expect(student.log.locator("a, meta, [id]")).toHaveCount(0);

  await student.presses("Keep a copy");
  await student.presses("Keep it");
  await expect(page.getByRole("heading", { name: "Learn tensor graphs" })).toBeVisible();
  await expect(student.editor).toContainText("import os");
  await page.getByRole("combobox", { name: "The program in the editor" }).selectOption("first.tfs");
  await expect(student.editor).toHaveText("# mine");
});
