// The browser's services: storage, the address bar, the clipboard, downloads and the theme.

export function root(): Element {
  document.body.replaceChildren();
  return document.body;
}

export function isEmbedded(): boolean {
  return document.documentElement.classList.contains("embedded");
}

/** Storage may be full or blocked. The page then works as before, without it. */
export function recall(key: string): string | undefined {
  try {
    return localStorage.getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

export function keep(key: string, value: string | undefined): void {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
  } catch {
    return;
  }
}

export function fragment(): string {
  return location.hash.slice(1);
}

/** Changes the address without adding to the history. */
export function setFragment(text: string): void {
  history.replaceState(null, "", text ? `#${text}` : location.pathname + location.search);
}

/** An address in this site, wherever that is served. */
export function address(relative: string): string {
  return new URL(relative, location.href).href;
}

export function listen(event: string, callback: () => void): void {
  addEventListener(event, () => callback());
}

export function after(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export async function copy(text: string | Uint8Array): Promise<void> {
  await navigator.clipboard.writeText(typeof text === "string" ? text : new TextDecoder().decode(text));
}

export function download(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function toggleTheme(): void {
  const root = document.documentElement;
  const current = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = current === "dark" ? "light" : "dark";
  keep("ptxfix.theme", root.dataset.theme);
}

export function keepOffline(): void {
  // A browser that refuses service workers only loses the offline copy.
  navigator.serviceWorker?.register("offline.js").catch(() => undefined);
}
