// Asks the engine what the page asks for a first result, so that the build learns which functions that takes.
// `crates/xtask/src/split.rs` runs this on an engine whose functions each mark a byte at the start of its memory.

import { readFileSync, writeFileSync } from "node:fs";
import { initSync, Session } from "ptxfix-engine";

/** Far more than the engine has. */
const MOST_FUNCTIONS = 1 << 16;

const [wasm = "", samples = "", marks = ""] = process.argv.slice(2);
const { memory } = initSync({ module: new WebAssembly.Module(readFileSync(wasm)) });

/** The page sends every option, also where it is not set. */
const UNSET = { language: null, llvm: null, cuda: null, arch: null, libdevice: "auto", skip: [], allow: [] };
const options = { ...UNSET, minimal: false, relocatable: false, retarget: false };
const window = { first: 0, count: 100 };
const requests = [
  { Findings: { count: 1000 } },
  { Groups: { widened: [] } },
  { Explain: { log: "" } },
  { Renames: { filter: "", window } },
  { Substitutions: { filter: "", window } },
  { Rows: { view: { mode: "Unified", unfolded: [], wrap_at: null }, window } },
  { Rows: { view: { mode: "Unified", unfolded: [], wrap_at: 80 }, window } },
  { Export: { format: "Clipboard", name: "", log: "" } },
];

for (const text of JSON.parse(readFileSync(samples, "utf8")) as string[]) {
  const session = new Session(new TextEncoder().encode(text), options);
  session.summary();
  for (const request of requests) session.answer(request);
  session.free();
}
writeFileSync(marks, new Uint8Array(memory.buffer, 0, MOST_FUNCTIONS));
