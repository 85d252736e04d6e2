// Before the tests: builds the site, unless TFSH_SITE names one, and serves it under a sub-path.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { host } from "./host";

const UNDER = "/a/class/tfsh/";

export default async function setUp(): Promise<() => Promise<void>> {
  const scratch = mkdtempSync(join(tmpdir(), "tfsh-site-"));
  if (!process.env.TFSH_SITE) execFileSync("tfsh", ["web", "build", scratch], { stdio: "inherit" });
  process.env.TFSH_SITE = resolve(process.env.TFSH_SITE || scratch);
  const { origin, close } = await host({ [UNDER]: process.env.TFSH_SITE });
  // Each test's process reads the configuration anew, and finds this there.
  process.env.TFSH_ADDRESS = origin + UNDER;
  return async () => {
    await close();
    rmSync(scratch, { recursive: true });
  };
}
