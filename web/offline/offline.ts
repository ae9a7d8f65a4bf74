// The service worker. It keeps one release for use offline, and prefers the network for the files
// whose names stay the same, so that a new release shows on the next visit, unless its assets fail.

declare const self: ServiceWorkerGlobalScope;
/** `cargo xtask dist` fills these in. */
declare const RELEASE: string;
declare const FILES: string[];

const FAMILY = `ptxfix ${self.registration.scope} `;

/** How long the server may take, in milliseconds, before the kept copy serves. */
const PATIENCE = 2500;

async function install(): Promise<void> {
  const cache = await caches.open(FAMILY + RELEASE);
  await cache.addAll(FILES.map((file) => new Request(file, { cache: "no-cache" })));
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  // The release before this one stays, for the tabs that still run it.
  const older = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== FAMILY + RELEASE);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

/** Keeps the assets that a page names, where it is of another release. Rejects if one of them does not come. */
async function fetchAssetsOf(page: string): Promise<void> {
  const cache = await caches.open(FAMILY + RELEASE);
  const keep = async (asset: string): Promise<void> => {
    if (await caches.match(asset)) return;
    const response = await fetch(asset);
    // Some hosts answer for a missing file with their front page.
    if (!response.ok || response.headers.get("content-type")?.startsWith("text/html")) throw new Error(asset);
    await cache.put(asset, response);
  };
  await Promise.all((page.match(/assets\/\w+\/[\w.-]+/g) ?? []).map(keep));
}

async function answer(request: Request): Promise<Response> {
  // Assets are in a folder that is named after its contents.
  if (request.url.startsWith(`${self.registration.scope}assets/`))
    return (await caches.match(request)) ?? fetch(request);
  const kept = await caches.match(request, { cacheName: FAMILY + RELEASE, ignoreSearch: true });
  const fresh = fetch(request, { cache: "no-cache" });
  if (!kept) return fresh;
  // The body is part of the wait, since a server can hang after its headers.
  const whole = fresh.then(async (response) => {
    if (response.status >= 500) return kept;
    await fetchAssetsOf(await response.clone().text());
    return response;
  });
  const late = new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE, kept));
  return Promise.race([whole.catch(() => kept), late]);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  if (event.request.method === "GET") event.respondWith(answer(event.request));
});

export {};
