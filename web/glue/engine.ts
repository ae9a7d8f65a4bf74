// The page's end of the worker. A newer run supersedes an older one, and a crash costs one restart.

import type { FromWorker, Job, ToWorker } from "./messages.ts";
import { compilePacked } from "./unpack.ts";

/** Why there is no outcome. Unless the core refused the input, another try may work. */
type Failure = { message: string; isRefusal: boolean };

type Waiter = { resolve: (value: unknown) => void; reject: (failure: Failure) => void };

function notLoaded(reason: string): Failure {
  return { message: `The engine did not load (${reason}). Check your connection.`, isRefusal: false };
}

function crashed(reason: string): Failure {
  const message = `The engine crashed on this input (${reason}). Your text is safe. It restarts with your next change.`;
  return { message, isRefusal: false };
}

export class Engine {
  readonly #waiters = new Map<number, Waiter>();
  readonly #onFailure: (failure: Failure) => void;
  #module: Promise<WebAssembly.Module> | undefined;
  #worker: Worker | undefined;
  /** The text of libdevice, which each new worker gets. */
  #libdevice: Uint8Array | undefined;
  #lastId = 0;
  #runCount = 0;
  /** When the run in progress started. */
  #busySince: number | undefined;

  constructor(onFailure: (failure: Failure) => void) {
    this.#onFailure = onFailure;
    this.#compile().catch(() => undefined);
  }

  /** Resolves with the summary, or with nothing if superseded. Rejects with a `Failure`. */
  async run(source: Uint8Array, options: unknown, name: string | undefined): Promise<unknown> {
    const number = ++this.#runCount;
    const module = await this.#compile();
    // Of the runs that waited for the engine to load, only the last is wanted.
    if (number !== this.#runCount) return undefined;
    // Waiting for a run that is nearly done is cheaper than a new worker.
    if (this.#busySince !== undefined && performance.now() - this.#busySince > 100) this.#stop();
    this.#worker ??= this.#start(module);
    const started = performance.now();
    this.#busySince = started;
    try {
      return await this.#send({ kind: "run", source, options, name });
    } finally {
      if (this.#busySince === started) this.#busySince = undefined;
    }
  }

  /** Rejects as `run` would, and leaves the outcome as it is. */
  async tryOut(source: Uint8Array): Promise<void> {
    const module = await this.#compile();
    this.#worker ??= this.#start(module);
    await this.#send({ kind: "try", source });
  }

  /** Has later runs link with libdevice, or no longer. Rejects with a `Failure` for a text that is not libdevice. */
  async linkWith(libdevice: Uint8Array | undefined): Promise<void> {
    const module = await this.#compile();
    // A run may stop the worker before it has answered. The next one is then asked.
    do this.#worker ??= this.#start(module);
    while (!(await this.#send({ kind: "link", libdevice })));
    this.#libdevice = libdevice;
  }

  /** Resolves with the reply, or with nothing if the worker holds no outcome. */
  ask(request: unknown): Promise<unknown> {
    return this.#worker ? this.#send({ kind: "ask", request }) : Promise.resolve(undefined);
  }

  #compile(): Promise<WebAssembly.Module> {
    this.#module ??= compilePacked("engine.wasm.xz").catch((error: Error) => {
      this.#module = undefined;
      throw notLoaded(error.message);
    });
    return this.#module;
  }

  #start(module: WebAssembly.Module): Worker {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    // The worker catches whatever a job throws, so this is about its script or its start.
    worker.onerror = (event) => this.#stop(notLoaded(event.message || "its script did not come"));
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (data.crash !== undefined) return this.#stop(crashed(data.crash));
      const waiter = this.#waiters.get(data.id);
      this.#waiters.delete(data.id);
      if (data.refusal === undefined) waiter?.resolve(data.value);
      else waiter?.reject({ message: data.refusal, isRefusal: true });
    };
    worker.postMessage({ kind: "start", module } satisfies ToWorker);
    // No job has the id 0, so nothing waits for the answer.
    if (this.#libdevice) worker.postMessage({ kind: "link", libdevice: this.#libdevice, id: 0 } satisfies ToWorker);
    return worker;
  }

  /** The next run starts a new worker. Nothing is run again by itself, so a crash cannot loop. */
  #stop(failure?: Failure): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    if (failure) this.#onFailure(failure);
    for (const waiter of this.#waiters.values()) {
      if (failure) waiter.reject(failure);
      else waiter.resolve(undefined);
    }
    this.#waiters.clear();
  }

  #send(job: Job): Promise<unknown> {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#waiters.set(id, { resolve, reject });
      this.#worker?.postMessage({ ...job, id } satisfies ToWorker);
    });
  }
}
