import start from "ptxfix-engine";

await start({ module_or_path: new URL("./ptxfix.wasm", import.meta.url) });

export { fix } from "./fix.ts";
