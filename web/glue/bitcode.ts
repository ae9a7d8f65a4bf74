// Turns LLVM bitcode into text. The reader loads on first use, and runs in a worker that ends with the file.

import type { FromReader } from "./messages.ts";

const MAGIC_NUMBERS = ["42 43 c0 de", "de c0 17 b"];

export function isBitcode(bytes: Uint8Array): boolean {
  return MAGIC_NUMBERS.includes(Array.from(bytes.subarray(0, 4), (byte) => byte.toString(16)).join(" "));
}

/** Rejects with a message for the user. */
export function bitcodeToText(bitcode: Uint8Array): Promise<Uint8Array> {
  const worker = new Worker(new URL("reader.js", import.meta.url), { type: "module" });
  const text = new Promise<Uint8Array>((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<FromReader>) =>
      "text" in data ? resolve(data.text) : reject(data.refusal);
    worker.onerror = () => reject("The reader of bitcode did not load. Check your connection.");
  });
  worker.postMessage(bitcode);
  return text.finally(() => worker.terminate());
}
