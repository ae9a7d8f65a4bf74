// Which entry of the history each tab shows. A tab comes back to that entry, so other tabs must not evict it.

import { keep, recall } from "./site.ts";

/** The key in session storage, and the start of each lock's name. */
const SHOWN = "ptxfix.shown";
const LEFT = "ptxfix.left";
const MOST_LEFT = 50;

/** Web Locks need HTTPS or loopback. */
const locks: LockManager | undefined = navigator.locks;

/** When a tab that showed an entry was last hidden or left, by the entry's id. */
export function timesLeft(): URLSearchParams {
  return new URLSearchParams(recall("local", LEFT));
}

/** The ids of the entries that open tabs show. */
export async function shownInTabs(): Promise<string[]> {
  const { held = [], pending = [] } = (await locks?.query().catch(() => undefined)) ?? {};
  const names = [...held, ...pending].map(({ name }) => name ?? "");
  return names.filter((name) => name.startsWith(`${SHOWN}.`)).map((name) => name.slice(SHOWN.length + 1));
}

/**
 * The entry that this tab comes back to. An open page holds a lock for it, which the browser releases even after a
 * crash. A tab that is on another page, or that the browser has unloaded, holds none: it has noted when it left.
 */
export class Shown {
  #id = recall("session", SHOWN);
  #release = (): void => {};

  constructor() {
    addEventListener("pageshow", ({ persisted }) => persisted && this.#hold());
    addEventListener("visibilitychange", () => document.hidden && this.#noteLeaving());
    addEventListener("pagehide", () => {
      this.#noteLeaving();
      // A browser keeps no page for Back that holds a lock.
      this.#release();
    });
    this.#hold();
  }

  get id(): string | undefined {
    return this.#id;
  }

  set(id: string): void {
    if (id === this.#id) return;
    this.#id = id;
    this.#hold();
  }

  #hold(): void {
    this.#release();
    if (this.#id === undefined) return;
    keep("session", SHOWN, this.#id);
    const released = new Promise<void>((resolve) => {
      this.#release = resolve;
    });
    locks?.request(`${SHOWN}.${this.#id}`, { mode: "shared" }, () => released).catch(() => undefined);
  }

  #noteLeaving(): void {
    if (this.#id === undefined) return;
    const others = [...timesLeft()].filter(([id]) => id !== this.#id);
    const newest = [[this.#id, String(Date.now())], ...others].slice(0, MOST_LEFT);
    keep("local", LEFT, String(new URLSearchParams(newest)));
  }
}
