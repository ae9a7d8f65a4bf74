// The engine's wasm, which comes in two parts. The first has the functions that a first result runs, and traps in any
// other. `crates/xtask/src/split.rs` makes the parts, and says how they join.

import { unpacked } from "./unpack.ts";

export type Code = { module: WebAssembly.Module; isWhole: boolean };

/** After a download has failed, the next call tries it again. */
export class EngineCode {
  #first: Promise<Code & { bytes: Uint8Array }> | undefined;
  #whole: Promise<Code> | undefined;

  /** The whole engine once that has been asked for, and until then the first part. */
  latest(): Promise<Code> {
    return this.#whole ?? this.#firstPart();
  }

  whole(): Promise<Code> {
    this.#whole ??= Promise.all([this.#firstPart(), unpacked("engine-rest.xz")])
      .then(async ([first, rest]) => {
        const joined = rest.map((byte, index) => byte | (first.bytes[index] ?? 0));
        return { module: await WebAssembly.compile(joined), isWhole: true };
      })
      .catch((error: unknown) => {
        this.#whole = undefined;
        throw error;
      });
    return this.#whole;
  }

  #firstPart(): Promise<Code & { bytes: Uint8Array }> {
    this.#first ??= unpacked("engine.wasm.xz")
      .then(async (bytes) => ({ bytes, module: await WebAssembly.compile(bytes), isWhole: false }))
      .catch((error: unknown) => {
        this.#first = undefined;
        throw error;
      });
    return this.#first;
  }
}
