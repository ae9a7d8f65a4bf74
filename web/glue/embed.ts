// `<ptxfix-demo>`: turns the code block inside it into a live demo, once that scrolls into view. A block with the
// class of that name, or one that the script's `data-selector` matches, gets such an element around it.

import { annotationsOf, blockAfter, blockOf, codeOf, FRAMING, MARK, optionsInClasses, titleOf } from "./blocks.ts";
import type { ToFrame, ToHost } from "./frame.ts";
import { ancestors, keepingTarget, themeAround } from "./host.ts";
import { newId } from "./tab.ts";

const script = document.currentScript as HTMLScriptElement;
const SITE = script.src;
const OPTIONS = "language llvm nvvm cuda arch libdevice minimal relocatable retarget kernel skip allow".split(" ");
const demos = new Set<Demo>();
/** The demos that have a frame, with the one that came into view last at the end. */
const live = new Set<Demo>();
/** Each has two wasm memories, and Chromium has room for about 125 of those. */
const MOST_LIVE = 24;

const STYLE = `
  :host { display: block; position: relative; flex: 1; width: 100%; min-width: 0; margin: 1em 0 }
  iframe { display: block; width: 100%; border: 0; border-radius: 8px }
  iframe.loading { position: absolute; top: 0; opacity: 0; pointer-events: none }
  figure { margin: 0 }
  figcaption { margin-bottom: 0.3em; font-weight: bold }
  ul { margin: 0.5em 0 0; padding: 0; list-style: none }
  li { display: grid; grid-template-columns: 4.5em 1fr }
  li p { margin: 0 0 0.3em }
  figcaption:empty, ul:empty { display: none }`;

class Demo extends HTMLElement {
  readonly #figure = document.createElement("figure");
  readonly #caption = document.createElement("figcaption");
  readonly #code = document.createElement("slot");
  readonly #frame = document.createElement("iframe");
  readonly #annotations = document.createElement("ul");
  readonly #view = new IntersectionObserver((seen) => this.#see(seen), { rootMargin: "200px" });
  readonly #surroundings = new MutationObserver(() => this.followTheme());
  readonly #contents = new MutationObserver(() => this.#copyLabels());
  /** The element in the host's own tree that holds the code. */
  #block: Element = this;
  #isInView = false;
  #isUsed = false;

  constructor() {
    super();
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    root.append(this.#figure);
    this.#figure.append(this.#caption, this.#code, this.#annotations);
  }

  /**
   * Makes a demo of a block. Vue and React expect to find their elements as they left them, so where the block can
   * have a shadow tree, the demo goes in there.
   */
  static around(block: Element): void {
    const demo = new Demo();
    if (block instanceof HTMLDivElement) {
      demo.#block = block;
      if (block.matches(FRAMING)) demo.style.margin = "0";
      demo.append(document.createElement("slot"));
      block.attachShadow({ mode: "open" }).append(demo);
    } else {
      block.replaceWith(demo);
      demo.append(block);
    }
  }

  connectedCallback(): void {
    demos.add(this);
    this.#view.observe(this);
    this.#contents.observe(this.#block, { childList: true, subtree: true });
    for (const ancestor of ancestors(this)) this.#surroundings.observe(ancestor, { attributes: true });
  }

  disconnectedCallback(): void {
    demos.delete(this);
    live.delete(this);
    for (const observer of [this.#view, this.#contents, this.#surroundings]) observer.disconnect();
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
    this.#figure.style.minHeight = `${this.offsetHeight}px`;
    this.#frame.replaceWith(this.#code);
    this.#copyLabels();
  }

  /** The attributes and the classes. Of two for one option, the class counts. */
  #options(): Map<string, string> {
    const attributes = OPTIONS.filter((option) => this.hasAttribute(option));
    const values = attributes.map((option): [string, string] => [option, this.getAttribute(option) ?? ""]);
    return new Map([...values, ...optionsInClasses(this.#block)]);
  }

  #theme(): ToFrame["ptxfixTheme"] {
    const chosen = this.#options().get("theme") ?? this.getAttribute("theme");
    // A framed block has the colours of its highlighter, which may be dark on a light page.
    const outside = this.#block.matches(FRAMING) ? this.#block.parentElement : this.#block;
    return chosen === "light" || chosen === "dark" ? chosen : themeAround(outside ?? this);
  }

  #load(): void {
    if (this.#frame.isConnected) return;
    const orphan = this.#block === this && !this.textContent?.trim() && blockAfter(this);
    if (orphan) this.append(orphan);
    const options = [...this.#options()].filter(([option]) => option !== "theme");
    const fragment = new URLSearchParams([["code", codeOf(this.#block)], ...options]);
    this.#frame.title = "ptxfix live demo";
    this.#frame.className = "loading";
    this.#frame.allow = "clipboard-write";
    this.#frame.src = new URL(`embed.html?theme=${this.#theme()}&demo=${newId()}#${fragment}`, SITE).href;
    this.#code.after(this.#frame);
  }

  /** While the frame stands in for the block, the block's title and annotations stand around the frame. */
  #copyLabels(): void {
    const isShown = !this.#code.isConnected;
    this.#caption.textContent = isShown ? titleOf(this.#block) : "";
    this.#annotations.replaceChildren(...(isShown ? annotationsOf(this.#block) : []));
  }

  hear({ source, data }: MessageEvent<ToHost | null>): void {
    if (source !== this.#frame.contentWindow) return;
    this.#isUsed ||= data?.ptxfixIsUsed === true;
    if (typeof data?.ptxfixHeight !== "number") return;
    keepingTarget(this.#block, () => {
      this.#figure.style.minHeight = "";
      this.#frame.style.height = `${data.ptxfixHeight}px`;
      this.#frame.className = "";
      this.#code.remove();
      this.#copyLabels();
    });
    this.followTheme();
  }

  followTheme(): void {
    if (this.#code.isConnected) return;
    const message: ToFrame = { ptxfixTheme: this.#theme() };
    this.#frame.contentWindow?.postMessage(message, new URL(SITE).origin);
  }
}

function followTheme(): void {
  for (const demo of demos) demo.followTheme();
}

function wrapMarkedBlocks(): void {
  for (const marked of document.querySelectorAll(`:is(.${MARK}, ${script.dataset.selector ?? ""})`)) {
    const isInDemo = ancestors(marked).some((one) => one instanceof Demo || one.shadowRoot?.querySelector(MARK));
    if (!isInDemo) Demo.around(blockOf(marked));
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
