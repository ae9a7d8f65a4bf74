// Runs the core, and holds the last outcome.

import { initSync, Session } from "ptxfix-engine";
import type { FromWorker, Job, ToWorker } from "./messages.ts";

let session: Session | undefined;

async function perform(job: Job): Promise<unknown> {
  if (job.kind === "ask") return session?.answer(job.request);
  session?.free();
  session = undefined;
  const { source } = job;
  const bytes =
    typeof source === "string" ? new TextEncoder().encode(source) : new Uint8Array(await source.arrayBuffer());
  session = new Session(bytes, job.options, job.name);
  return session.summary();
}

async function handle(message: ToWorker): Promise<void> {
  if (message.kind === "start") {
    initSync({ module: message.module });
    return;
  }
  const reply: FromWorker = { id: message.id };
  try {
    reply.value = await perform(message);
  } catch (error) {
    // The core refuses input with a plain Error. Anything else leaves its memory in doubt.
    if (error instanceof Error && error.name === "Error") reply.refusal = error.message;
    else reply.crash = String(error);
  }
  postMessage(reply, { transfer: reply.value instanceof Uint8Array ? [reply.value.buffer] : [] });
}

let queue: Promise<void> = Promise.resolve();
addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  queue = queue.then(() => handle(data)).catch(reportError);
});
