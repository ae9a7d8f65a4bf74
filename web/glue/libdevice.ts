// The user's libdevice, which stays in a database of its own. `docs/formats.md` has the format.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { bitcodeToText, isBitcode } from "./bitcode.ts";
import { openedInTime } from "./database.ts";
import type { Engine } from "./engine.ts";
import { bytesOf } from "./site.ts";

interface Schema extends DBSchema {
  files: { key: "libdevice"; value: { version: number; bytes: Uint8Array } };
}

/** The connection is closed again, so that it never holds up another tab. */
async function withDatabase<T>(use: (database: IDBPDatabase<Schema>) => Promise<T>): Promise<T> {
  const opening = openDB<Schema>("ptxfix-libdevice", 1, { upgrade: (database) => database.createObjectStore("files") });
  const database = await openedInTime(opening);
  return use(database).finally(() => database.close());
}

async function giveTo(engine: Engine, bytes: Uint8Array): Promise<void> {
  const text = isBitcode(bytes) ? await bitcodeToText(bytes) : bytes;
  await engine.linkWith(text).catch(({ message }: { message: string }) => Promise.reject(message));
}

/** Has the engine link with the kept file. Tells whether there is one, and rejects with a message if it is of no use. */
export async function restoreLibdevice(engine: Engine): Promise<boolean> {
  const kept = await withDatabase((database) => database.get("files", "libdevice")).catch(() => undefined);
  if (kept) await giveTo(engine, kept.bytes);
  return kept !== undefined;
}

/** Has the engine link with a file. Tells whether the browser keeps it, and rejects with a message if it is no libdevice. */
export async function adoptLibdevice(engine: Engine, file: File): Promise<boolean> {
  const bytes = await bytesOf(file).catch(() => Promise.reject("The browser could not read it."));
  await giveTo(engine, bytes);
  const written = withDatabase((database) => database.put("files", { version: 1, bytes }, "libdevice"));
  return written.then(
    () => true,
    () => false,
  );
}

/** Tells whether the file is gone from the browser too. */
export async function removeLibdevice(engine: Engine): Promise<boolean> {
  await engine.linkWith(undefined).catch(() => undefined);
  return withDatabase((database) => database.delete("files", "libdevice")).then(
    () => true,
    () => false,
  );
}

/** Opens the browser's file chooser. The page's own file input is for the text to repair. */
export function chooseFile(onChosen: (file: File) => void): void {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: ".bc" });
  input.onchange = () => input.files?.[0] && onChosen(input.files[0]);
  input.click();
}
