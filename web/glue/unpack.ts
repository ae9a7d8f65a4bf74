// Loads the wasm of the app and the engine. It is packed with xz, since most static hosts offer only gzip.

import { XzReadableStream } from "xz-decompress";

export async function unpacked(name: string): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  return new Uint8Array(await new Response(new XzReadableStream(response.body)).arrayBuffer());
}
