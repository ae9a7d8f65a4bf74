// Runs the core, and holds the last outcome.

import { initSync, Libdevice, Session } from "ptxfix-engine";
import type { FromWorker, Job, ToWorker } from "./messages.ts";

let session: Session | undefined;
let libdevice: Libdevice | undefined;

/** A text that is refused leaves the earlier one in use. */
function linkWith(text: Uint8Array | undefined): true {
  const next = text && new Libdevice(text);
  libdevice?.free();
  libdevice = next;
  return true;
}

function perform(job: Job): unknown {
  if (job.kind === "ask") return session?.answer(job.request);
  if (job.kind === "try") return new Session(job.source, {}).free();
  if (job.kind === "link") return linkWith(job.libdevice);
  session?.free();
  session = undefined;
  const { source, options, name } = job;
  session = libdevice ? libdevice.session(source, options, name) : new Session(source, options, name);
  return session.summary();
}

addEventListener("message", ({ data: message }: MessageEvent<ToWorker>) => {
  if (message.kind === "start") {
    initSync({ module: message.module });
    return;
  }
  const reply: FromWorker = { id: message.id };
  try {
    reply.value = perform(message);
  } catch (error) {
    // The core refuses input with a plain Error. Anything else leaves its memory in doubt.
    if (error instanceof Error && error.name === "Error") reply.refusal = error.message;
    else reply.crash = String(error);
  }
  postMessage(reply, { transfer: reply.value instanceof Uint8Array ? [reply.value.buffer] : [] });
});
