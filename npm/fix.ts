import { fix as fixBytes } from "ptxfix-engine";
import type { Fixed, Options } from "./types.js";

export function fix(text: string | Uint8Array, options: Options = {}): Fixed {
  if (typeof text !== "string" && !ArrayBuffer.isView(text)) throw new TypeError("fix takes a string or a Uint8Array");
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  return fixBytes(typeof text === "string" ? new TextEncoder().encode(text) : text, given) as Fixed;
}
