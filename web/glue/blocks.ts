// Reads a code block as documentation tools write it.

export const MARK = "ptxfix-demo";
/** What a tool puts around a `pre` to hold its title, its line numbers and its buttons. */
export const FRAMING = 'div:is([class*="language-"], [class*="codeBlock"], .example-wrap, .highlight)';
/** What shows that an element holds more than a code block, whatever its class. */
const PROSE = "p, h1, h2, h3, h4, h5, h6, ul, ol, img, pre";
/** What highlighters put in beside the code: line numbers, buttons and Material's annotations. */
const NOT_CODE =
  ".linenos, .lineno, .linenodiv, .ln, .lnt, .line-numbers-rows, .hljs-ln-numbers, button, .md-annotation";

export function codeOf(block: Element): string {
  const copy = block.cloneNode(true) as Element;
  for (const part of copy.querySelectorAll(NOT_CODE)) part.remove();
  for (const lineEnd of copy.querySelectorAll("br")) lineEnd.replaceWith("\n");
  // Numbers in a table have a `pre` of their own, which is blank by now.
  const pre = [...copy.querySelectorAll("pre")].find(({ textContent }) => textContent?.trim()) ?? copy;
  // HTML cannot hold a NUL, so its picture stands for one.
  return ((pre.querySelector("code") ?? pre).textContent ?? "").replaceAll("␀", "\0");
}

/** A marked element with what frames it, such as the host's copy button, which would else lie over the demo. */
export function blockOf(marked: Element): Element {
  const block = marked.closest("pre") ?? marked;
  const parent = block.parentElement;
  const isFramed = parent?.matches(FRAMING) && [...parent.querySelectorAll(PROSE)].every((one) => block.contains(one));
  return parent && isFramed ? blockOf(parent) : block;
}

export function titleOf(block: Element): string {
  return block.querySelector('.filename, [class*="codeBlockTitle"]')?.textContent ?? "";
}

/** Copies of the annotations that Material has moved into the code, each headed by its line. */
export function annotationsOf(block: Element): HTMLElement[] {
  return [...block.querySelectorAll(".md-annotation")].map((annotation) => {
    const above = new Range();
    above.setStart(annotation.closest("code") ?? block, 0);
    above.setEndBefore(annotation);
    const code = document.createElement("pre");
    code.append(above.cloneContents());
    const line = Object.assign(document.createElement("b"), { textContent: `Line ${codeOf(code).split("\n").length}` });
    const item = document.createElement("li");
    item.append(line, annotation.querySelector(".md-tooltip__inner")?.cloneNode(true) ?? "");
    return item;
  });
}

/** The code block after an element. Python's Markdown closes an unknown tag, and its paragraph, before the block. */
export function blockAfter(element: Element): Element | undefined {
  const next = element.nextElementSibling ?? element.closest("p")?.nextElementSibling;
  return next?.matches("pre, :has(pre)") ? next : undefined;
}

/** A name as Sphinx writes it in a class. */
function asClass(name: string): string {
  return (name.toLowerCase().match(/[a-z\d]+/g) ?? []).join("-");
}

/** The function of the code that a class means. */
function kernelIn(code: string, written: string): string {
  const defined = [...code.matchAll(/^\s*define [^@\n]*@"?([^"(]+)/gm)].map(([, name = ""]) => name);
  // A mangled name has a length before each part of its path.
  const inPath = new RegExp(`(?<=\\d)_*${asClass(written).replaceAll("-", "(_+|\\d+)")}`, "i");
  const path = defined.find((name) => name.startsWith("_Z") && inPath.test(name))?.match(inPath);
  const separators = (path?.slice(1) ?? []).filter((separator) => /\d/.test(separator));
  const demangled = separators.reduce((name, length) => name.replace(length, "::"), path?.[0] ?? written);
  return defined.find((name) => name === written) ?? defined.find((name) => asClass(name) === written) ?? demangled;
}

/** Reads the classes of a block, such as `ptxfix-llvm-19`. Sphinx writes those in lower case, with `-` for `.` and `_`. */
export function optionsInClasses(block: Element): [string, string][] {
  const names = [block, ...block.querySelectorAll('[class*="ptxfix-"]')].flatMap((part) => [...part.classList]);
  const options = new Map<string, string>();
  for (const name of new Set(names.filter((name) => name.startsWith("ptxfix-") && name !== MARK))) {
    const [, option = "", ...words] = name.split("-");
    const written = words.join({ cuda: ".", arch: "_" }[option] ?? "-");
    const value = option === "kernel" ? kernelIn(codeOf(block), written) : written;
    const earlier = options.get(option);
    options.set(option, earlier ? [earlier, value].join(option === "kernel" ? ";" : ",") : value);
  }
  return [...options];
}
