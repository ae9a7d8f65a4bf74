// `<ptxfix-demo>`: turns the code block inside it into a live demo, once that scrolls into view.

import type { ToFrame, ToHost } from "./frame.ts";

const SITE = (document.currentScript as HTMLScriptElement).src;
const OPTIONS = [
  "language",
  "llvm",
  "cuda",
  "arch",
  "libdevice",
  "minimal",
  "relocatable",
  "retarget",
  "skip",
  "allow",
];
const demos = new Set<Demo>();

/** Hosts mark their theme in many ways, but their text is always light on a dark page. */
function themeAround(element: Element): ToFrame["ptxfixTheme"] {
  const chosen = element.getAttribute("theme");
  if (chosen === "light" || chosen === "dark") return chosen;
  const canvas = document.createElement("canvas").getContext("2d");
  if (!canvas) return "light";
  canvas.fillStyle = getComputedStyle(element).color;
  canvas.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0] = canvas.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.59 * green + 0.11 * blue > 128 ? "dark" : "light";
}

class Demo extends HTMLElement {
  readonly #frame = document.createElement("iframe");
  readonly #code = document.createElement("slot");
  readonly #watcher = new IntersectionObserver((seen) => seen.some((entry) => entry.isIntersecting) && this.#load(), {
    rootMargin: "200px",
  });

  constructor() {
    super();
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`
      :host { display: block; position: relative; margin: 1em 0 }
      iframe { display: block; width: 100%; border: 0; border-radius: 8px }
      iframe.loading { position: absolute; top: 0; opacity: 0; pointer-events: none }`);
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    root.append(this.#code);
  }

  connectedCallback(): void {
    demos.add(this);
    this.#watcher.observe(this);
  }

  disconnectedCallback(): void {
    demos.delete(this);
    this.#watcher.disconnect();
  }

  #load(): void {
    this.#watcher.disconnect();
    if (this.#frame.isConnected) return;
    const block = this.querySelector("pre code") ?? this.querySelector("pre") ?? this;
    // HTML cannot hold a NUL, so its picture stands for one.
    const pairs = new URLSearchParams({ code: (block.textContent ?? "").replaceAll("␀", "\0") });
    for (const option of OPTIONS) {
      const value = this.getAttribute(option);
      if (value !== null) pairs.set(option, value);
    }
    this.#frame.title = "ptxfix live demo";
    this.#frame.className = "loading";
    this.#frame.src = new URL(`embed.html?theme=${themeAround(this)}#${pairs}`, SITE).href;
    this.shadowRoot?.append(this.#frame);
  }

  hear({ source, data }: MessageEvent<Partial<ToHost> | null>): void {
    if (source !== this.#frame.contentWindow || typeof data?.ptxfixHeight !== "number") return;
    this.#frame.style.height = `${data.ptxfixHeight}px`;
    this.#frame.className = "";
    this.#code.remove();
    this.followTheme();
  }

  followTheme(): void {
    const message: ToFrame = { ptxfixTheme: themeAround(this) };
    if (!this.#code.isConnected) this.#frame.contentWindow?.postMessage(message, new URL(SITE).origin);
  }
}

function followTheme(): void {
  for (const demo of demos) demo.followTheme();
}

if (!customElements.get("ptxfix-demo")) {
  customElements.define("ptxfix-demo", Demo);
  addEventListener("message", (event) => {
    for (const demo of demos) demo.hear(event);
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", followTheme);
  addEventListener("transitionend", (event) => event.propertyName === "color" && followTheme());
  const attributes = new MutationObserver(followTheme);
  attributes.observe(document.documentElement, { attributes: true });
  const watchBody = (): void => attributes.observe(document.body, { attributes: true });
  if (document.body) watchBody();
  else addEventListener("DOMContentLoaded", watchBody);
}
