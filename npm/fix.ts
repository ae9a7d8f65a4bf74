import { fix as fixBytes } from "ptxfix-engine";
import type { Fixed, Options } from "./types.js";

export function fix(text: string | Uint8Array, options: Options = {}): Fixed {
  if (typeof text !== "string" && !ArrayBuffer.isView(text)) throw new TypeError("fix takes a string or a Uint8Array");
  const listed = { ...options, allow: options.allow === "all" ? ["all"] : options.allow };
  const given = Object.fromEntries(Object.entries(listed).filter(([, value]) => value !== undefined));
  const [report, bytes] = fixBytes(typeof text === "string" ? new TextEncoder().encode(text) : text, given);
  const fixed = { ...report, text: new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes) };
  // Not enumerable, so that a result stays small and plain as JSON.
  return Object.defineProperty(fixed, "bytes", { value: bytes }) as Fixed;
}
