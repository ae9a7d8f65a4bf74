// What passes between the page and its worker. The Rust types in `ptxfix-view` fill in the `unknown`s.

export type Job =
  | { kind: "run"; source: Uint8Array; options: unknown; name: string | undefined }
  | { kind: "try"; source: Uint8Array }
  | { kind: "ask"; request: unknown };

export type ToWorker = { kind: "start"; module: WebAssembly.Module } | (Job & { id: number });

export type FromWorker = { id: number; value?: unknown; refusal?: string; crash?: string };
