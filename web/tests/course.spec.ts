// Courses are taken on the page, and their hand-ins are graded outside the browser.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "@playwright/test";
import { host } from "./host";
import { outside } from "./outside";
import { Student } from "./student";

const SOLUTIONS = `
from tfsh.tutor.course.folder import Course
result = [[task.solution.text for task in lesson.tasks] for lesson in Course().lessons]`;

interface Grades {
  tasks: Record<string, unknown>;
  students: { student: string; tasks: Record<string, { passed: boolean; reason: string }> }[];
}

function tfsh(...words: string[]): string {
  mkdirSync(test.info().outputDir, { recursive: true });
  return execFileSync("tfsh", words, { cwd: test.info().outputDir, encoding: "utf8" });
}

/** Hands in on the page, and gives the reason for each task that `tfsh grade` then fails. */
async function failures(student: Student, course: string): Promise<Record<string, string>> {
  const { name, data } = await student.handsIn("s1234");
  writeFileSync(test.info().outputPath(name), data);
  const { tasks, students }: Grades = JSON.parse(tfsh("grade", course, name, "--json"));
  const marks = students.flatMap((each) => Object.entries(each.tasks));
  expect(marks.map(([task]) => task)).toEqual(Object.keys(tasks));
  return Object.fromEntries(marks.flatMap(([task, { passed, reason }]) => (passed ? [] : [[task, reason]])));
}

test("every solution passes, and the hand-in gets full marks from `tfsh grade`", async ({ page }) => {
  test.setTimeout(40 * 60_000);
  const student = await Student.arrives(page);
  const lessons = outside<string[][]>(SOLUTIONS);
  for (const [index, tasks] of lessons.entries()) {
    await student.enters(`lesson ${index + 1}`);
    for (const [at, solution] of tasks.entries()) {
      await expect(page.getByRole("article")).toContainText(`Task ${at + 1} of ${tasks.length}`);
      await student.enters(`${solution}\n\n`);
      await student.presses("Check");
      await student.waits();
      const mark = page.getByRole("button", { name: new RegExp(`^Task ${at + 1}:.*, passed$`) });
      await expect(mark, `${index + 1}.${at + 1}: ${await student.last.innerText()}`).toBeVisible({ timeout: 1000 });
      await student.presses(/^(Next task|Finish)$/);
      await student.waits();
    }
  }
  await expect(page.locator("#course .green")).toHaveCount(lessons.length);
  expect(await failures(student, "built-in")).toEqual({});
  await expect(student.log).not.toContainText("would fail");
});

test("a teacher's course comes with its data and with no answers, and is marked as the page says", async ({ page }) => {
  tfsh("course", "new", "mine");
  tfsh("web", "build", "site", "--course", "mine");
  const files = test.info().outputPath("site", "files");
  const pack = String(readdirSync(files).find((name) => name.startsWith("course-")));
  const handedOut = gunzipSync(readFileSync(join(files, pack))).toString();
  expect(handedOut).toContain("An inch is 25.4 mm");
  expect(handedOut).not.toMatch(/2540|mean = reduce_mean/);

  const { origin, close } = await host({ "/class/": test.info().outputPath("site") });
  const student = await Student.arrives(page, `${origin}/class/`);
  await student.presses(/^1\. First steps/);
  await student.waits();
  await student.enters("millimetres = inches * 25.4", "check");
  await student.presses("Next task");
  await student.waits();
  await student.enters("print run shape(totals)");
  await expect(student.last).toHaveText("[3]");
  await student.enters("guess = 4", "check", "lesson stop");
  const lost = await failures(student, "mine");
  expect(Object.keys(lost)).toEqual(["first-steps/predict-shape", "first-steps/repair-mean"]);
  await expect(student.log).toContainText(`predict-shape would fail: ${lost["first-steps/predict-shape"]}`);
  await close();
});
