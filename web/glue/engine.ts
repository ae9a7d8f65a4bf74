// The page's end of the worker. A newer run supersedes an older one, and a crash costs one restart.

import { type Code, EngineCode } from "./engine-code.ts";
import type { FromWorker, Job, ToWorker } from "./messages.ts";

/** Why there is no outcome. Unless the core refused the input, another try may work. */
type Failure = { message: string; isRefusal: boolean };

type Waiter = { job: Job; resolve: (value: unknown) => void; reject: (failure: Failure) => void };

/** The id of a job whose answer nothing waits for. */
const UNAWAITED = 0;
/** A text of this size goes to the whole engine at once, since a trap in the first part would waste a long run. */
const LARGE = 1 << 20;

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
  readonly #code = new EngineCode();
  #worker: Worker | undefined;
  /** Whether the worker has the whole engine, and not only its first part. */
  #runsWhole = false;
  /** The text of libdevice, which each new worker gets. */
  #libdevice: Uint8Array | undefined;
  /** The run whose outcome the worker holds. */
  #lastRun: Job | undefined;
  #lastId = 0;
  #runCount = 0;
  /** When the run in progress started. */
  #busySince: number | undefined;

  constructor(onFailure: (failure: Failure) => void) {
    this.#onFailure = onFailure;
    this.#load().catch(() => undefined);
  }

  /** Resolves with the summary, or with nothing if superseded. Rejects with a `Failure`. */
  async run(source: Uint8Array, options: unknown, name: string | undefined): Promise<unknown> {
    const number = ++this.#runCount;
    const code = await this.#load(source.length > LARGE);
    // Of the runs that waited for the engine to load, only the last is wanted.
    if (number !== this.#runCount) return undefined;
    // Waiting for a run that is nearly done is cheaper than a new worker.
    const isHeldUp = this.#busySince !== undefined && performance.now() - this.#busySince > 100;
    if (isHeldUp || (code.isWhole && !this.#runsWhole)) this.#stop();
    this.#worker ??= this.#start(code);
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
    const code = await this.#load();
    this.#worker ??= this.#start(code);
    await this.#send({ kind: "try", source });
  }

  /** Has later runs link with libdevice, or no longer. Rejects with a `Failure` for a text that is not libdevice. */
  async linkWith(libdevice: Uint8Array | undefined): Promise<void> {
    const code = await this.#load();
    // A run may stop the worker before it has answered. The next one is then asked.
    do this.#worker ??= this.#start(code);
    while (!(await this.#send({ kind: "link", libdevice })));
    this.#libdevice = libdevice;
  }

  /** Resolves with the reply, or with nothing if the worker holds no outcome. */
  ask(request: unknown): Promise<unknown> {
    return this.#worker ? this.#send({ kind: "ask", request }) : Promise.resolve(undefined);
  }

  #load(needsAll = false): Promise<Code> {
    const code = needsAll ? this.#code.whole() : this.#code.latest();
    return code.catch((error: Error) => Promise.reject(notLoaded(error.message)));
  }

  #start({ module, isWhole }: Code): Worker {
    this.#runsWhole = isWhole;
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    // The worker catches whatever a job throws, so this is about its script or its start.
    worker.onerror = (event) => this.#stop(notLoaded(event.message || "its script did not come"));
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (data.crash !== undefined) return isWhole ? this.#stop(crashed(data.crash)) : this.#resumeWhole(worker);
      const waiter = this.#waiters.get(data.id);
      this.#waiters.delete(data.id);
      if (waiter?.job.kind === "run") this.#lastRun = waiter.job;
      if (data.refusal === undefined) waiter?.resolve(data.value);
      else waiter?.reject({ message: data.refusal, isRefusal: true });
    };
    worker.postMessage({ kind: "start", module } satisfies ToWorker);
    if (this.#libdevice)
      worker.postMessage({ kind: "link", libdevice: this.#libdevice, id: UNAWAITED } satisfies ToWorker);
    return worker;
  }

  /** The engine's first part lacked a function. The whole one takes over the outcome, and the jobs that are open. */
  async #resumeWhole(trapped: Worker): Promise<void> {
    // It keeps its place meanwhile, so that further jobs only join the waiters.
    trapped.onmessage = null;
    trapped.terminate();
    const code = await this.#load(true).catch((failure: Failure) => {
      if (this.#worker === trapped) this.#stop(failure);
    });
    if (!code || this.#worker !== trapped) return;
    this.#worker = this.#start(code);
    const open = [...this.#waiters].map(([id, { job }]): ToWorker => ({ ...job, id }));
    if (this.#lastRun && open[0]?.kind !== "run") open.unshift({ ...this.#lastRun, id: UNAWAITED });
    for (const job of open) this.#worker.postMessage(job);
  }

  /** The next run starts a new worker. Nothing is run again by itself, so a crash cannot loop. */
  #stop(failure?: Failure): void {
    this.#worker?.terminate();
    [this.#worker, this.#lastRun] = [undefined, undefined];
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
      this.#waiters.set(id, { job, resolve, reject });
      this.#worker?.postMessage({ ...job, id } satisfies ToWorker);
    });
  }
}
