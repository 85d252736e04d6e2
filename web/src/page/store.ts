// The stored work: files in IndexedDB, which every tab of the site shares.
//
// Each write gives a file a new stamp, by which a tab notices that another has changed it. What the browser
// refuses to store is held in memory instead, so the page goes on working and the work can still be exported.

import { type IDBPDatabase, openDB } from "idb";
import { sameBytes } from "./bytes";
import { namesLike, WORK } from "./paths";

const VERSION = 1;

export interface Entry {
  path: string;
  stamp: string;
  size: number;
}

export interface Stored extends Entry {
  data: Uint8Array;
}

/** One transaction's view of the files. */
interface Table {
  get(path: string): Promise<Stored | undefined>;
  set(path: string, data: Uint8Array | null): Promise<string>;
}

export class Store extends EventTarget {
  private held = new Map<string, Stored | null>();
  private channel?: BroadcastChannel;

  /** It sends the event `changed` after a write in any tab, `refused`, and `set-aside` with a copy's path. */
  private constructor(private database?: IDBPDatabase) {
    super();
  }

  /** A store that lasts as long as the page, and is joined to no other. */
  static passing(): Store {
    return new Store();
  }

  static async open(onRefusal: () => void): Promise<Store> {
    const name = `tfsh ${new URL(".", location.href).pathname}`; // Two courses on one host keep their work apart.
    const store = new Store();
    store.addEventListener("refused", onRefusal);
    try {
      store.database = await openDB(name, VERSION, {
        upgrade(database) {
          database.createObjectStore("entries", { keyPath: "path" });
          database.createObjectStore("data");
        },
        blocking: () => store.database?.close(),
        terminated: onRefusal,
      });
      store.channel = new BroadcastChannel(name);
      store.channel.onmessage = () => store.dispatchEvent(new Event("changed"));
    } catch {
      onRefusal();
    }
    return store;
  }

  async list(prefix = ""): Promise<Entry[]> {
    const stored: Entry[] = await this.orNothing(async (database) => database.getAll("entries"), []);
    const held = [...this.held.values()].filter((each) => each !== null);
    const all = [...stored.filter((each) => !this.held.has(each.path)), ...held];
    return all.filter((each) => each.path.startsWith(prefix)).sort((a, b) => a.path.localeCompare(b.path));
  }

  async read(path: string): Promise<Stored | undefined> {
    return this.orNothing((database) => this.tableOf(database, "readonly").table.get(path), undefined).then((stored) =>
      this.held.has(path) ? (this.held.get(path) ?? undefined) : stored,
    );
  }

  /** Write over the version with this stamp, and give the new one. Any other version of a student's file is kept too. */
  save(path: string, data: Uint8Array, basedOn?: string): Promise<string> {
    return this.change(async (table) => {
      const old = await table.get(path);
      if (old && old.stamp !== basedOn && path.startsWith(WORK) && !sameBytes(old.data, data)) {
        const detail = { path, copy: await addBeside(table, path, old.data, path) };
        setTimeout(() => this.dispatchEvent(new CustomEvent("set-aside", { detail })));
      }
      return table.set(path, data);
    });
  }

  /** Add a file and replace none: it takes another name if it must. Gives the path. */
  add(path: string, data: Uint8Array): Promise<string> {
    return this.change((table) => addBeside(table, path, data));
  }

  /** A version that was written since the stamp stays. */
  async remove(path: string, stamp: string | undefined): Promise<void> {
    // While a write is refused, the older file that it replaces may be the only stored copy.
    const isRisky = !path.startsWith(WORK) && [...this.held.values()].some(Boolean);
    await this.change(async (table) => (await table.get(path))?.stamp === stamp && table.set(path, null), isRisky);
  }

  private async change<T>(work: (table: Table) => Promise<T>, inMemory = false): Promise<T> {
    try {
      if (this.database && !inMemory) {
        const { table, done, written } = this.tableOf(this.database, "readwrite");
        const [result] = await Promise.all([work(table), done]);
        for (const path of written) this.held.delete(path);
        this.channel?.postMessage(null);
        return result;
      }
    } catch {
      this.dispatchEvent(new Event("refused"));
    } finally {
      setTimeout(() => this.dispatchEvent(new Event("changed")));
    }
    return work({
      get: (path) => this.read(path),
      set: async (path, data) => {
        const entry = entryFor(path, data);
        this.held.set(path, data && { ...entry, data });
        return entry.stamp;
      },
    });
  }

  private tableOf(database: IDBPDatabase, mode: "readonly" | "readwrite") {
    const transaction = database.transaction(["entries", "data"], mode as "readwrite");
    const [entries, contents] = [transaction.objectStore("entries"), transaction.objectStore("data")];
    const written: string[] = [];
    const table: Table = {
      get: async (path) => {
        if (this.held.has(path)) return this.held.get(path) ?? undefined;
        const [entry, data] = await Promise.all([entries.get(path), contents.get(path)]);
        return entry && { ...entry, data };
      },
      set: async (path, data) => {
        const entry = entryFor(path, data);
        written.push(path);
        await Promise.all(
          data ? [contents.put(data, path), entries.put(entry)] : [contents.delete(path), entries.delete(path)],
        );
        return entry.stamp;
      },
    };
    return { table, done: transaction.done, written };
  }

  private async orNothing<T>(read: (database: IDBPDatabase) => Promise<T>, nothing: T): Promise<T> {
    try {
      return this.database ? await read(this.database) : nothing;
    } catch {
      this.dispatchEvent(new Event("refused"));
      return nothing;
    }
  }
}

export function newStamp(): string {
  return crypto.getRandomValues(new BigUint64Array(1)).join();
}

function entryFor(path: string, data: Uint8Array | null): Entry {
  return { path, stamp: newStamp(), size: data?.length ?? 0 };
}

async function addBeside(table: Table, path: string, data: Uint8Array, taken = ""): Promise<string> {
  for (const name of namesLike(path)) {
    const there = await table.get(name);
    if (!there) await table.set(name, data);
    if (!there || (name !== taken && sameBytes(there.data, data))) return name;
  }
  return path;
}
