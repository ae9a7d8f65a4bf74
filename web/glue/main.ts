// Starts the page.

import start from "ptxfix-app";
import { joinHost } from "./frame.ts";
import { isEmbedded } from "./site.ts";
import { runSplitters } from "./splitter.ts";
import { unpacked } from "./unpack.ts";

if (isEmbedded()) joinHost();
else runSplitters();
start({ module_or_path: unpacked("app.wasm.xz").then(WebAssembly.compile) }).catch((error: unknown) => {
  document.body.textContent = `ptxfix could not start: ${String(error)}. It needs a browser with WebAssembly SIMD.`;
});
