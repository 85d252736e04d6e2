// All of a student's work as one zip file: the stored files under their paths, and a label with the format.

import { unzipSync, zipSync } from "fflate";
import { isSoundPath, WORK } from "./paths";
import type { Store } from "./store";

const LABEL = "tfsh-work.json";
const FORMAT = 1;
export const MOST_BYTES = 500_000_000;
const MOST_FILES = 20_000;

/** Its message is for the student. */
export class Refusal extends Error {}

export function pack(files: Map<string, Uint8Array>): Uint8Array {
  const label = new TextEncoder().encode(JSON.stringify({ format: FORMAT }));
  return zipSync({ ...Object.fromEntries(files), [LABEL]: label });
}

export function unpack(archive: Uint8Array): Map<string, Uint8Array> {
  let [bytes, count] = [0, 0];
  let files: Map<string, Uint8Array>;
  let format: unknown;
  try {
    const filter = ({ name, size, originalSize }: { name: string; size: number; originalSize: number }) => {
      bytes += Math.max(size, originalSize);
      if (bytes > MOST_BYTES || ++count > MOST_FILES) throw new Refusal("It holds more than 500 MB or 20,000 files.");
      return isSoundPath(name);
    };
    files = new Map(Object.entries(unzipSync(archive, { filter })));
    // A folder that was unpacked and packed again has everything one level down.
    const label = [...files.keys()]
      .sort((a, b) => a.length - b.length)
      .find((path) => `/${path}`.endsWith(`/${LABEL}`));
    const top = label?.slice(0, -LABEL.length) ?? "";
    files = new Map(
      [...files].filter(([path]) => path.startsWith(top)).map(([path, data]) => [path.slice(top.length), data]),
    );
    ({ format } = JSON.parse(new TextDecoder().decode(files.get(LABEL))));
  } catch (fault) {
    throw fault instanceof Refusal
      ? fault
      : new Refusal("It is damaged, or is not a file that “Export my work” wrote.");
  }
  if (format !== FORMAT) throw new Refusal("A newer tfsh wrote it. Reload this page while you are online.");
  files.delete(LABEL);
  return files;
}

export async function exportWork(store: Store): Promise<Uint8Array> {
  const files = new Map<string, Uint8Array>();
  for (const { path } of await store.list()) {
    const stored = await store.read(path);
    if (stored) files.set(path, stored.data);
  }
  return pack(files);
}

/** Adds to what is there. Gives each file's path, which for a student's file may be new if its own was taken. */
export async function importWork(store: Store, archive: Uint8Array): Promise<{ path: string; was: string }[]> {
  const added = [];
  for (const [was, data] of unpack(archive)) {
    // Progress is many small files, each of which holds one fact, so the two sets simply join.
    const isKnown = !was.startsWith(WORK) && !was.includes("/visits/") && (await store.read(was));
    added.push({ was, path: isKnown ? was : await store.add(was, data) });
  }
  return added;
}
