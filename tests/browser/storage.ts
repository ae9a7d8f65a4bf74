// Sets up and reads the browser's storage, for the tests of the history.

import { randomBytes } from "node:crypto";
import type { Page } from "@playwright/test";

/** A module of about this many bytes, which the browser cannot compress. */
export function bulky(name: string, size: number): string {
  const comments = randomBytes(size)
    .toString("base64")
    .slice(0, size)
    .replaceAll(/(.{3})(.{97})/g, "; $2\n");
  return `@${name} = global i8 0\n${comments}\n`;
}

/** Adds entries as closed tabs leave them, the oldest first. An entry may claim a `size` that its text lacks. */
export function addVisits(page: Page, visits: { text: string; size?: number }[]): Promise<void> {
  return page.evaluate(async (visits) => {
    const request = indexedDB.open("ptxfix");
    await new Promise((resolve) => request.addEventListener("success", resolve));
    const stores = request.result.transaction(["entries", "texts"], "readwrite");
    for (const [index, { text, size = text.length }] of visits.entries()) {
      const [id, preview] = [`visit-${index}`, text.split("\n")[0]];
      stores.objectStore("entries").put({ version: 1, id, tab: id, time: index + 1, size, preview, options: {} });
      stores.objectStore("texts").put(new TextEncoder().encode(text), id);
    }
    await new Promise((resolve, reject) => Object.assign(stores, { oncomplete: resolve, onabort: reject }));
    request.result.close();
  }, visits);
}

/** The first word of each stored text that is not empty, the newest first. */
export function kept(page: Page): Promise<string[]> {
  return page.evaluate(async () => {
    const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await result(indexedDB.open("ptxfix"));
    const entries = await result(database.transaction("entries").objectStore("entries").getAll());
    database.close();
    const texts = entries.filter(({ size }) => size > 0).sort((one, other) => other.time - one.time);
    return texts.map(({ preview }) => preview.split(" ")[0]);
  });
}

/** Sets Chromium's real quota. It has to come before the page's first write, since the browser caches the room left. */
export async function limitStorage(page: Page, quotaSize: number): Promise<void> {
  const session = await page.context().newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: new URL(page.url()).origin, quotaSize });
}

/** Makes each write fail as on a full disk, from now until a reload. */
export function refuseWrites(page: Page): Promise<void> {
  return page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  });
}
