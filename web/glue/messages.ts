// What passes between the page and its worker. The Rust types in `ptxfix-view` fill in the `unknown`s.

export type Job =
  | { kind: "run"; source: Blob | string; options: unknown; name: string | undefined }
  | { kind: "ask"; request: unknown };

export type ToWorker = { kind: "start"; module: WebAssembly.Module } | (Job & { id: number });

export type FromWorker = { id: number; value?: unknown; refusal?: string; crash?: string };
