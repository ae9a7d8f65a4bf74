/// <reference types="node" />
import { readFileSync } from "node:fs";
import { initSync } from "ptxfix-engine";

initSync({ module: new WebAssembly.Module(readFileSync(new URL("./ptxfix.wasm", import.meta.url))) });

export { fix } from "./fix.ts";
