// Under which id this page writes to the history. No two pages may ever hold the same one.

import { keep, recall } from "./site.ts";

const HANDED_ON = "ptxfix.tab";
const PAST = "ptxfix.past";

export type Tab = {
  id: string;
  /** Each id that this tab has had, the present one included. */
  ids: string[];
};

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

function isReload(): boolean {
  const [navigation] = performance.getEntriesByType("navigation");
  return (navigation as PerformanceNavigationTiming | undefined)?.type === "reload";
}

/**
 * A page hands its id on through session storage as it ends, and only a reload takes it. Any other page gets a new
 * id: while the tab showed something else, the browser may have copied its session storage to a duplicate.
 */
export function claimTab(): Tab {
  const id = (isReload() && recall("session", HANDED_ON)) || newId();
  const takeBack = (): void => keep("session", HANDED_ON, undefined);
  takeBack();
  addEventListener("pageshow", takeBack);
  // A page that the browser keeps for Back may write again.
  addEventListener("pagehide", ({ persisted }) => keep("session", HANDED_ON, persisted ? undefined : id));
  const ids = [...new Set(recall("session", PAST)?.split(" ")).add(id)];
  keep("session", PAST, ids.join(" "));
  return { id, ids };
}
