// The history's two stores in IndexedDB. `docs/formats.md` has the format.

import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB } from "idb";
import { preview } from "./preview.ts";
import { after } from "./site.ts";

export type Entry = {
  version: number;
  id: string;
  tab: string;
  time: number;
  size: number;
  preview: string;
  name: string | undefined;
  options: unknown;
};

export type Stored = { entry: Entry; bytes: Uint8Array };

interface Schema extends DBSchema {
  entries: { key: string; value: Entry };
  texts: { key: string; value: Uint8Array };
}

type Stores = IDBPTransaction<Schema, ["entries", "texts"], "readwrite">;

/** The editor waits for the history, so a database that never opens has to count as blocked. In milliseconds. */
const PATIENCE = 8000;
/** An id that no entry has. */
const TRIAL = "trial";

/** Rejects if a database takes so long to open that it counts as blocked. */
export function openedInTime<T>(opening: Promise<T>): Promise<T> {
  const silence = after(PATIENCE).then(() => Promise.reject(new Error("the database does not answer")));
  return Promise.race([opening, silence]);
}

function* removals(stores: Stores, ids: string[]): Iterable<Promise<void>> {
  for (const id of ids) {
    yield stores.objectStore("entries").delete(id);
    yield stores.objectStore("texts").delete(id);
  }
}

export class Database {
  #connection: Promise<IDBPDatabase<Schema>> | undefined;

  #connect(): Promise<IDBPDatabase<Schema>> {
    const forget = (): void => {
      this.#connection = undefined;
    };
    const opening = openDB<Schema>("ptxfix", 1, {
      upgrade(database): void {
        database.createObjectStore("entries", { keyPath: "id" });
        database.createObjectStore("texts");
      },
      // A later release is upgrading the database, or the user has cleared the site's data.
      blocking: (_old, _new, { target }) => {
        (target as IDBDatabase).close();
        forget();
      },
      terminated: forget,
    });
    return openedInTime(opening);
  }

  /** If the database does not open, or its connection has been lost, the next call opens it anew. */
  async #begin<Mode extends IDBTransactionMode>(
    mode: Mode,
  ): Promise<IDBPTransaction<Schema, ["entries", "texts"], Mode>> {
    try {
      this.#connection ??= this.#connect();
      const database = await this.#connection;
      const begin = () => database.transaction<["entries", "texts"], Mode>(["entries", "texts"], mode);
      const first = begin();
      // Once the storage has been full, Firefox gives one transaction the mode "cleanup", in which nothing is written.
      const stores = first.mode === mode ? first : begin();
      // A caller that has failed on a request does not go on to wait for the transaction.
      stores.done.catch(() => undefined);
      return stores;
    } catch (error) {
      this.#connection = undefined;
      throw error;
    }
  }

  /** Makes the requests in one transaction, and rejects with the cause if one fails. */
  async #transact(requests: (stores: Stores) => Iterable<Promise<unknown>>): Promise<void> {
    const stores = await this.#begin("readwrite");
    const outcomes: Promise<unknown>[] = [stores.done];
    try {
      for (const request of requests(stores)) outcomes.push(request);
    } catch (error) {
      stores.abort();
      await Promise.allSettled(outcomes);
      throw error;
    }
    await Promise.all(outcomes).catch((error: unknown) => Promise.reject(stores.error ?? error));
  }

  async newestFirst(): Promise<Entry[]> {
    const entries = await (await this.#begin("readonly")).objectStore("entries").getAll();
    return entries.sort((one, other) => other.time - one.time);
  }

  async read(id: string): Promise<Stored | undefined> {
    const stores = await this.#begin("readonly");
    const [entry, bytes] = await Promise.all([
      stores.objectStore("entries").get(id),
      stores.objectStore("texts").get(id),
    ]);
    return entry && bytes && { entry, bytes };
  }

  remove(ids: string[]): Promise<void> {
    return this.#transact((stores) => removals(stores, ids));
  }

  /** Writes a text, and removes the entries `inPlaceOf` only if that succeeds. */
  async write({ entry, bytes }: Stored, inPlaceOf: string[]): Promise<void> {
    const written = this.#transact(function* (stores) {
      yield* removals(stores, inPlaceOf);
      yield stores.objectStore("texts").put(bytes, entry.id);
      yield stores.objectStore("entries").put(entry);
      // Without this it waits for the page's next turn, which a page that is closing does not get. With it, Firefox
      // commits the other requests even if one has failed, so a write that removes entries goes without.
      if (inPlaceOf.length === 0) stores.commit();
    });
    if (!(await fits(written))) await this.#mend(entry.id).catch(() => undefined);
    return written;
  }

  /** Makes an entry agree with its text again, after a write that may have stored only one of the two. */
  async #mend(id: string): Promise<void> {
    const stores = await this.#begin("readwrite");
    const entries = stores.objectStore("entries");
    const [entry, bytes] = await Promise.all([entries.get(id), stores.objectStore("texts").get(id)]);
    if (!entry !== !bytes) await Promise.all(removals(stores, [id]));
    if (entry && bytes && entry.size !== bytes.length) {
      await entries.put({ ...entry, size: bytes.length, preview: preview(bytes) });
    }
    await stores.done;
  }

  /**
   * Makes the browser count the room in use now, so that it judges the next write by the right figure.
   *
   * Left to itself, Chromium counts while that write is under way. It may then count the new text twice, and it
   * keeps the figure until a transaction commits.
   */
  async recount(): Promise<void> {
    await fits(this.remove([TRIAL]));
    // Where the browser gives no estimate, the write is still tried.
    await navigator.storage?.estimate().catch(() => undefined);
  }

  /** Finds out by a write that leaves nothing behind. The quota that a browser reports is not the real one. */
  async hasRoomFor(bytes: Uint8Array): Promise<boolean> {
    await this.recount();
    const trial = this.#transact(function* (stores) {
      yield stores.objectStore("texts").put(bytes, TRIAL);
      yield stores.objectStore("texts").delete(TRIAL);
    });
    return fits(trial);
  }
}

/** Gives `false` for a write that the storage is too full for. Any other failure stays one. */
export async function fits(write: Promise<void>): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (error instanceof DOMException && error.name === "QuotaExceededError") return false;
    throw error;
  }
}
