// The answer to an error that comes without code, for the page and the reference. The messages load on first use.

import start from "ptxfix-explain";
import { explain } from "../../npm/explain.ts";
import type { Answer, Explanation } from "../../npm/types.js";

const MOST_RULES = 3;

let loading: Promise<unknown> | undefined;

/** Rejects if the messages do not load. The next call then tries again. */
export async function answerTo(log: string | Uint8Array): Promise<Answer> {
  loading ??= start({ module_or_path: new URL("explain.wasm", import.meta.url) }).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  await loading;
  return explain(log);
}

/** Its parts are text or nodes, so nothing in a log can become markup. */
function element(tag: string, ...parts: (string | Node)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...parts);
  return made;
}

function prose(tag: string, text: string): HTMLElement {
  return element(tag, ...text.split("`").map((part, index) => (index % 2 ? element("code", part) : part)));
}

function list(tag: string, heading: string, items: string[]): HTMLElement[] {
  return items.length ? [element("h4", heading), element(tag, ...items.map((item) => prose("li", item)))] : [];
}

function explanation({ message, count, meaning, causes, fixes }: Explanation): HTMLElement[] {
  return [
    element("samp", count > 1 ? `${message} (and ${count - 1} more like it)` : message),
    prose("p", meaning),
    ...list("ol", "Likely causes", causes),
    ...list("ul", "What to do", fixes),
  ];
}

function unknown({ known, unknown }: Answer): HTMLElement[] {
  if (known && !unknown.length) return [];
  const heading = known ? "The log also has errors that ptxfix does not know." : "This message is unknown to ptxfix.";
  return [element("p", heading), ...unknown.map((line) => element("samp", line))];
}

function nextSteps({ recipes, rules }: Answer): HTMLElement[] {
  const steps = recipes.map(({ tool, step, details }) => `${tool}: ${step}. ${details ?? ""}`);
  const link = (rule: string): Node =>
    Object.assign(element("a", rule), { href: `rules.html#${rule}`, target: "_blank" });
  const links = rules.slice(0, steps.length && MOST_RULES).flatMap((rule) => [" ", link(rule)]);
  return [
    ...list("ul", "To go further, get the IR or PTX and paste it into the playground's editor", steps),
    ...(links.length ? [element("small", "These rules then look for the fault:", ...links)] : []),
  ];
}

function framed(parts: HTMLElement[]): HTMLElement {
  return Object.assign(element("div", ...parts), { className: "answer" });
}

/** Those who have given their code are not told how to get it. */
export function shown(answer: Answer, hasCode: boolean): HTMLElement {
  return framed([...answer.errors.flatMap(explanation), ...unknown(answer), ...(hasCode ? [] : nextSteps(answer))]);
}

export function notLoaded(): HTMLElement {
  return framed([element("p", "The explanations of errors did not load. Check your connection.")]);
}

/** For what the user has said to be an error. */
export function showAnswer(log: string, hasCode: boolean): Promise<HTMLElement> {
  return answerTo(log).then((answer) => shown(answer, hasCode), notLoaded);
}

/** For an input that is no module. Gives nothing unless it turns out to be a log. */
export async function showAnswerIfLog(input: Uint8Array): Promise<HTMLElement | undefined> {
  const answer = await answerTo(input).catch(() => undefined);
  return answer?.known || answer?.unknown.length ? shown(answer, false) : undefined;
}
