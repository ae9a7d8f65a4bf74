// The browser's services: storage, the address bar, the clipboard, downloads and the theme.

export function root(): Element {
  document.body.replaceChildren();
  return document.body;
}

export function isEmbedded(): boolean {
  return document.documentElement.classList.contains("embedded");
}

/** What lasts until the site's data is cleared, or as long as the tab. */
type Shelf = "local" | "session";

/** Storage may be full or blocked. Only settings are kept here, so the page then goes without. */
export function recall(shelf: Shelf, key: string): string | undefined {
  try {
    return window[`${shelf}Storage`].getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

export function keep(shelf: Shelf, key: string, value: string | undefined): void {
  try {
    if (value === undefined) window[`${shelf}Storage`].removeItem(key);
    else window[`${shelf}Storage`].setItem(key, value);
  } catch {
    return;
  }
}

/**
 * The key under which a demo keeps its edited text for the tab. A frame loads again, from its first address, when the
 * host moves it in the document. The host gives the id, and never learns the text.
 */
function editsOfDemo(): string | undefined {
  const id = new URLSearchParams(location.search).get("demo");
  return isEmbedded() && id ? `ptxfix.demo.${id}` : undefined;
}

export function fragment(): string {
  const key = editsOfDemo();
  return (key && recall("session", key)) ?? location.hash.slice(1);
}

/** Sets what a reload starts on, without adding to the browser's history. */
export function setFragment(text: string): void {
  const key = editsOfDemo();
  if (key) keep("session", key, text);
  else if (!isEmbedded()) history.replaceState(null, "", text ? `#${text}` : location.pathname + location.search);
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

export function onCopyKey(callback: () => void): void {
  const handle = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    callback();
  };
  addEventListener("keydown", handle, { capture: true });
}

/** Gives `false` for Cancel, and also where the browser shows no dialogs. */
export function ask(question: string): boolean {
  return confirm(question);
}

const askFirst = (event: Event): void => event.preventDefault();

export function askBeforeLeaving(isOn: boolean): void {
  if (isOn) addEventListener("beforeunload", askFirst);
  else removeEventListener("beforeunload", askFirst);
}

export function onResize(element: Element, callback: () => void): void {
  new ResizeObserver(() => callback()).observe(element);
}

/** Resolves once what the page shows now is on the screen. */
export async function painted(): Promise<void> {
  await new Promise(requestAnimationFrame);
  await after(0);
}

export async function bytesOf(file: Blob): Promise<Uint8Array> {
  return new Uint8Array(await file.arrayBuffer());
}

/** Rejects for bytes that are not UTF-8, which a clipboard would change. */
export async function copy(what: string | Uint8Array): Promise<void> {
  const text = typeof what === "string" ? what : new TextDecoder("utf-8", { fatal: true }).decode(what);
  try {
    await navigator.clipboard.writeText(text);
  } catch (refusal) {
    // That needs HTTPS, and in a frame the host's leave. The old command needs only the user's click.
    const fill = (event: ClipboardEvent): void => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
      event.stopPropagation();
    };
    addEventListener("copy", fill, { capture: true });
    const isCopied = document.execCommand("copy");
    removeEventListener("copy", fill, { capture: true });
    if (!isCopied) throw refusal;
  }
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
  keep("local", "ptxfix.theme", root.dataset.theme);
}

export function keepOffline(): void {
  // A browser that refuses service workers only loses the offline copy.
  navigator.serviceWorker?.register("offline.js").catch(() => undefined);
}
