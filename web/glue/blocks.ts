// Reads a code block as documentation tools write it.

/** What highlighters put in beside the code: line numbers and buttons. */
const NOT_CODE = ".linenos, .lineno, .linenodiv, .ln, .lnt, .line-numbers-rows, .hljs-ln-numbers, button";
export const MARK = "ptxfix-demo";

export function codeOf(block: Element): string {
  const copy = block.cloneNode(true) as Element;
  for (const part of copy.querySelectorAll(NOT_CODE)) part.remove();
  for (const lineEnd of copy.querySelectorAll("br")) lineEnd.replaceWith("\n");
  // Numbers in a table have a `pre` of their own, which is blank by now.
  const pre = [...copy.querySelectorAll("pre")].find(({ textContent }) => textContent?.trim()) ?? copy;
  // HTML cannot hold a NUL, so its picture stands for one.
  return ((pre.querySelector("code") ?? pre).textContent ?? "").replaceAll("␀", "\0");
}

/** The code block after an element. Python's Markdown closes an unknown tag, and its paragraph, before the block. */
export function blockAfter(element: Element): Element | undefined {
  const next = element.nextElementSibling ?? element.closest("p")?.nextElementSibling;
  return next?.matches("pre, :has(pre)") ? next : undefined;
}

/** Reads the classes inside an element, such as `ptxfix-llvm-19`. Sphinx writes a `-` for each `.` and `_` in one. */
export function optionsInClasses(block: Element): [string, string][] {
  const names = [...block.querySelectorAll('[class*="ptxfix-"]')].flatMap((part) => [...part.classList]);
  const options = new Map<string, string>();
  for (const name of names.filter((name) => name.startsWith("ptxfix-") && name !== MARK)) {
    const [, option = "", ...words] = name.split("-");
    const value = words.join({ cuda: ".", arch: "_" }[option] ?? "-");
    const earlier = options.get(option);
    options.set(option, earlier && earlier !== value ? [earlier, value].join(option === "kernel" ? ";" : ",") : value);
  }
  return [...options];
}
