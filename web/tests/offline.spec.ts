// One visit stores the site, and a rebuilt site takes its place whole.

import { cpSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, type Page, test } from "@playwright/test";
import { host } from "./host";

/** A copy of the site as another build, marked with this name, and with another name for the pack of tfsh. */
function rebuilt(name: string, scratch: string): { folder: string; pack: string } {
  const folder = join(scratch, name);
  cpSync(String(process.env.TFSH_SITE), folder, { recursive: true });
  const index = readFileSync(join(folder, "index.html"), "utf8");
  const [old, pack] = [String(index.match(/files\/tfsh-\w+\.bin/)), `files/tfsh-${name}.bin`];
  renameSync(join(folder, old), join(folder, pack));
  const changed = index.replaceAll(old, pack).replace(/"build": "\w+"/, `"build": "build-${name}"`);
  writeFileSync(join(folder, "index.html"), changed.replace("<html", `<html data-build="${name}"`));
  return { folder, pack };
}

/** Gives the name of the build that came, once it is stored and Python has started in it. */
async function visit(page: Page, address: string): Promise<string | null> {
  await page.goto("about:blank");
  await page.goto(address);
  await expect(page.locator("body")).toHaveAttribute("data-offline", "true");
  return page.locator("html").getAttribute("data-build");
}

test("two sites on a host are stored apart, each fetched once, and a rebuild never comes by halves", async ({
  page,
}) => {
  const scratch = mkdtempSync(join(tmpdir(), "tfsh-builds-"));
  const [first, inner, second] = [rebuilt("first", scratch), rebuilt("inner", scratch), rebuilt("second", scratch)];
  const folders: Record<string, string> = { "/a/": first.folder, "/a/b/": inner.folder };
  const { origin, heard, close } = await host(folders);
  const packsFetched = () => heard.splice(0).filter((path) => path.endsWith(".bin"));

  expect(await visit(page, `${origin}/a/`)).toBe("first");
  const fetched = packsFetched();
  expect(fetched).toEqual([...new Set(fetched)]);
  expect(await visit(page, `${origin}/a/b/index.html`)).toBe("inner");

  // The new build's page arrives, but not all of its files, and then the host has nothing at all.
  renameSync(join(second.folder, second.pack), join(scratch, "held"));
  folders["/a/"] = second.folder;
  await Promise.all([page.waitForResponse(`**/${second.pack}`), page.goto(`${origin}/a/`)]);
  await expect(page.locator("html")).toHaveAttribute("data-build", "second");
  delete folders["/a/"];
  expect(await visit(page, `${origin}/a/?from=mail`)).toBe("first");

  renameSync(join(scratch, "held"), join(second.folder, second.pack));
  folders["/a/"] = second.folder;
  packsFetched();
  expect(await visit(page, `${origin}/a/`)).toBe("second");
  expect(packsFetched()).toEqual([`/a/${second.pack}`]);
  expect(await page.evaluate(async (old) => !!(await caches.match(old)), first.pack)).toBe(false);

  await close();
  rmSync(scratch, { recursive: true });
  expect(await visit(page, `${origin}/a/`)).toBe("second");
  expect(await visit(page, `${origin}/a/b/`)).toBe("inner");
});
