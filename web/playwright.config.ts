// The tests drive the machine's own Chromium: the one that TFSH_CHROMIUM names, or else the first on PATH.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const folders = (process.env.PATH ?? "").split(delimiter);
const places = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((at) => join(at, name)));
const executablePath = process.env.TFSH_CHROMIUM ?? places.find(existsSync);
if (!executablePath) throw new Error("The tests need Chromium: install it, or give its path as TFSH_CHROMIUM.");

export default defineConfig({
  testDir: "tests",
  projects: [
    { name: "tests", testMatch: "*.spec.ts" },
    { name: "benchmark", testMatch: "benchmark.ts" },
    { name: "picture", testMatch: "picture.ts" },
  ],
  globalSetup: "./tests/setup.ts",
  forbidOnly: !!process.env.CI,
  reporter: "list",
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 60_000 },
  use: { baseURL: process.env.TFSH_ADDRESS, launchOptions: { executablePath } },
});
