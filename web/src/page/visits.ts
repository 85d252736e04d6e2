// What a tab needs to go on after a reload: its transcript, its lesson and the statements behind its names.
//
// Each tab has a record of its own, so two tabs never write over each other. A new tab starts from the latest.

import { PAGE } from "./paths";
import type { Earlier } from "./requests";
import { newStamp, type Store } from "./store";

const FOLDER = `${PAGE}visits/`;
const FORMAT = 1;
const MOST_VISITS = 12;

export interface Visit {
  program: string;
  typed: string[];
  transcript: string[];
  earlier: Earlier;
  task: string; // as `lesson` takes it, such as 2.3, or nothing
}

const isTexts = (value: unknown) => Array.isArray(value) && value.every((each) => typeof each === "string");

/** A record may come from an imported file, so its form is checked. */
export function readVisit(data: Uint8Array): (Visit & { at: number }) | null {
  try {
    const found = JSON.parse(new TextDecoder().decode(data));
    const { format, at, program, typed, transcript, earlier, task } = found;
    const isSound =
      [[program, task], typed, transcript, earlier.statements].every(isTexts) && /^(\d+\.\d+)?$/.test(task);
    return format === FORMAT && isSound && [at, earlier.seconds].every(Number.isFinite) ? found : null;
  } catch {
    return null;
  }
}

export class Visits {
  private path = `${FOLDER}${tabId()}.json`;

  constructor(private store: Store) {}

  /** This tab's own record, or else the latest. The oldest are dropped. */
  async last(): Promise<Visit | null> {
    const own = await this.store.read(this.path);
    return (own && readVisit(own.data)) ?? this.latest(await this.store.list(FOLDER), MOST_VISITS);
  }

  async latest(among: { path: string }[], keep = Infinity): Promise<Visit | null> {
    const found = [];
    for (const { path } of among.filter((each) => each.path.startsWith(FOLDER))) {
      const stored = await this.store.read(path);
      const visit = stored && readVisit(stored.data);
      if (visit) found.push({ ...stored, visit });
    }
    found.sort((a, b) => b.visit.at - a.visit.at);
    for (const { path, stamp } of found.slice(keep)) await this.store.remove(path, stamp);
    return found[0]?.visit ?? null;
  }

  async keep(visit: Visit): Promise<void> {
    const text = JSON.stringify({ format: FORMAT, at: Date.now(), ...visit });
    await this.store.save(this.path, new TextEncoder().encode(text));
  }
}

function tabId(): string {
  const id = newStamp();
  try {
    sessionStorage.tfshTab ??= id;
    return sessionStorage.tfshTab;
  } catch {
    return id;
  }
}
