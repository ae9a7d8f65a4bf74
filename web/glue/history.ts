// The recent texts, as one tab sees them. A tab writes only to entries of its own.

import { Database, type Entry, type Stored } from "./database.ts";
import { Eviction } from "./eviction.ts";
import { preview } from "./preview.ts";
import { Shown } from "./shown.ts";
import { claimTab, newId } from "./tab.ts";

type Kept = Entry & { bytes: Uint8Array };
type Row = Entry & { when: string; isOwn: boolean; isCurrent: boolean };

/** Each tab hears on these which entries the user has removed, and which have gone to make room. */
const REMOVED = "ptxfix.removed";
const EVICTED = "ptxfix.evicted";

function stamped(id: string, tab: string, bytes: Uint8Array, name: string | undefined, options: unknown): Stored {
  const entry = { version: 1, id, tab, time: Date.now(), size: bytes.length, preview: preview(bytes), name, options };
  return { entry, bytes };
}

/** A channel does not hear itself, so this one is new, and the sender's tab hears it too. */
function announce(channel: string, ids: string[]): void {
  const sender = new BroadcastChannel(channel);
  sender.postMessage(ids);
  sender.close();
}

export class History {
  readonly #tab = claimTab();
  readonly #database = new Database();
  readonly #shown = new Shown();
  /** Whether the editor has the text of the shown entry. While it has an example or a link's text, it does not. */
  #isInEditor = false;
  /** The id of the text that was last replaced in the editor. It is not evicted, however old or large. */
  #replaced: string | undefined;
  /** The newest state of the entry that saving writes to. Without one, saving starts a new entry. */
  #current: Stored | undefined;
  readonly #eviction = new Eviction(
    this.#database,
    () => [this.#shown.id, this.#replaced],
    (ids) => announce(EVICTED, ids),
  );

  /** `onRemoved` is called when the text in the editor has been removed from the history, by any tab. */
  constructor(onRemoved: (isEvicted: boolean) => void) {
    for (const channel of [REMOVED, EVICTED]) {
      new BroadcastChannel(channel).onmessage = ({ data }: MessageEvent<string[]>) => {
        if (data.some((id) => this.#isCurrent(id))) onRemoved(channel === EVICTED);
      };
    }
  }

  #isCurrent(id: string): boolean {
    return this.#isInEditor && id === this.#shown.id;
  }

  /** The id of what this tab last showed, or else of the newest text of any tab. */
  async last(): Promise<string | undefined> {
    const entries = await this.#database.newestFirst();
    const shown = entries.find(({ id }) => id === this.#shown.id);
    const own = entries.find(({ tab }) => this.#tab.ids.includes(tab));
    return (shown ?? own ?? entries.find(({ size }) => size > 0))?.id;
  }

  async read(id: string): Promise<Kept | undefined> {
    const stored = await this.#database.read(id);
    return stored && { ...stored.entry, bytes: stored.bytes };
  }

  async list(): Promise<Row[]> {
    const entries = (await this.#database.newestFirst()).filter(({ size }) => size > 0);
    return entries.map((entry) => ({
      ...entry,
      when: new Date(entry.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" }),
      isOwn: this.#tab.ids.includes(entry.tab),
      isCurrent: this.#isCurrent(entry.id),
    }));
  }

  /** Another text is in the editor. Saving goes on in the entry that it came from, if that has this page's id. */
  turnTo(kept: Kept | undefined): void {
    // An empty entry only records that the tab was cleared, so it can take the next text.
    if (this.#current?.entry.size !== 0) {
      this.#current = undefined;
      if (this.#isInEditor) this.#replaced = this.#shown.id;
    }
    this.#isInEditor = kept !== undefined;
    if (kept === undefined) return;
    const { bytes, ...entry } = kept;
    this.#shown.set(entry.id);
    if (entry.tab === this.#tab.id) this.#current = { entry, bytes };
  }

  save(bytes: Uint8Array, name: string | undefined, options: unknown): Promise<void> {
    const text = stamped(this.#current?.entry.id ?? newId(), this.#tab.id, bytes, name, options);
    // The writes to one entry share one object, so a write that is tried again never brings back an older state.
    const current = Object.assign(this.#current ?? text, text);
    [this.#current, this.#isInEditor] = [current, true];
    this.#shown.set(text.entry.id);
    return this.#eviction.write(() => ({ ...current }));
  }

  /** Adds a text that no open tab has. */
  adopt(bytes: Uint8Array, name: string | undefined, options: unknown): Promise<void> {
    const text = stamped(newId(), newId(), bytes, name, options);
    return this.#eviction.write(() => text);
  }

  async remove(ids: string[]): Promise<void> {
    await this.#database.remove(ids);
    announce(REMOVED, ids);
  }

  async clear(): Promise<void> {
    await this.remove((await this.#database.newestFirst()).map(({ id }) => id));
  }
}
