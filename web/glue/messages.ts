// What passes between the page and its workers. The Rust types in `ptxfix-view` fill in the `unknown`s.

export type Job =
  | { kind: "run"; source: Uint8Array; options: unknown; name: string | undefined }
  | { kind: "try"; source: Uint8Array }
  | { kind: "link"; libdevice: Uint8Array | undefined }
  | { kind: "ask"; request: unknown };

export type ToWorker = { kind: "start"; module: WebAssembly.Module } | (Job & { id: number });

export type FromWorker = { id: number; value?: unknown; refusal?: string; crash?: string };

export type FromReader = { text: Uint8Array } | { refusal: string };
