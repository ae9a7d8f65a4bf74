// The worker that reads one file of bitcode.

import start, { toText } from "ptxfix-bitcode";
import type { FromReader } from "./messages.ts";

async function read(bitcode: Uint8Array): Promise<FromReader> {
  try {
    await start({ module_or_path: new URL("bitcode.wasm", import.meta.url) });
  } catch {
    return { refusal: "The reader of bitcode did not load. Check your connection." };
  }
  try {
    return { text: toText(bitcode) };
  } catch (error) {
    // The reader refuses a file with a plain Error. Anything else means that it has run out of memory.
    const isRefusal = error instanceof Error && error.name === "Error";
    return {
      refusal: isRefusal ? error.message : "It is too large for the page. Use the command line: `ptxfix FILE`.",
    };
  }
}

addEventListener("message", async ({ data }: MessageEvent<Uint8Array>) => postMessage(await read(data)));
