// `npm run picture` takes the manual's screenshot anew.

import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { PROJECT } from "./outside";
import { Student } from "./student";

test.use({ viewport: { width: 1200, height: 600 } });

test("picture", async ({ page }) => {
  const student = await Student.arrives(page);
  await student.enters("lesson 1.5");
  await student.presses("Clear");
  await student.enters("fahrenheit = celsius * 1.8 + 32", "run fahrenheit", "run fahrenheit feed celsius=[0, 37, 100]");
  await page.locator("#drawing svg g", { hasText: "fahrenheit" }).click();
  await expect(page.locator("#node")).toContainText("212");
  await page.screenshot({ path: join(PROJECT, "docs", "pictures", "web.png") });
});
