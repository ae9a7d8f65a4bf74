// `<ptxfix-demo>`: turns the code block inside it into a live demo, once that scrolls into view. A block with the
// class of that name, or one that the script's `data-selector` matches, is put inside such an element.

import { blockAfter, codeOf, MARK, optionsInClasses } from "./blocks.ts";
import type { ToFrame, ToHost } from "./frame.ts";

const script = document.currentScript as HTMLScriptElement;
const SITE = script.src;
const OPTIONS = "language llvm nvvm cuda arch libdevice minimal relocatable retarget kernel skip allow".split(" ");
const demos = new Set<Demo>();
/** The demos that have a frame, with the one that came into view last at the end. */
const live = new Set<Demo>();
/** Each has two wasm memories, and Chromium has room for about 125 of those. */
const MOST_LIVE = 24;

function ancestors(element: Element | null): Element[] {
  return element ? [element, ...ancestors(element.parentElement)] : [];
}

/** From 0 to 255, or nothing for a colour that mostly lets another through. */
function brightness(colour: string): number | undefined {
  const canvas = document.createElement("canvas").getContext("2d");
  if (!canvas) return undefined;
  canvas.fillStyle = colour;
  canvas.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, alpha = 0] = canvas.getImageData(0, 0, 1, 1).data;
  return alpha > 128 ? 0.3 * red + 0.59 * green + 0.11 * blue : undefined;
}

/** Hosts mark their theme in many ways, but a dark one has light text or a dark background. */
function themeAround(element: Element): ToFrame["ptxfixTheme"] {
  const chosen = element.getAttribute("theme");
  if (chosen === "light" || chosen === "dark") return chosen;
  const text = brightness(getComputedStyle(element).color) ?? 0;
  const backgrounds = ancestors(element).map((one) => brightness(getComputedStyle(one).backgroundColor));
  const background = backgrounds.find((found) => found !== undefined) ?? 255;
  return text > 128 || background < 128 ? "dark" : "light";
}

/** Makes a change of height without moving the heading that the visitor came for, if that is in view. */
function keepingTarget(above: Element, change: () => void): void {
  const target = document.querySelector(":target");
  const top = (): number => target?.getBoundingClientRect().top ?? Number.NaN;
  const before = top();
  const isBelow = target && above.compareDocumentPosition(target) === Node.DOCUMENT_POSITION_FOLLOWING;
  change();
  if (isBelow && Math.abs(before) < innerHeight && above !== document.activeElement) {
    scrollBy({ top: top() - before, behavior: "instant" });
  }
}

class Demo extends HTMLElement {
  readonly #frame = document.createElement("iframe");
  readonly #code = document.createElement("slot");
  readonly #view = new IntersectionObserver((seen) => this.#see(seen), { rootMargin: "200px" });
  readonly #theme = new MutationObserver(() => this.followTheme());
  #isInView = false;
  #isUsed = false;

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
    this.#view.observe(this);
    for (const ancestor of ancestors(this)) this.#theme.observe(ancestor, { attributes: true });
  }

  disconnectedCallback(): void {
    demos.delete(this);
    live.delete(this);
    this.#view.disconnect();
    this.#theme.disconnect();
  }

  #see(changes: IntersectionObserverEntry[]): void {
    this.#isInView = changes.at(-1)?.isIntersecting ?? false;
    if (!changes.some((change) => change.isIntersecting)) return;
    live.delete(this);
    live.add(this);
    this.#load();
    for (const demo of live) {
      if (live.size > MOST_LIVE && !demo.#isInView && !demo.#isUsed) demo.#unload();
    }
  }

  /** Goes back to the plain code block, at the same height. */
  #unload(): void {
    live.delete(this);
    this.style.minHeight = `${this.offsetHeight}px`;
    this.#frame.remove();
    this.shadowRoot?.append(this.#code);
  }

  #load(): void {
    if (this.#frame.isConnected) return;
    const orphan = this.textContent?.trim() ? undefined : blockAfter(this);
    if (orphan) this.append(orphan);
    const pairs = new URLSearchParams({ code: codeOf(this) });
    for (const option of OPTIONS) {
      const value = this.getAttribute(option);
      if (value !== null) pairs.set(option, value);
    }
    for (const [option, value] of optionsInClasses(this)) {
      if (option === "theme") this.setAttribute(option, value);
      else pairs.set(option, value);
    }
    this.#frame.title = "ptxfix live demo";
    this.#frame.className = "loading";
    this.#frame.allow = "clipboard-write";
    this.#frame.src = new URL(`embed.html?theme=${themeAround(this)}#${pairs}`, SITE).href;
    this.shadowRoot?.append(this.#frame);
  }

  hear({ source, data }: MessageEvent<ToHost | null>): void {
    if (source !== this.#frame.contentWindow) return;
    this.#isUsed ||= data?.ptxfixIsUsed === true;
    if (typeof data?.ptxfixHeight !== "number") return;
    keepingTarget(this, () => {
      this.style.minHeight = "";
      this.#frame.style.height = `${data.ptxfixHeight}px`;
      this.#frame.className = "";
      this.#code.remove();
    });
    this.followTheme();
  }

  followTheme(): void {
    if (this.#code.isConnected) return;
    const message: ToFrame = { ptxfixTheme: themeAround(this) };
    this.#frame.contentWindow?.postMessage(message, new URL(SITE).origin);
  }
}

function followTheme(): void {
  for (const demo of demos) demo.followTheme();
}

function wrapMarkedBlocks(): void {
  for (const marked of document.querySelectorAll(`:is(.${MARK}, ${script.dataset.selector ?? ""})`)) {
    const block = marked.closest("pre") ?? marked;
    if (block.closest(MARK)) continue;
    const demo = document.createElement(MARK);
    block.replaceWith(demo);
    demo.append(block);
  }
}

if (!customElements.get(MARK)) {
  customElements.define(MARK, Demo);
  addEventListener("message", (event) => {
    for (const demo of demos) demo.hear(event);
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", followTheme);
  addEventListener("transitionend", (event) => event.propertyName.endsWith("color") && followTheme());
  const start = (): void => {
    wrapMarkedBlocks();
    // Some themes put in the next page without loading it.
    new MutationObserver(wrapMarkedBlocks).observe(document.body, { childList: true, subtree: true });
  };
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", start);
  else start();
}
