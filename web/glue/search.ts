// The reference's search: by a message that a tool printed, or by words.

const field = document.querySelector("#search") as HTMLTextAreaElement;
const results = document.querySelector("#results") as HTMLElement;
const count = document.querySelector("#count") as HTMLElement;
const rows = [...document.querySelectorAll<HTMLElement>("nav [data-rule]")];

/** Tools and terminals differ in their spaces, and editors in their quotes. */
function plain(text: string): string {
  return text.toLowerCase().replaceAll(/[‘’]/g, "'").replaceAll(/[“”]/g, '"').replaceAll(/\s+/g, " ");
}

/** A message that is cut short still fits a pattern, if it has this many of its characters. */
const SHORTEST_FIT = 18;

/** How many characters of a pattern's fixed parts the text has, from the first part on and in order. */
function fit(pattern: string, text: string): number {
  let [at, length] = [0, 0];
  for (const part of plain(pattern).split(/\{\w*\}/)) {
    const found = text.indexOf(part, at);
    if (found < 0) return length >= SHORTEST_FIT && !text.slice(at).includes(" ") ? length : 0;
    [at, length] = [found + part.length, length + part.length];
  }
  return length;
}

/** A message outweighs any words, and words in the id or the title outweigh those in the text. */
function score(row: HTMLElement, query: string): number {
  const entry = document.getElementById(row.dataset.rule ?? "");
  const patterns = [...(entry?.querySelectorAll<HTMLElement>("[data-pattern]") ?? [])];
  const best = Math.max(0, ...patterns.map(({ dataset }) => fit(dataset.pattern ?? "", query)));
  const hasWords = (part: Element | null): number => {
    const text = plain(part?.textContent ?? "");
    return Number(query.split(" ").every((word) => text.includes(word)));
  };
  const isNamed = query.includes(row.dataset.rule?.replaceAll("-", " ") ?? "");
  return 4 * best || Number(isNamed) + hasWords(row) + hasWords(entry);
}

function search(): void {
  const query = plain(field.value).trim();
  const scored = rows.map((row) => ({ row, score: query ? score(row, query) : 0 }));
  const found = scored.filter(({ score }) => score > 0).sort((one, other) => other.score - one.score);
  results.replaceChildren(...found.map(({ row }) => row.cloneNode(true)));
  document.body.classList.toggle("searching", query !== "");
  const counts = ["No rule knows this.", "One rule matches."];
  count.textContent = query && (counts[found.length] ?? `${found.length} rules match. The closest come first.`);
}

field.addEventListener("input", search);
search();

export {};
