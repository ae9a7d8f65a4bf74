// Which tab this is. It stays the same through a reload, and a duplicate becomes another.

import { keep, recall } from "./site.ts";

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

/** The browser copies session storage to a duplicate. A copy shows by the mark that its page is open. */
export function claimTab(): string {
  const isCopy = recall("session", "ptxfix.open") !== undefined;
  const id = (!isCopy && recall("session", "ptxfix.tab")) || newId();
  keep("session", "ptxfix.tab", id);
  const markOpen = (): void => keep("session", "ptxfix.open", "1");
  markOpen();
  addEventListener("pageshow", markOpen);
  addEventListener("pagehide", () => keep("session", "ptxfix.open", undefined));
  return id;
}
