// The recent texts, in IndexedDB. A tab writes only to entries of its own. `docs/formats.md` has the format.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { after, keep, recall } from "./site.ts";
import { claimTab, newId } from "./tab.ts";

type Entry = {
  version: number;
  id: string;
  tab: string;
  time: number;
  size: number;
  preview: string;
  name: string | undefined;
  options: unknown;
};

interface Schema extends DBSchema {
  entries: { key: string; value: Entry };
  texts: { key: string; value: Uint8Array };
}

type Kept = Entry & { bytes: Uint8Array; isOwn: boolean };
type Row = Entry & { when: string; isOwn: boolean; isCurrent: boolean };

const CHANNEL = "ptxfix.removed";
const SHOWN = "ptxfix.shown";
/** The editor waits for the history, so a database that never opens has to count as blocked. In milliseconds. */
const PATIENCE = 8000;
const MOST_ENTRIES = 50;
const MOST_BYTES = 300 << 20;

/** The first line that tells one module from another. */
function preview(bytes: Uint8Array): string {
  const lines = new TextDecoder().decode(bytes.subarray(0, 4000)).split(/[\r\n]/);
  const isGeneric = /^\s*($|;|\/\/|target |\.version|\.target|\.address_size)/;
  return (lines.find((line) => !isGeneric.test(line)) ?? lines.join(" ")).trim().slice(0, 120);
}

/** The entries that are past the limits. What each tab last showed is the last to go. */
function surplus(newestFirst: Entry[]): Entry[] {
  const isLast = (entry: Entry): boolean => newestFirst.find(({ tab }) => tab === entry.tab) === entry;
  const byWorth = [...newestFirst.filter(isLast), ...newestFirst.filter((entry) => !isLast(entry))];
  let bytes = 0;
  return byWorth.filter(({ size }, index) => {
    bytes += size;
    return index >= MOST_ENTRIES || bytes > MOST_BYTES;
  });
}

export class History {
  readonly #tab = claimTab();
  #database: Promise<IDBPDatabase<Schema>> | undefined;
  /** The entry that saving writes to. Without one, it starts a new entry. */
  #current: { id: string; size: number } | undefined;

  /** The entry whose text is in the editor, whoever wrote it. */
  #shown: string | undefined;
  /** Each tab hears here which entries are removed. A channel does not hear itself, so there are two. */
  readonly #removals = new BroadcastChannel(CHANNEL);

  /** `onRemoved` is called when the text in the editor has been removed from the history, by any tab. */
  constructor(onRemoved: () => void) {
    new BroadcastChannel(CHANNEL).onmessage = ({ data }: MessageEvent<string[]>) => {
      if (this.#shown !== undefined && data.includes(this.#shown)) onRemoved();
    };
  }

  #show(id: string | undefined): void {
    this.#shown = id;
    if (id !== undefined) keep("session", SHOWN, id);
  }

  async #open(): Promise<IDBPDatabase<Schema>> {
    const forget = (): void => {
      this.#database = undefined;
    };
    this.#database ??= openDB<Schema>("ptxfix", 1, {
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
    const silence = after(PATIENCE).then(() => Promise.reject(new Error("the database does not answer")));
    return Promise.race([this.#database, silence]);
  }

  async #newestFirst(): Promise<Entry[]> {
    const entries = await (await this.#open()).getAll("entries");
    return entries.sort((one, other) => other.time - one.time);
  }

  /** The id of what this tab last showed, or else of the newest text of any tab. */
  async last(): Promise<string | undefined> {
    const entries = await this.#newestFirst();
    const shown = entries.find(({ id }) => id === recall("session", SHOWN));
    return (shown ?? entries.find(({ tab }) => tab === this.#tab) ?? entries.find(({ size }) => size > 0))?.id;
  }

  async read(id: string): Promise<Kept | undefined> {
    const stores = (await this.#open()).transaction(["entries", "texts"]);
    const [entry, bytes] = await Promise.all([
      stores.objectStore("entries").get(id),
      stores.objectStore("texts").get(id),
    ]);
    return entry && bytes && { ...entry, bytes, isOwn: entry.tab === this.#tab };
  }

  async list(): Promise<Row[]> {
    const entries = (await this.#newestFirst()).filter(({ size }) => size > 0);
    return entries.map((entry) => ({
      ...entry,
      when: new Date(entry.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
      isOwn: entry.tab === this.#tab,
      isCurrent: entry.id === this.#shown,
    }));
  }

  /** Another text is in the editor. Saving goes on in the entry that it came from, if that is this tab's. */
  turnTo(kept: Kept | undefined): void {
    this.#show(kept?.id);
    // An empty entry only records that the tab was cleared, so it can take the next text.
    if (kept?.isOwn) this.#current = { id: kept.id, size: kept.size };
    else if (this.#current?.size !== 0) this.#current = undefined;
  }

  async save(bytes: Uint8Array, name: string | undefined, options: unknown): Promise<void> {
    const known = this.#current?.id;
    this.#current = { id: known ?? newId(), size: bytes.length };
    this.#show(this.#current.id);
    await this.#write(this.#current.id, this.#tab, bytes, name, options);
    if (known === undefined) await this.remove(surplus(await this.#newestFirst()).map(({ id }) => id));
  }

  /** Adds a text that no open tab has. */
  adopt(bytes: Uint8Array, name: string | undefined, options: unknown): Promise<void> {
    return this.#write(newId(), newId(), bytes, name, options);
  }

  async #write(id: string, tab: string, bytes: Uint8Array, name: string | undefined, options: unknown): Promise<void> {
    const entry = { version: 1, id, tab, time: Date.now(), size: bytes.length, preview: preview(bytes), name, options };
    const stores = (await this.#open()).transaction(["entries", "texts"], "readwrite");
    const requests = [stores.objectStore("texts").put(bytes, id), stores.objectStore("entries").put(entry)];
    // Or it would wait for the page's next turn, which a page that is closing does not get.
    stores.commit();
    await Promise.all([...requests, stores.done]);
  }

  async remove(ids: string[]): Promise<void> {
    const stores = (await this.#open()).transaction(["entries", "texts"], "readwrite");
    const requests = ids.flatMap((id) => [
      stores.objectStore("entries").delete(id),
      stores.objectStore("texts").delete(id),
    ]);
    await Promise.all([...requests, stores.done]);
    this.#removals.postMessage(ids);
  }

  async clear(): Promise<void> {
    await this.remove((await this.#newestFirst()).map(({ id }) => id));
  }
}
