// The modules that wasm-bindgen generates. `cargo xtask dist` points the bundler at them.

declare module "ptxfix-app" {
  export default function start(options: { module_or_path: Promise<WebAssembly.Module> }): Promise<unknown>;
}

declare module "ptxfix-engine-bytes" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare module "ptxfix-engine" {
  export default function start(options: { module_or_path: URL }): Promise<unknown>;
  export function fix(input: Uint8Array, options: unknown): [report: object, text: Uint8Array];
  export function initSync(options: { module: WebAssembly.Module }): { memory: WebAssembly.Memory };

  export class Session {
    constructor(input: Uint8Array, options: unknown, name?: string);
    summary(): unknown;
    answer(request: unknown): unknown;
    free(): void;
  }

  export class Libdevice {
    constructor(text: Uint8Array);
    session(input: Uint8Array, options: unknown, name?: string): Session;
    free(): void;
  }
}

declare module "ptxfix-bitcode" {
  export default function start(options: { module_or_path: URL }): Promise<unknown>;
  export function toText(bitcode: Uint8Array): Uint8Array;
}

declare module "ptxfix-explain-bytes" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare module "ptxfix-explain" {
  export default function start(options: { module_or_path: URL }): Promise<unknown>;
  export function explain(log: Uint8Array): string;
  export function initSync(options: { module: WebAssembly.Module }): unknown;
}
