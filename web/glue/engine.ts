// The page's end of the worker. A newer run supersedes an older one, and a crash costs one restart.

import type { FromWorker, Job, ToWorker } from "./messages.ts";

type Waiter = { resolve: (value: unknown) => void; reject: (reason: string) => void };

export class Engine {
  readonly #waiters = new Map<number, Waiter>();
  readonly #onCrash: (message: string) => void;
  #module: Promise<WebAssembly.Module> | undefined;
  #worker: Worker | undefined;
  #lastId = 0;
  /** When the run in progress started. */
  #busySince: number | undefined;

  constructor(onCrash: (message: string) => void) {
    this.#onCrash = onCrash;
    this.#compile().catch(() => undefined);
  }

  /** Resolves with the summary, or with nothing if superseded. Rejects with a message. */
  async run(source: Blob | string, options: unknown, name: string | undefined): Promise<unknown> {
    const module = await this.#compile();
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

  /** Resolves with the reply, or with nothing if the worker holds no outcome. */
  ask(request: unknown): Promise<unknown> {
    return this.#worker ? this.#send({ kind: "ask", request }) : Promise.resolve(undefined);
  }

  #compile(): Promise<WebAssembly.Module> {
    this.#module ??= fetch(new URL("engine.wasm", import.meta.url))
      .then((response) => response.arrayBuffer())
      .then(WebAssembly.compile)
      .catch((error: unknown) => {
        this.#module = undefined;
        throw `The engine did not load (${String(error)}). Check your connection.`;
      });
    return this.#module;
  }

  #start(module: WebAssembly.Module): Worker {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onerror = (event) => this.#stop(event.message ?? "it did not start");
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (data.crash !== undefined) return this.#stop(data.crash);
      const waiter = this.#waiters.get(data.id);
      this.#waiters.delete(data.id);
      if (data.refusal === undefined) waiter?.resolve(data.value);
      else waiter?.reject(data.refusal);
    };
    worker.postMessage({ kind: "start", module } satisfies ToWorker);
    return worker;
  }

  /** The next run starts a new worker. Nothing is run again by itself, so a crash cannot loop. */
  #stop(crash?: string): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    if (crash === undefined) {
      for (const waiter of this.#waiters.values()) waiter.resolve(undefined);
    } else {
      const message = `The engine crashed on this input (${crash}). Your text is safe. It restarts with your next change.`;
      this.#onCrash(message);
      for (const waiter of this.#waiters.values()) waiter.reject(message);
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
