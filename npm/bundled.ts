// The entry for bundlers. It holds its WebAssembly, so it needs no file beside it and no top-level await.

import { initSync } from "ptxfix-engine";
import bytes from "ptxfix-engine-bytes";

initSync({ module: new WebAssembly.Module(bytes) });

export { fix } from "./fix.ts";
