// How a demo fits in with the page around it: the theme, and the heading that the visitor came for.

import type { ToFrame } from "./frame.ts";

/** Text this bright, of 255, cannot be meant for a light background. Grey text can. */
const LIGHT_TEXT = 190;

export function ancestors(element: Element | null): Element[] {
  if (!element) return [];
  const { parentNode, parentElement } = element;
  return [element, ...ancestors(parentNode instanceof ShadowRoot ? parentNode.host : parentElement)];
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

/** Whether the browser paints a page with no background of its own dark. */
function hasDarkCanvas(): boolean {
  const schemes = getComputedStyle(document.documentElement).colorScheme;
  return schemes.includes("dark") && (!schemes.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
}

/** Hosts mark their theme in many ways, but a dark one has a dark background or light text. */
export function themeAround(element: Element): ToFrame["ptxfixTheme"] {
  const text = brightness(getComputedStyle(element).color) ?? 0;
  const backgrounds = ancestors(element).map((one) => brightness(getComputedStyle(one).backgroundColor));
  const background = backgrounds.find((found) => found !== undefined);
  return text > LIGHT_TEXT || (background === undefined ? hasDarkCanvas() : background < 128) ? "dark" : "light";
}

/** The element that the address points to. `:target` does not follow a site that changes its pages by script. */
function linkTarget(): Element | null {
  const id = new URLSearchParams(`id=${location.hash.slice(1)}`).get("id");
  return document.getElementById(id ?? "") ?? document.querySelector(":target");
}

/** Changes a block's height without moving the heading that the visitor came for, if that is in view. */
export function keepingTarget(above: Element, change: () => void): void {
  const target = linkTarget();
  const top = (): number => target?.getBoundingClientRect().top ?? Number.NaN;
  const before = top();
  const isBelow = target && above.compareDocumentPosition(target) === Node.DOCUMENT_POSITION_FOLLOWING;
  change();
  if (isBelow && Math.abs(before) < innerHeight && above !== document.activeElement) {
    scrollBy({ top: top() - before, behavior: "instant" });
  }
}
